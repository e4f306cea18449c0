"""Stretches of Parquet files, which are what a task reads."""

from collections.abc import Iterable
from pathlib import Path

import pyarrow.parquet as pq

from freshsplit._engines.embedded import sql
from freshsplit._inputs.folders import parts_of

CHUNK = 1_000_000
"""Rows."""


def stretches(path: Path) -> list[range]:
    """An empty file has one too, for the sake of its schema."""
    rows = pq.read_metadata(path).num_rows
    return [range(at, min(at + CHUNK, rows)) for at in range(0, max(rows, 1), CHUNK)]


def within(stretch: range) -> str:
    return f"file_row_number >= {stretch.start} AND file_row_number < {stretch.stop}"


def tables(paths: Iterable[Path]) -> list[str]:
    """For the embedded engine's queries: each stretch of some of the ledger's files."""
    return [
        f"(FROM {sql.read_parquet([part])} WHERE {within(stretch)})"
        for path in paths
        for part in parts_of(path)
        for stretch in stretches(part)
    ]
