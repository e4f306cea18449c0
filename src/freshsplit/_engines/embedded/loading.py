"""Read a source into a table with the columns k0, k1 and so on."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from freshsplit._engines.embedded import sql
from freshsplit._engines.embedded.profile import Field, profile
from freshsplit._engines.embedded.sql import Connection
from freshsplit._inputs.delimited import Dialect, find_dialect, not_utf8
from freshsplit._inputs.sources import READABLE, Source
from freshsplit._model.words import counted, quoted
from freshsplit.errors import InputError

_LONGEST_LINE = 16 * 2**20
_MOST_FIELDS = 200  # an object with more keys than this is a map, and is kept as JSON text
_JSON_NUMBERS = ("UBIGINT", "BIGINT", "HUGEINT", "DOUBLE")
_RAGGED = "Check that line for a stray separator, and remove any lines above the header."
_FAULTS = {
    "MISSING COLUMNS": ("has fewer cells than the header", _RAGGED),
    "TOO MANY COLUMNS": ("has more cells than the header", _RAGGED),
    "UNQUOTED VALUE": (
        "has a stray quote",
        'Put the cell in quotes, and write each " in it as "".',
    ),
}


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
        if "state machine" in str(error):
            raise InputError(
                f"{source.name} mixes Windows and Unix line ends.", "Save it with one kind."
            ) from error
        cause = sql.reason(error).replace(str(source.content), source.name)
        raise InputError(f"{source.name} cannot be read: {cause}", READABLE) from error


def _read(connection: Connection, source: Source, table: str) -> tuple[list[str], list[bool]]:
    """Returns the names, and whether each column is text that may spell out numbers."""
    content = source.content
    if not isinstance(content, Path):
        names = content.column_names
        if not names:
            raise source.no_rows()
        connection.register("frame", content.rename_columns(_keys(names)))
        connection.execute(f"CREATE TABLE {table} AS FROM frame")
        connection.unregister("frame")
    elif source.format == "parquet":
        names = pq.read_schema(content).names
        _create(connection, table, sql.read_parquet([content]), names)
    elif source.format == "jsonl":
        return _read_json_lines(connection, source, content, table)
    else:
        dialect = find_dialect(source, content)
        _read_delimited(connection, source, content, table, dialect)
        return list(dialect.header), [True] * len(dialect.header)
    return names, [False] * len(names)


def _read_delimited(
    connection: Connection, source: Source, path: Path, table: str, dialect: Dialect
) -> None:
    keys = _keys(dialect.header)
    filled = " OR ".join(f"trim({key}) <> ''" for key in keys)
    columns = ", ".join(f"{key}: 'VARCHAR'" for key in keys)
    # TSV is written both with quoting and without, where a quote is a character like any other.
    for quote in ('"', "") if dialect.separator == "\t" else ('"',):
        connection.execute(f"""
            DROP TABLE IF EXISTS reject_errors; DROP TABLE IF EXISTS reject_scans;
            CREATE OR REPLACE TABLE {table} AS FROM read_csv(
                {sql.file_list([path])}, auto_detect = false, header = false, skip = {dialect.skip},
                delim = {sql.literal(dialect.separator)}, quote = '{quote}', escape = '{quote}',
                columns = {{{columns}}}, max_line_size = {_LONGEST_LINE}, store_rejects = true,
                compression = 'none', hive_partitioning = false)
            WHERE {filled}""")
        faults = connection.execute(r"""
            SELECT line, error_type::VARCHAR, trim(csv_line, e'\r\n'), count(DISTINCT line) OVER ()
            FROM reject_errors WHERE NOT regexp_full_match(csv_line, '[\s,;|]*')
            ORDER BY line LIMIT 1""").fetchall()
        if not faults:
            return
        line, fault, text, count = faults[0]
        if fault != "UNQUOTED VALUE":
            break
    if fault == "INVALID ENCODING":
        raise not_utf8(source)
    cause, cure = _FAULTS.get(fault, (f"cannot be read ({fault.lower()})", "Check that line."))
    others = f" {counted(count, 'line')} in all cannot be read." if count > 1 else ""
    raise InputError(f"Line {line:,} of {source.name} {cause}: {quoted(text)}.{others}", cure)


def _read_json_lines(
    connection: Connection, source: Source, path: Path, table: str
) -> tuple[list[str], list[bool]]:
    """Types come from the JSON alone: left to itself, DuckDB would turn some strings into dates."""
    file = f"{sql.file_list([path])}, format = 'newline_delimited', hive_partitioning = false"
    (structure,) = sql.one_row(
        connection, f"SELECT json_group_structure(json) FROM read_json_objects({file})"
    )
    shapes = json.loads(structure or "null")
    if shapes in (None, "NULL"):
        raise source.no_rows()
    if not isinstance(shapes, dict):
        raise InputError(
            f"{source.name} is not JSON Lines.",
            "Write one JSON object, with its keys, on each line.",
        )
    # Numbers are read as text, so that long ones lose no digit.
    spelled = [shape in _JSON_NUMBERS for shape in shapes.values()]
    columns = ", ".join(
        f"{sql.literal(name)}: {sql.literal('VARCHAR' if number else _json_type(shape))}"
        for (name, shape), number in zip(shapes.items(), spelled, strict=True)
    )
    _create(connection, table, f"read_json({file}, columns = {{{columns}}})", list(shapes))
    return list(shapes), spelled


def _json_type(shape: Any) -> str:
    if isinstance(shape, list):
        return f"{_json_type(shape[0])}[]"
    if isinstance(shape, dict):
        if len(shape) > _MOST_FIELDS:
            return "VARCHAR"
        fields = (f"{sql.identifier(name)} {_json_type(inner)}" for name, inner in shape.items())
        return f"STRUCT({', '.join(fields)})"
    usual = {"UBIGINT": "BIGINT", "HUGEINT": "BIGINT", "JSON": "VARCHAR", "NULL": '"NULL"'}
    return usual.get(shape, str(shape))


def _create(connection: Connection, table: str, reader: str, names: list[str]) -> None:
    connection.execute(f"CREATE TABLE {table} AS FROM {reader} AS given({', '.join(_keys(names))})")


def _keys(names: list[str] | tuple[str, ...]) -> list[str]:
    return [f"k{index}" for index in range(len(names))]
