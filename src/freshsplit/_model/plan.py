"""What rules and engines say to each other: counts in, counts out."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple


class Cell(NamedTuple):
    """Units that the rules cannot tell apart. A unit is one row."""

    batch: int
    """The version at which the batch arrived."""
    stratum: str
    """The class, or "" where there is none to balance."""
    place: str


Census = Mapping[Cell, int]
"""How many units each cell holds."""

Carry = Mapping[str, tuple[int, ...]]
"""Millionths of a row that each split is owed by rounding, for `dump` and for `targeted`."""


class Transfer(NamedTuple):
    """Of a cell's units in order of their draw, skip some and send the next to `target`."""

    cell: Cell
    skip: int
    rows: int
    target: str


@dataclass(frozen=True)
class Plan:
    transfers: tuple[Transfer, ...] = ()
    carry: Carry = field(default_factory=dict)
    """Only the remainders that this plan changes."""
    warnings: tuple[str, ...] = ()
