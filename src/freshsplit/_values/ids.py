"""Ids in the type that they came in, to be joined to the user's own table."""

import re

from freshsplit._inputs.kinds import common_kind
from freshsplit._keys.index import Index
from freshsplit._model.commit import UUIDS, Column
from freshsplit._model.words import fold
from freshsplit._sql import sql
from freshsplit._sql.forms import as_written

_TEXT = "VARCHAR"
_BY_KIND = {"integer": "BIGINT", "long": "BIGINT", "boolean": "BOOLEAN", "time": "TIMESTAMP"}
_BY_TYPE = {
    r"int8": "TINYINT",
    r"(int16|int32|uint\d+|double|float)": r"\1",
    r"decimal\d+(\(.*\))": r"DECIMAL\1",
    r"date32\[day\]": "DATE",
    r"timestamp\[\w+, tz=.*\]": "TIMESTAMPTZ",
    r"(large_)?binary": "BLOB",
}
"""DuckDB's name for an Arrow type."""


def with_own_ids(index: Index, rows: str) -> tuple[str, list[str]]:
    """A table of the same rows, and for each id column its cell there.

    The ledger trims and normalises a text. Its own spelling is among the values, if those are
    at hand and it has not been purged.
    """
    snapshot, names = index.snapshot, index.settings.id
    if not names:
        return f"({rows})", ["id"]
    cells, rows = [], f"({rows})"
    for number, at in enumerate(map(snapshot.head.columns.index, names)):
        form = f"(id ->> {number})" if len(names) > 1 else "id"
        parts = [part for commit in snapshot.commits for part in commit.parts]
        type = _type_of([each for part in parts for each in part.columns if each.index == at])
        came_as = map(fold, parts[0].features.get(UUIDS, {}).get("columns", ()))
        if fold(names[number]) in came_as and not sql.has_rows(
            index.db,
            f"{index.editions} WHERE try_cast({form} AS UUID)::VARCHAR IS DISTINCT FROM {form}",
        ):
            type = "UUID"
        groups = index.values_ever(snapshot.all_parts) if type == _TEXT else []
        if spelled := sql.union(
            f"SELECT id, edition, {as_written(group.columns[at])} AS cell FROM {group.table}"
            for group in groups
        ):
            others = f"""(
                SELECT id, arg_max(cell, edition) AS spelled{number} FROM ({spelled})
                WHERE cell <> {form} GROUP BY id)"""
            rows = f"(FROM {rows} LEFT JOIN {others} USING (id))"
            form = f"coalesce(spelled{number}, {form})"
        cells.append(f"{form}::{type}")
    return rows, cells


def _type_of(columns: list[Column]) -> str:
    """Of all that there have been, since removed rows have ids too."""
    if len(types := {column.type for column in columns}) == 1:
        for pattern, name in _BY_TYPE.items():
            if found := re.fullmatch(pattern, min(types)):
                return found.expand(name)
    return _BY_KIND.get(common_kind(column.kind for column in columns), _TEXT)
