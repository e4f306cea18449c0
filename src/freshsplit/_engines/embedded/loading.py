"""Read a source into a table with the columns k0, k1 and so on."""

from dataclasses import dataclass
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from freshsplit._engines.embedded import sql
from freshsplit._engines.embedded.delimited import read_delimited
from freshsplit._engines.embedded.json_lines import read_json_lines
from freshsplit._engines.embedded.profile import Field, profile
from freshsplit._engines.embedded.sql import Connection
from freshsplit._inputs.sources import READABLE, Source
from freshsplit.errors import InputError


@dataclass(frozen=True)
class Loaded:
    table: str
    rows: int
    fields: tuple[Field, ...]


def load(connection: Connection, source: Source, table: str) -> Loaded:
    try:
        names, spelled = _read(connection, source, table)
        (rows,) = sql.one_row(connection, f"SELECT count(*) FROM {table}")
        if not rows:
            raise source.no_rows()
        return Loaded(table, rows, profile(connection, source, table, names, spelled))
    except (duckdb.Error, pa.ArrowException, OSError) as error:
        cause = sql.reason(error).replace(str(source.content), source.name)
        raise InputError(f"{source.name} cannot be read: {cause}", READABLE) from error


def _read(connection: Connection, source: Source, table: str) -> tuple[list[str], list[bool]]:
    """Returns the names, and whether each column is text that may spell out numbers."""
    content = source.content
    if not isinstance(content, Path):
        names = content.column_names
        if not names:
            raise source.no_rows()
        connection.register("frame", content.rename_columns(sql.keys(names)))
        sql.create_table(connection, table, "frame", names)
        connection.unregister("frame")
    elif source.format == "parquet":
        names = pq.read_schema(content).names
        sql.create_table(connection, table, sql.read_parquet([content]), names)
    elif source.format == "jsonl":
        return read_json_lines(connection, source, content, table)
    else:
        names = read_delimited(connection, source, content, table)
        return names, [True] * len(names)
    return names, [False] * len(names)
