"""The users' rows on their way out: one table from batches whose types may differ."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from freshsplit._engines.embedded import sql
from freshsplit._engines.embedded.forms import as_text, as_written
from freshsplit._engines.embedded.sql import Connection
from freshsplit._engines.embedded.stored import Shelf
from freshsplit._inputs.kinds import common_kind
from freshsplit._model.commit import ROW_ID, Column

_TYPES = {
    "boolean": "BOOLEAN",
    "integer": "BIGINT",
    "long": "BIGINT",
    "number": "DOUBLE",
    "json": "JSON",
}
_AS_TEXT = "VARCHAR"
_WIDE = 200


@dataclass(frozen=True)
class Holdings:
    """Where the rows are kept: in a ledger's files, or in the tables of one `split`."""

    shelves: list[Shelf]
    positions: str
    columns: Sequence[str]
    id: Sequence[str]
    adds_row_id: bool
    label: str | None = None


def select_rows(
    connection: Connection,
    held: Holdings,
    splits: Sequence[str],
    typed: bool,
    sealed: Sequence[str],
) -> str:
    """A query for some splits' rows. Untyped, every cell is the text that came in."""
    shelves = held.shelves
    if len(held.columns) > _WIDE:  # this step takes time by the square of the columns
        connection.execute("SET disabled_optimizers = 'common_subexpressions'")
    types = [
        _common_type(connection, shelves, index, name in held.id) if typed else _AS_TEXT
        for index, name in enumerate(held.columns)
    ]
    values = sql.union(
        "SELECT id, batch, line, time, "
        + ", ".join(
            f"{_converted(shelf.columns.get(index), common)} AS c{index}"
            for index, common in enumerate(types)
        )
        + f" FROM {shelf.table}"
        for shelf in shelves
    )
    # A column goes with the last rows that had it.
    had = {index for shelf in shelves for index in shelf.columns}
    cells = {name: f"c{index}" for index, name in enumerate(held.columns) if index in had}
    order, is_sealed = "batch, line", sql.is_among("place", sealed)
    if held.label and set(sealed) & set(splits):
        # A file is often sorted by its label, so the order of arrival would give that away.
        order = f"if({is_sealed}, time, NULL), batch, if({is_sealed}, NULL, line), strlen(id), id"
        cells[held.label] = f"if({is_sealed}, NULL, {cells[held.label]})"
        if set(splits) <= set(sealed):
            del cells[held.label]
    names = [f"{cell} AS {sql.identifier(name)}" for name, cell in cells.items()]
    if held.adds_row_id:
        names.insert(0, f"kept.id AS {ROW_ID}")
    return f"""
        SELECT {", ".join(names)} FROM (
            FROM ({values}) JOIN (
                SELECT id, place FROM {held.positions} WHERE {sql.is_among("place", splits)}
            ) USING (id) ORDER BY {order}) AS kept"""


def _common_type(
    connection: Connection, shelves: list[Shelf], index: int, is_id: bool
) -> str | None:
    """The type to convert a column to, or None if it can stay as it is stored."""
    filled = [
        (shelf, shelf.columns[index])
        for shelf in shelves
        if index in shelf.columns and shelf.columns[index].kind != "empty"
    ]
    kind = common_kind(column.kind for _, column in filled)
    types = {column.type for _, column in filled}
    if kind == "empty":
        return _TYPES["number"]  # as pandas reads an empty column
    if len(types) == 1 and types != {"string"}:
        return None
    tables = [shelf.table for shelf, _ in filled]
    if kind == "time" or (kind == "nested" and _unifiable(connection, tables, f"c{index}")):
        return None
    if kind == "number" and is_id:  # 1.10 and 1.1 are two ids
        return _AS_TEXT
    return _TYPES.get(kind, _AS_TEXT)


def _unifiable(connection: Connection, tables: list[str], name: str) -> bool:
    queries = (f"SELECT {name} FROM {table} LIMIT 0" for table in tables)
    schemas = [connection.sql(query).to_arrow_table().schema for query in queries]
    try:
        pa.unify_schemas(schemas, promote_options="permissive")
    except pa.ArrowException:
        return False
    return True


def _converted(column: Column | None, common: str | None) -> str:
    if column and common == _AS_TEXT:
        return as_written(column)
    if column is None or column.kind == "empty":
        return f"NULL::{common}" if common else "NULL"
    if common is None:
        return f"c{column.index}"
    return f"nullif(trim({as_text(column)}, ' '), '')::{common}"
