"""Make one table of batches whose columns and types may differ."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import pyarrow as pa

from freshsplit._inputs.kinds import common_kind
from freshsplit._keys.joined import SchemaGroup
from freshsplit._model.commit import Column
from freshsplit._sql import sql
from freshsplit._sql.forms import as_text, as_written
from freshsplit._sql.sql import Connection

_TYPES = {
    "boolean": "BOOLEAN",
    "integer": "BIGINT",
    "long": "BIGINT",
    "number": "DOUBLE",
    "json": "JSON",
}
_AS_TEXT = "VARCHAR"
_WIDE = 200


class Conversion(NamedTuple):
    cells: dict[str, str]
    """The cell of each column, by its name."""
    selects: Mapping[frozenset[Column], str]

    def select(self, columns: Iterable[Column]) -> str:
        """How rows with these columns give those cells."""
        return self.selects[frozenset(columns)]


class Blanks(NamedTuple):
    """A label's column, in which words for "none yet" would make text of the numbers."""

    column: int
    is_label: str
    """A condition on its `text`."""


def unify(
    db: Connection,
    groups: list[SchemaGroup],
    names: Sequence[str],
    id: Sequence[str],
    typed: bool,
    label: Blanks | None = None,
) -> Conversion:
    """Untyped, every cell is the text that came in."""
    if len(names) > _WIDE:  # this step takes time by the square of the columns
        db.execute("SET disabled_optimizers = 'common_subexpressions'")
    # A column goes with the last rows that had it.
    had = sorted({at for group in groups for at in group.columns})
    filled = {at for group in groups for at, each in group.columns.items() if each.kind != "empty"}
    types = {at: _common_type(db, groups, at, names[at] in id) if typed else _AS_TEXT for at in had}
    forms = [
        [_converted(group.columns.get(at), types[at], at not in filled) for at in had]
        for group in groups
    ]
    if typed and label and types.get(label.column) == _AS_TEXT:
        for its, cell in zip(forms, _as_labels(db, groups, label), strict=True):
            its[had.index(label.column)] = cell
    if len(groups) > 1 and None in types.values():  # the parts of an export have to agree too
        pairs = zip(forms, groups, strict=True)
        rows = sql.union(f"SELECT {', '.join(its)} FROM {group.table}" for its, group in pairs)
        found = [type for _, type, *_ in db.execute(f"DESCRIBE {rows}").fetchall()]
        forms = [[*map("({})::{}".format, its, found)] for its in forms]
    selects = {
        frozenset(group.columns.values()): ", ".join(map("{} AS c{}".format, its, had))
        for its, group in zip(forms, groups, strict=True)
    }
    return Conversion({names[at]: f"c{at}" for at in had}, selects)


def _as_labels(db: Connection, groups: list[SchemaGroup], label: Blanks) -> list[str]:
    """For each group, the cell in the type that the labels themselves have."""
    columns = (group.columns.get(label.column) for group in groups)
    kept = f"lambda text: if({label.is_label}, text, NULL)"
    texts = [
        f"list_transform([{as_text(c)}], {kept})[1]" if c else "NULL::VARCHAR" for c in columns
    ]
    kinds = sql.union(
        f"SELECT DISTINCT kind_of_text(unpadded({text})) FROM {group.table}"
        for text, group in zip(texts, groups, strict=True)
    )
    kind = common_kind(kind for (kind,) in db.execute(kinds).fetchall())
    is_typed = kind in ("integer", "number", "boolean")
    return [f"unpadded({text})::{_TYPES[kind]}" if is_typed else text for text in texts]


def _common_type(db: Connection, groups: list[SchemaGroup], index: int, is_id: bool) -> str | None:
    """The type to convert a column to, or None if it can stay as it is stored."""
    filled = [
        (group, group.columns[index])
        for group in groups
        if index in group.columns and group.columns[index].kind != "empty"
    ]
    kind = common_kind(column.kind for _, column in filled)
    types = {column.type for _, column in filled}
    if kind == "empty":
        stored = {group.columns[index].type for group in groups if index in group.columns}
        if len(stored) == 1 and stored != {"string"}:
            return None
        return _TYPES["number"]  # as pandas reads an empty column
    if len(types) == 1 and types != {"string"}:
        return None
    tables = [group.table for group, _ in filled]
    if kind == "time" or (kind == "nested" and _unifiable(db, tables, f"c{index}")):
        return None
    if kind == "number" and is_id:  # 1.10 and 1.1 are two ids
        return _AS_TEXT
    return _TYPES.get(kind, _AS_TEXT)


def _unifiable(db: Connection, tables: list[str], name: str) -> bool:
    queries = (f"SELECT {name} FROM {table} LIMIT 0" for table in tables)
    schemas = [db.sql(query).to_arrow_table().schema for query in queries]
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
