"""The folds of a version's open rows."""

from numbers import Integral

import numpy as np

from freshsplit._keys.index import open_index
from freshsplit._keys.stays import stays_in
from freshsplit._model.plan import Flags, Ints, Stays
from freshsplit._model.splits import usual_level
from freshsplit._model.words import counted, listed
from freshsplit._rules.folds.dealing import deal
from freshsplit._rules.folds.rolling import roll
from freshsplit._store.snapshot import Snapshot
from freshsplit.errors import InputError, UsageError

Fold = tuple[Flags, Flags]
"""Which rows are trained on, and which are held out."""


def open_splits(snapshot: Snapshot) -> tuple[str, ...]:
    """Train, and the split above it unless that is sealed or is the test set."""
    settings = snapshot.latest_settings
    names = settings.splits.names
    is_test = len(names) == 2 and usual_level(names[1]) != 1
    return names[:1] if is_test or names[1] in (settings.sealed or ()) else names[:2]


def check_count(splits: tuple[str, ...], count: object) -> None:
    if count is None and len(splits) == 1:
        raise UsageError(
            f"This ledger has no open validation split to pair with {splits[0]}.",
            f"Ask for folds of {splits[0]}, as in cv(5).",
        )
    if count is not None and not (isinstance(count, Integral) and int(count) >= 2):
        raise UsageError(
            f"folds is {count!r}.",
            "Give a whole number from 2, or none for the splits as they are.",
        )


def make_folds(
    snapshot: Snapshot, splits: tuple[str, ...], count: int | None, given: Ints
) -> list[Fold]:
    """Over the given rows. Without a count, the one fold that the splits themselves make."""
    with open_index(snapshot) as index:
        stays = stays_in(index, splits)
    level = stays.level[stays.left == 0][given]
    if count is None:
        if empty := [name for at, name in enumerate(splits) if at not in level]:
            raise InputError(f"There are no rows in {listed(empty)}.", "Add a batch.")
        return [(level == 0, level == 1)]
    if count > len(level):
        raise InputError(f"{counted(len(level))} cannot fill {count:,} folds.", "Ask for fewer.")
    by_time = snapshot.head.settings.time
    return (_by_time if by_time else _by_unit)(snapshot, stays, int(count), given)


def _by_unit(snapshot: Snapshot, stays: Stays, count: int, given: Ints) -> list[Fold]:
    fold = deal(stays, count, snapshot.head.settings)[given]
    may_hold = stays.may_hold[stays.left == 0][given]
    if (filled := len(np.unique(fold[may_hold]))) < count:
        raise InputError(
            f"The rows fill only {filled} of {count} folds: groups and duplicates stay whole.",
            "Ask for fewer.",
        )
    return [(fold != number, (fold == number) & may_hold) for number in range(count)]


def _by_time(snapshot: Snapshot, stays: Stays, count: int, given: Ints) -> list[Fold]:
    settings, start = snapshot.head.settings, next(iter(snapshot.head.boundaries), None)
    if len(folds := roll(stays, given, count, settings, start)) < count:
        needs = " and new groups in it" * bool(settings.ties)
        raise InputError(
            f"The rows fill only {len(folds)} of {count} folds. Each needs a period with rows "
            f"before it{needs}.",
            "Ask for fewer.",
        )
    return folds
