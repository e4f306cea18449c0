"""The splits of a ledger, and every way to write `--splits`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from functools import lru_cache
from itertools import count

from freshsplit._model.amounts import Amount, parse_amount, parse_number, show_amount
from freshsplit._model.limits import MOST_SPLITS
from freshsplit._model.times import Duration, parse_duration, parse_start
from freshsplit._model.words import quoted
from freshsplit.errors import UsageError

RESERVE = "reserve"
ASIDE = "aside"
NEW = "new"
"""Where a row is before its batch is placed."""
REMOVED = "removed"

Size = Amount | Duration | datetime | None
"""A moment is where the split begins. None is for the split that takes the rest."""

SplitsArgument = str | Mapping[str, int | float | str | date | None]

_SPELLINGS = ("train(ing)?", "val|valid|validation|dev|eval", "test(ing)?|holdout")
USUAL = ("train", "validation", "test")
_NAME = re.compile(r"[^\W\d_][\w-]{0,63}")
_FLOAT_SLACK = Decimal("1e-9")  # lets three Python floats of 1/3 add up
_EXAMPLES = "Write it like 80/10/10, or train,validation=10%,test=5000."


@dataclass(frozen=True)
class Splits:
    """Names and sizes, low to high."""

    names: tuple[str, ...]
    sizes: tuple[Size, ...] | None
    """None for `auto`."""

    @property
    def has_durations(self) -> bool:
        """Or dates, which also go by the calendar and ask for no number of rows."""
        return any(isinstance(size, Duration | datetime) for size in self.sizes or ())

    @property
    def has_starts(self) -> bool:
        return any(isinstance(size, datetime) for size in self.sizes or ())

    def __str__(self) -> str:
        if self.sizes is None:
            return "auto"
        return ",".join(
            name if size is None else f"{name}={_show(size)}"
            for name, size in zip(self.names, self.sizes, strict=True)
        )


def parse_splits(value: SplitsArgument) -> Splits:
    """Read `auto`, shares between slashes, or sizes by name.

    >>> print(parse_splits("80/20"))
    train=80%,test=20%
    >>> print(parse_splits({"train": None, "validation": 0.1, "test": 5000}))
    train,validation=10%,test=5000
    """
    if isinstance(value, Mapping):
        return _by_name([(str(name), size) for name, size in value.items()])
    if not isinstance(value, str):
        raise UsageError(f"--splits cannot be a {type(value).__name__}.", _EXAMPLES)
    if value.strip().lower() == "auto":
        return Splits(USUAL, None)
    if "/" in value and "=" not in value:
        return _by_position(value)
    pairs = (part.partition("=") for part in value.split(","))
    return _by_name([(name.strip(), size if equals else None) for name, equals, size in pairs])


@lru_cache(2**10)
def usual_level(name: str) -> int | None:
    """0, 1 or 2, if a name has one of the words for train, validation or test.

    >>> [usual_level(name) for name in ("X_test", "dev", "train-2024", "old", "train-test")]
    [2, 1, 0, None, None]
    """
    words = re.findall(r"[a-z]+", name.lower())
    found = [
        at for at, usual in enumerate(_SPELLINGS) if any(re.fullmatch(usual, w) for w in words)
    ]
    return found[0] if len(found) == 1 else None


def shares_of(rows: Mapping[str, int]) -> str:
    """Splits in the fewest digits that give back these sizes.

    >>> shares_of({"train": 80, "test": 20}), shares_of({"train": 10_003, "test": 3080})
    ('train=80%,test=20%', 'train=76.46%,test=23.54%')
    """
    total, (lowest, *held_out) = sum(rows.values()), rows
    for digits in count():
        shares = {name: round(Decimal(100 * rows[name]) / total, digits) for name in held_out}
        shares = {lowest: 100 - sum(shares.values(), Decimal(0)), **shares}
        if all(abs(shares[name] * total / 100 - rows[name]) < 0.5 for name in rows):
            break
    return ",".join(f"{name}={share}%" for name, share in shares.items())


def _show(size: Size) -> str:
    return show_amount(size) if isinstance(size, Decimal) else str(size).removesuffix(" 00:00:00")


def _by_position(text: str) -> Splits:
    shares = [parse_number(part, "A share in --splits") for part in text.split("/")]
    total = sum(shares, Decimal(0))
    in_percent = "%" not in text and max(shares) >= 1
    whole = 100 if in_percent else 1
    if abs(total - whole) > _FLOAT_SLACK:
        raise UsageError(
            f"The shares in --splits {text} add up to {total}, not {whole}.", _EXAMPLES
        )
    further = tuple(f"test{number}" for number in range(2, len(shares) - 1))
    names = ("train", "test") if len(shares) == 2 else USUAL + further
    return _by_name(
        [(name, f"{share / whole:.18f}") for name, share in zip(names, shares, strict=True)]
    )


def _by_name(pairs: list[tuple[str, object]]) -> Splits:
    names = tuple(name for name, _ in pairs)
    _check_names(names)
    sizes = tuple(_parse_size(size, f"The size of {name}") for name, size in pairs)
    if 0 in sizes:
        raise UsageError(
            f"--splits gives {names[sizes.index(0)]} no rows.", "Leave that split out."
        )
    _check_total(sizes)
    return Splits(names, sizes)


def _parse_size(size: object, what: str) -> Size:
    if start := parse_start(size, what):
        return start
    if duration := parse_duration(size, what):
        return duration if duration.count else 0
    return None if size is None else parse_amount(size, what)


def _check_names(names: tuple[str, ...]) -> None:
    if len(names) > MOST_SPLITS:
        raise UsageError(
            f"--splits asks for {len(names):,} splits; there can be {MOST_SPLITS}.", _EXAMPLES
        )
    folded = [name.casefold() for name in names]
    for name in names:
        if not _NAME.fullmatch(name) or name.casefold() in (RESERVE, ASIDE, NEW, REMOVED):
            raise UsageError(
                f"{quoted(name)} cannot name a split: a name starts with a letter, has only "
                "letters, digits, - and _, and is not reserve, aside, new or removed.",
                _EXAMPLES,
            )
        if folded.count(name.casefold()) > 1:
            raise UsageError(f"--splits names {name} twice.", _EXAMPLES)
    if len(names) < 2:
        raise UsageError("--splits needs two splits or more.", _EXAMPLES)
    usual = [name for name in folded if name in USUAL]
    if "train" in folded[1:] or usual != sorted(usual, key=USUAL.index):
        raise UsageError(
            f"--splits lists {', '.join(names)}, but rows move toward the first split.",
            "List them from low to high: train, validation, test.",
        )


def _check_total(sizes: tuple[Size, ...]) -> None:
    shared = sum((size for size in sizes if isinstance(size, Decimal)), Decimal(0))
    total = f"The shares in --splits add up to {show_amount(shared)}"
    if sizes.count(None) > 1:
        raise UsageError("Only one split can go without a size and take the rest.", _EXAMPLES)
    starts = [size for size in sizes if isinstance(size, datetime)]
    if starts != sorted(set(starts)):
        raise UsageError(
            "The dates in --splits do not rise.", "List the splits from early to late."
        )
    if sizes[0] is not None and any(isinstance(size, Duration | datetime) for size in sizes):
        raise UsageError(
            "With durations or dates in --splits, the lowest split takes the rest.",
            "Give it no size: train,validation=1mo,test=1mo.",
        )
    if None in sizes:
        if shared >= 1:
            raise UsageError(f"{total}, which leaves nothing for the rest.", _EXAMPLES)
    elif any(isinstance(size, int) for size in sizes):
        raise UsageError(
            "--splits has counts of rows, but no split to take the rest as the data grows.",
            "Give one split no size (train,test=5000), or write shares (train=80%,test=20%).",
        )
    elif abs(shared - 1) > _FLOAT_SLACK:
        raise UsageError(f"{total}, not 100%.", _EXAMPLES)
