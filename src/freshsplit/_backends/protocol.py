"""What a back end does.

Work on rows is written once, as a DuckDB query for each chunk of them. A back end says what the
chunks are, and where those queries run. No method depends on an earlier call.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

from freshsplit._backends.source_table import SourceTable
from freshsplit._inputs.sources import Source
from freshsplit._keys.index import Index
from freshsplit._values.output import Output


class Rows(Protocol):
    def frame(self, kind: str | None) -> Any:
        """By default of the back end's own kind."""

    def write(self, path: Path, format: str, metadata: Mapping[str, str] | None = None) -> int:
        """To a file, or a folder of parts. Returns their number. Parquet keeps the metadata."""


class Backend(Protocol):
    @property
    def index(self) -> Index:
        """The ledger, and the database on this machine."""

    def with_index(self, index: Index) -> "Backend": ...

    def load(self, source: Source) -> SourceTable: ...

    def chunks(self, path: Path) -> list[str]:
        """A values file, as a table for each chunk."""

    def scan(self, queries: Sequence[str]) -> str:
        """Their results, in any order, as a table on this machine. Reading it may run them anew."""

    def share(self, query: str) -> str:
        """The result of a query on this machine, as a table that the query of a chunk can read."""

    def rows(self, queries: Sequence[str], names: Sequence[str] | None = None) -> Rows:
        """Their results end to end, under these names or else their own."""

    def join(self, output: Output) -> Rows:
        """The stored rows, joined to their places and put in order."""
