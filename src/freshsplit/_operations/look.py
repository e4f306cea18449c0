"""Count a use of a held-out split, and pay for it if the settings say so."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Literal

from freshsplit._engines import open_engine
from freshsplit._model.commit import History
from freshsplit._model.looks import Look
from freshsplit._model.results import Change
from freshsplit._model.scores import Freshness
from freshsplit._model.splits import RESERVE
from freshsplit._model.warnings import warn
from freshsplit._model.words import quoted, suggestion
from freshsplit._operations.freshness import Entries, freshness
from freshsplit._operations.refresh import refresh
from freshsplit._rules.sizes import rows_to_replace
from freshsplit._store.files import in_turn
from freshsplit._store.history import read_history
from freshsplit._store.looks import read_looks, write_looks
from freshsplit.errors import LedgerError, UsageError

_MOST_TIMES = 10**6


def declare(history: History, split: str | None, times: int, dry_run: bool) -> Freshness:
    split = held_out(history, split)
    if not (str(times).isdecimal() and 0 < int(times) <= _MOST_TIMES):
        raise UsageError(f"--times is {times}.", f"Give a whole number from 1 to {_MOST_TIMES:,}.")
    entries = count_entries(history)
    look = new_look(history, entries, "declared", split, int(times))
    looks = [*read_looks(history), look]
    if not dry_run:
        write_looks(history, [look])
        if pay(history, [split]):
            return current(history, split)
    return freshness(history, entries, looks, split)


def held_out(history: History, split: str | None) -> str:
    """The lowest held-out split, unless another is named."""
    names = history.head.settings.held_out
    if split is not None and split not in names:
        raise UsageError(
            f"There is no held-out split {quoted(str(split))}.",
            suggestion(str(split), names, "held-out splits"),
        )
    return split or names[0]


def new_look(
    history: History,
    entries: Entries,
    kind: Literal["score", "unseal", "declared"],
    split: str,
    times: int = 1,
) -> Look:
    rows = sum(count for (place, _), count in entries.items() if place == split)
    owes = times * rows_to_replace(rows, history.head.settings.tolerance)
    now = datetime.now(UTC).isoformat(timespec="microseconds")
    return Look(kind, split, history.version, str(history.digest), now, times, rows, owes)


def seals(history: History, places: Sequence[str], unseal: bool) -> tuple[list[str], list[str]]:
    """The places that stay sealed, and those whose labels cost a look. The reserve never opens."""
    kept_back = (*history.hidden, RESERVE) if history.head.settings.label else ()
    hidden = [place for place in places if place in kept_back]
    opened = [place for place in hidden if unseal and place != RESERVE]
    return [place for place in hidden if place not in opened], opened


def unseal(history: History, entries: Entries, splits: Sequence[str]) -> None:
    write_looks(history, [new_look(history, entries, "unseal", split) for split in splits])


def pay(history: History, splits: Sequence[str]) -> Change | None:
    """The look is on record already, so a refresh that cannot be made leaves it owed."""
    if history.later or not any(map(history.head.settings.pays_at_once, splits)):
        return None
    try:
        with in_turn(history.folder):
            return refresh(history, None, dry_run=False)
    except LedgerError as error:
        warn("The look was counted, but its rows are still owed.", private=str(error))
        return None


def current(history: History, split: str) -> Freshness:
    latest = read_history(history.folder)
    return freshness(latest, count_entries(latest), read_looks(latest), split)


def count_entries(history: History) -> Entries:
    with open_engine(history) as engine:
        return engine.count_entries()
