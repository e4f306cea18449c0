"""What operations ask of an engine. Only counts and examples come back, unless rows are asked."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from freshsplit._inputs.columns import Layout
from freshsplit._inputs.sources import Source
from freshsplit._model.commit import Column, History
from freshsplit._model.plan import Census, Transfer
from freshsplit._model.results import Move
from freshsplit._model.settings import Settings

if TYPE_CHECKING:
    import pyarrow as pa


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
    repeated: int = 0
    known: int = 0
    known_with_more: int = 0
    """Known rows that now have a value in a column that they arrived without."""
    unlabelled: int = 0
    strata: int = 0
    new: tuple[int, ...] = ()
    """New rows by source."""
    columns: tuple[tuple[Column, ...], ...] = ()
    """By source."""


class Engine(Protocol):
    def load(self, source: Source) -> list[str]:
        """Read the batch's next source, and return its column names."""

    def admit(
        self, layout: Layout, settings: Settings, append: bool, twins: Sequence[int]
    ) -> Arrival:
        """Give the loaded rows their ids, and put the unknown ones in the place `new`.

        With `append` no row is known, unless the whole batch equals one of the batches `twins`.
        """

    def census(self, strata: bool = True) -> Census:
        """Count the rows. Without strata, no values file is read."""

    def write_values(self, source: int, path: Path) -> None:
        """Store the new rows of one source."""

    def write_moves(self, transfers: Sequence[Transfer], path: Path) -> None:
        """Pick the rows that the transfers ask for, and store where they go."""

    def rows(self, splits: Sequence[str]) -> pa.Table:
        """The users' rows in some splits, in order of arrival."""

    def export(self, split: str, path: Path, format: str) -> None:
        """Write what `rows` gives to a file."""

    def assignments(self) -> pa.Table:
        """The id, split and batch of every row."""

    def trace(self, values: Sequence[object]) -> tuple[str, list[tuple[int, int, str]]]:
        """The id that these values make, and the version, batch and place of each of its moves."""

    def moves_since(self, earlier: History) -> list[Move]:
        """Count the rows by where they were then and where they are now."""
