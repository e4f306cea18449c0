"""What the rules and the placer say to each other: counts in, counts out.

A level is an index into the splits, low to high, then the reserve, then new rows.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Ints: TypeAlias = NDArray[np.int64]
    Floats: TypeAlias = NDArray[np.float64]
    Flags: TypeAlias = NDArray[np.bool_]
else:  # NumPy is slow to import
    Ints = Floats = Flags = Any

BatchKind = Literal["sample", "targeted", "train"]
"""A sample of real use follows the workflow; the other two move only with a unit or a period."""

BRIDGE, GAP, SEEN, UNDATED, UNLABELLED = "bridge", "gap", "seen", "undated", "unlabelled"
"""Why a row is aside. One that is unlabelled waits there, and is placed when its label comes."""
DRAWN, PICKED, PASSED = (f"{UNLABELLED}: {mark}" for mark in ("drawn", "picked", "passed"))
"""The same after a pick, which took it at random, took it for training, or passed it over.

What a model has passed over is no more a sample than what it took.
"""
JOINED, RETURNED, ADOPTED, FELL, CHOSEN = "joined", "returned", "adopted", "fell", "chosen"
"""Why a row is in its split, if no rule put it there."""
UNPLANNED = 0
"""To the rules, the batch of the rows in splits that were chosen or have no label."""


class Cell(NamedTuple):
    """Rows that the rules cannot tell apart."""

    batch: int
    """The version at which the batch arrived."""
    stratum: str
    """What is balanced, or "" where there is nothing."""
    place: str
    looks: int = 0
    """That the rows have had there. It is 0 for all where nothing is owed."""


@dataclass(frozen=True)
class LookDebt:
    owed: Mapping[str, int] = field(default_factory=dict)
    """Rows that should leave each split, to pay for its looks."""
    looks: Mapping[tuple[str, int], int] = field(default_factory=dict)
    """By split, and the version at which a row entered it."""


Counts = Mapping[Cell, int]
"""How many rows each cell holds."""

Carry = Mapping[str, tuple[int, ...]]
"""Millionths of a row that rounding owes each place, by the deal that rounded."""


class Transfer(NamedTuple):
    cell: Cell
    rows: int
    target: str


@dataclass(frozen=True)
class Units:
    """A line for each set of units that are alike in batch, level, looks and rows by stratum.

    A unit's rows are those of its samples if it has any, and its batch is their earliest.
    The order of the lines follows from the seed and the counts alone.
    """

    batch: Ints
    level: Ints
    looks: Ints
    count: Ints
    strata: list[str]
    entries: Ints
    """Three rows of numbers: a line, an index into `strata`, and one unit's rows of it."""


class PlacedUnits(NamedTuple):
    """Stored units, an entry each."""

    name: Ints
    batch: Ints
    level: Ints
    since: Ints
    adopted: Ints
    """The level at which an adopted split had it, or -1."""
    rows: Ints
    draw: Ints
    kind: Ints
    """Equal for units of one stratum, and for mixed ones of one make-up."""


@dataclass(frozen=True)
class Links:
    """A line for each set of new rows with the same keys. Values are numbered across columns."""

    values: Ints
    """By line and column; -1 where the key ties the line to nothing."""
    rows: Ints
    levels: Ints
    """By value: where it already is, or -1."""


@dataclass(frozen=True)
class Timeline:
    """Rows by their time, and the first time at which any of their keys turns up."""

    time: Floats
    first: Floats
    rows: Ints
    """Samples only: other rows count for no size."""


@dataclass(frozen=True)
class Stays:
    """A line for each edition of a row that has been in some splits.

    Those that are still there come in the order in which they are read.
    """

    entered: Ints
    left: Ints
    """The version at which it left, or 0."""
    level: Ints
    """Where it was last."""
    may_hold: Flags
    """Whether it may be held out."""
    keys: Ints
    """By line and column, the id first. They are numbered across columns, and -1 is none."""
    draw: Ints
    time: Floats
    stratum: Ints
    """An index into `strata`."""
    strata: list[str]


class Period(NamedTuple):
    """It lasts until the next begins."""

    start: float
    level: int
    is_gap: bool = False


@dataclass(frozen=True)
class Plan:
    transfers: tuple[Transfer, ...] = ()
    """What would move if every row were free."""
    placed: Ints | None = None
    """For each line of `Units`, how many end at each level. The lowest draws go lowest."""
    periods: tuple[Period, ...] = ()
    boundaries: tuple[float, ...] = ()
    """The times at which the held-out splits and then the reserve begin."""
    carry: Carry = field(default_factory=dict)
    """Only the remainders that this plan changes."""
    warnings: tuple[str, ...] = ()


def of_kind(counts: Counts, kinds: Mapping[int, BatchKind], kind: BatchKind) -> Counts:
    return {cell: rows for cell, rows in counts.items() if kinds[cell.batch] == kind}


def rows_in(counts: Counts, places: Collection[str]) -> int:
    return sum(rows for cell, rows in counts.items() if cell.place in places)


class Summary(NamedTuple):
    """The stored rows, counted in the ways that `status` shows."""

    batches: Sequence[tuple[int, str, int]]
    """By batch and place."""
    strata: Sequence[tuple[str, str, int]]
    """By stratum and place."""
    entries: Sequence[tuple[str, int, int]]
    """Those of sample batches, by place and the version at which they entered it."""
    aside: Mapping[str, int]
    """By reason."""
    groups: Sequence[Mapping[str, int]]
    """For each group column, its values by place."""
    unlabelled: Sequence[tuple[int, str, int]]
    """By batch and place."""
    picked: int
    """Of those."""


class ValueCount(NamedTuple):
    """How often a column has a value, in the new rows and in the old."""

    value: str | None
    number: float | None
    new: int
    old: int
