"""A source is one chunk here, and a query runs only when its result is read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from freshsplit._backends.duckdb import loading
from freshsplit._backends.source_table import SourceTable
from freshsplit._inputs.frames import from_arrow
from freshsplit._inputs.sources import Source
from freshsplit._keys.index import Index
from freshsplit._sql import sql
from freshsplit._values.output import Output


@dataclass(frozen=True)
class DuckDBRows:
    db: sql.Connection
    query: str
    names: Sequence[str] | None

    def frame(self, kind: str | None) -> Any:
        rows = self.db.sql(self.query).to_arrow_table()
        return from_arrow(rows.rename_columns(self.names or rows.column_names), kind or "pandas")

    def write(self, path: Path, format: str, metadata: Mapping[str, str] | None = None) -> int:
        return sql.copy(self.db, self.query, path, format, metadata, self.names or ())


@dataclass(frozen=True)
class DuckDBBackend:
    index: Index

    def with_index(self, index: Index) -> "DuckDBBackend":
        return DuckDBBackend(index)

    def load(self, source: Source) -> SourceTable:
        return loading.load(self.index.db, source)

    def chunks(self, path: Path) -> list[str]:
        return [sql.read_parquet([path])]

    def scan(self, queries: Sequence[str]) -> str:
        return f"({sql.union(f'({query})' for query in queries)})"

    def share(self, query: str) -> str:
        return f"({query})"

    def rows(self, queries: Sequence[str], names: Sequence[str] | None = None) -> DuckDBRows:
        return DuckDBRows(self.index.db, sql.union(queries), names)

    def join(self, output: Output) -> DuckDBRows:
        return self.rows([output.query()], output.names)
