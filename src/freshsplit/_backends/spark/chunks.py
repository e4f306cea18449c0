"""Ranges of the rows of Parquet files, which are what a task reads."""

from pathlib import Path

import pyarrow.parquet as pq

from freshsplit._backends.source_table import Span
from freshsplit._inputs.folders import parts_of
from freshsplit._sql import sql

CHUNK = 500_000
"""Rows."""


def ranges(rows: int) -> list[range]:
    """No rows make one too, for the sake of the schema."""
    return [range(at, min(at + CHUNK, rows)) for at in range(0, max(rows, 1), CHUNK)]


def within(rows: range) -> str:
    return f"file_row_number >= {rows.start} AND file_row_number < {rows.stop}"


def spans(path: Path, numbered: bool = True) -> list[Span]:
    """Of a file, or a folder of parts, that freshsplit wrote."""
    found = []
    for part in parts_of(path):
        for rows in ranges(pq.read_metadata(part).num_rows):
            cells = f"file_row_number - {rows.start} AS rowid, *" if numbered else "*"
            table = f"(SELECT {cells} FROM {sql.read_parquet([part])} WHERE {within(rows)})"
            found.append(Span(len(rows), table))
    return found
