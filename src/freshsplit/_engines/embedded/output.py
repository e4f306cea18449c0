"""The users' rows on their way out: one table from batches whose types may differ."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa

from freshsplit._engines.embedded import sql, stand_ins, stored
from freshsplit._engines.embedded.forms import as_text, as_written
from freshsplit._engines.embedded.sql import Connection
from freshsplit._engines.embedded.stored import Shelf
from freshsplit._engines.facts import Piece, Seal
from freshsplit._inputs.columns import Layout
from freshsplit._inputs.kinds import common_kind
from freshsplit._model.commit import ROW_ID, Column, History
from freshsplit._model.plan import Flags

_TYPES = {
    "boolean": "BOOLEAN",
    "integer": "BIGINT",
    "long": "BIGINT",
    "number": "DOUBLE",
    "json": "JSON",
}
_AS_TEXT = "VARCHAR"
_WIDE = 200


def select_rows(
    connection: Connection,
    history: History,
    splits: Sequence[str],
    typed: bool,
    seal: Seal,
    marks: bool = False,
) -> str:
    """A query for some splits' rows. Untyped, every cell is the text that came in.

    With `marks`, each row ends with its place and batch.
    """
    shelves, settings = stored.shelves(history), history.head.settings
    cells, converted = unified(connection, shelves, history.head.columns, settings.id, typed)
    values = sql.union(
        f"SELECT id, batch, line, time, {its} FROM {shelf.table}"
        for shelf, its in zip(shelves, converted, strict=True)
    )
    order, is_sealed = "batch, line", sql.is_among("place", seal.places)
    if settings.labels and set(seal.places) & set(splits):
        # A file is often sorted by its label, so the order of arrival would give that away.
        name = stored.stand_in(history) if {*seal.renamed} & {*settings.id} else "id"
        order = f"""if({is_sealed}, time, NULL), batch, if({is_sealed}, NULL, line),
            strlen({name}), {name}"""
        for name in cells.keys() & {*settings.labels, *seal.dropped}:
            cells[name] = f"if({is_sealed}, NULL, {cells[name]})"
            if set(splits) <= set(seal.places):
                del cells[name]
        for name in cells.keys() & {*seal.renamed}:
            index, cell = history.head.columns.index(name), cells[name]
            columns = (shelf.columns[index] for shelf in shelves if index in shelf.columns)
            new = stand_ins.renamed(cell, columns, typed, history, seal.folder)
            cells[name] = f"if({is_sealed}, {new}, {cell})"
    row_id = f"kept.id AS {ROW_ID}, " * (not settings.id)
    return f"""
        SELECT {row_id}{_named(cells)}{", kept.place, kept.batch" * marks} FROM (
            FROM ({values}) JOIN (
                SELECT id, place FROM {stored.positions(history)}
                WHERE {sql.is_among("place", splits)}
            ) USING (id) ORDER BY {order}) AS kept"""


def select_lines(
    connection: Connection, pieces: Sequence[Piece], layout: Layout, chosen: Flags, typed: bool
) -> str:
    """The same for some lines of a batch that is not stored. A scan keeps their order."""
    bits = np.packbits(chosen).tobytes()
    connection.execute("SET VARIABLE chosen = ?::BLOB::BIT", [bits])
    # Repeats at the end of the batch have no flag.
    is_chosen = (
        f"if(line < {len(chosen)}, get_bit(getvariable('chosen'), line::INTEGER) = 1, false)"
    )
    shelves = [
        Shelf({column.index: column for column in piece.columns}, f"source{piece.source}")
        for piece in pieces
    ]
    id = [layout.names[index] for index in layout.id]
    cells, converted = unified(connection, shelves, layout.names, id, typed)
    values = sql.union(
        f"SELECT {its} FROM {shelf.table} WHERE {is_chosen}"
        for shelf, its in zip(shelves, converted, strict=True)
    )
    return f"SELECT {_named(cells)} FROM ({values})"


def unified(
    connection: Connection,
    shelves: list[Shelf],
    names: Sequence[str],
    id: Sequence[str],
    typed: bool,
) -> tuple[dict[str, str], list[str]]:
    """The cell of each column by its name, and how each shelf gives these in common types."""
    if len(names) > _WIDE:  # this step takes time by the square of the columns
        connection.execute("SET disabled_optimizers = 'common_subexpressions'")
    types = [
        _common_type(connection, shelves, index, name in id) if typed else _AS_TEXT
        for index, name in enumerate(names)
    ]
    filled = {at for shelf in shelves for at, each in shelf.columns.items() if each.kind != "empty"}
    converted = [
        ", ".join(
            f"{_converted(shelf.columns.get(index), common, index not in filled)} AS c{index}"
            for index, common in enumerate(types)
        )
        for shelf in shelves
    ]
    # A column goes with the last rows that had it.
    had = {index for shelf in shelves for index in shelf.columns}
    return {name: f"c{index}" for index, name in enumerate(names) if index in had}, converted


def _named(cells: Mapping[str, str]) -> str:
    return ", ".join(f"{cell} AS {sql.identifier(name)}" for name, cell in cells.items())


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
        stored = {shelf.columns[index].type for shelf in shelves if index in shelf.columns}
        if len(stored) == 1 and stored != {"string"}:
            return None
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


def _converted(column: Column | None, common: str | None, is_empty: bool) -> str:
    if column and common == _AS_TEXT:
        return as_written(column)
    if column is None or (column.kind == "empty" and (common or not is_empty)):
        return f"NULL::{common}" if common else "NULL"
    if common is None:
        return f"c{column.index}"
    return f"nullif(unpadded({as_text(column)}), '')::{common}"
