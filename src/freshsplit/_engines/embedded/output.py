"""The users' rows on their way out: one table from batches whose types may differ."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.parquet as pq

from freshsplit._engines.embedded import sql, stored
from freshsplit._engines.embedded.forms import as_text
from freshsplit._engines.embedded.stored import Shelf
from freshsplit._inputs.kinds import common_kind
from freshsplit._model.commit import ROW_ID, Column, History

_TYPES = {"boolean": "BOOLEAN", "integer": "BIGINT", "long": "BIGINT", "number": "DOUBLE"}
_AS_TEXT = "VARCHAR"


def select_rows(history: History, splits: Sequence[str], typed: bool) -> str:
    """A query for some splits' rows. Untyped, every cell is the text that came in."""
    head, shelves = history.head, stored.shelves(history)
    types = [
        _common_type(shelves, index, name in head.settings.id) if typed else _AS_TEXT
        for index, name in enumerate(head.columns)
    ]
    values = sql.union(
        "SELECT id, batch, line, "
        + ", ".join(
            f"{_converted(shelf.columns.get(index), common)} AS c{index}"
            for index, common in enumerate(types)
        )
        + f" FROM {shelf.table}"
        for shelf in shelves
    )
    names = [f"c{index} AS {sql.identifier(name)}" for index, name in enumerate(head.columns)]
    if not head.settings.id:
        names.insert(0, f"kept.id AS {ROW_ID}")
    return f"""
        SELECT {", ".join(names)} FROM (
            FROM ({values}) SEMI JOIN (
                SELECT id FROM {stored.positions(history)}
                WHERE list_contains({sql.literals(splits)}, place)
            ) USING (id) ORDER BY batch, line) AS kept"""


def _common_type(shelves: list[Shelf], index: int, is_id: bool) -> str | None:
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
    if kind == "time" or (kind == "nested" and _unifiable([s for s, _ in filled], f"c{index}")):
        return None
    if kind == "number" and is_id:  # 1.10 and 1.1 are two ids
        return _AS_TEXT
    return _TYPES.get(kind, _AS_TEXT)


def _unifiable(shelves: list[Shelf], name: str) -> bool:
    schemas = [pa.schema([pq.read_schema(shelf.paths[0]).field(name)]) for shelf in shelves]
    try:
        pa.unify_schemas(schemas, promote_options="permissive")
    except pa.ArrowException:
        return False
    return True


def _converted(column: Column | None, common: str | None) -> str:
    if column and common == _AS_TEXT:
        return as_text(column)
    if column is None or column.kind == "empty":
        return f"NULL::{common}" if common else "NULL"
    if common is None:
        return f"c{column.index}"
    return f"nullif(trim({as_text(column)}, ' '), '')::{common}"
