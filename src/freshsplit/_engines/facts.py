"""What an engine is told about rows, and what it tells of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from freshsplit._model.commit import Column


@dataclass(frozen=True)
class Seal:
    """What is kept back of the rows in some places, beside the label and the order of arrival."""

    places: Sequence[str] = ()
    dropped: Sequence[str] = ()
    renamed: Sequence[str] = ()
    """Ids and paths, for which each row gets a name that tells nothing."""
    folder: str = ""
    """What those names begin with."""


UNSEALED = Seal()


class Found(NamedTuple):
    """Rows that something is wrong with."""

    rows: int
    example: str | None


class Matching(NamedTuple):
    """What to make of rows that the ledger knows."""

    append: bool = False
    """No row is known, unless the whole batch equals one of the batches `twins`."""
    twins: Sequence[int] = ()
    update: bool = False
    with_purged: bool = False


class Piece(NamedTuple):
    """Admitted rows of one source that have the same columns."""

    source: int
    columns: tuple[Column, ...]


@dataclass(frozen=True)
class Clash:
    """Rows that share an id but not their values, with one example."""

    rows: int
    id: str
    column: int
    was: str | None
    now: str | None


@dataclass(frozen=True)
class Arrival:
    """What a batch turned out to hold. The counts after a fault mean nothing."""

    without_id: int = 0
    clash_within: Clash | None = None
    clash_with_ledger: Clash | None = None
    clash_with_sealed: bool = False
    unknown_row_ids: Found | None = None
    repeated: int = 0
    known: int = 0
    purged: int = 0
    """Rows that stay out, since their values were erased."""
    known_with_more: int = 0
    """Known rows that now have a value in a column that they arrived without."""
    unlabelled: int = 0
    new: tuple[int, ...] = ()
    """New rows by source."""
    corrected: int = 0
    corrects_last_row: bool = False
    pieces: tuple[Piece, ...] = ()


@dataclass(frozen=True)
class TimeSurvey:
    all_numbers: bool
    examples: tuple[str, ...]
    """One of each shape that is not ISO 8601."""


@dataclass(frozen=True)
class Clock:
    """How to read a batch's times."""

    format: str
    patterns: tuple[str, ...] = ()


@dataclass(frozen=True)
class Traits:
    strata: int
    with_content: int
    contents: int
    """How many of those are different."""
    without_group: tuple[Found, ...]
    """By group column."""
    without_time: Found
    unread: Sequence[str] = ()
    """The files that the content names, and that are not there."""


class Disputes(NamedTuple):
    sets: int
    ids: list[str]
    """Of one of them."""
    sealed: bool
    """Whether there are others, which involve a label that is kept back."""


class Trace(NamedTuple):
    version: int
    batch: int
    edition: int
    place: str
    reason: str | None


class Mark(NamedTuple):
    """What the split column says in one source."""

    source: int
    text: str


class Selection(NamedTuple):
    ids: Sequence[Sequence[str]]
    """The values of each."""
    groups: Mapping[int, Sequence[str]]
    """By the number of the group column."""
    batches: Sequence[int]


class Removal(NamedTuple):
    unknown: Sequence[str] = ()
    """Ids and groups that the ledger has never had. With any, nothing is removed."""
    purged: int = 0
    versions: Sequence[int] = ()
    """Those that wrote values of the purged rows."""


class Checks(NamedTuple):
    """The last three need the values."""

    sizes: dict[str, int]
    twice: Found
    risen: Found
    leaking: Found
    adopted_leaks: Found
    lost: Found
    redrawn: Found
    early: Found
