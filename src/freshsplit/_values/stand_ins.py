"""Find out what would tell sealed labels, and name rows in a way that does not."""

import json
from collections.abc import Iterable, Sequence

import pyarrow as pa

from freshsplit._keys.index import Index
from freshsplit._keys.joined import SchemaGroup
from freshsplit._model.commit import Column
from freshsplit._rules.chance import DRAW_DIGITS
from freshsplit._sql import labels, sql
from freshsplit._sql.forms import all_texts, as_text

_ROWS, _CELLS, _FEWEST_ROWS = 2000, 2_000_000, 200
_CLASSES, _LONGEST_TEXT = 100, 500


def whole_groups(index: Index) -> list[SchemaGroup]:
    """Rows that a source lacks would hide what its columns tell."""
    groups = index.values_ever(index.snapshot.parts)
    return [group for group in groups if not (index.source and group.omitted)]


def sample(index: Index) -> pa.Table:
    """The `label` and the texts t0, t1 and so on of some rows, equally many of each class."""
    settings, width = index.settings, len(index.snapshot.head.columns)
    wanted = max(min(_ROWS, _CELLS // width), _FEWEST_ROWS)
    groups = whole_groups(index)

    def labelled(group: SchemaGroup) -> str:
        text = labels.label_text(group.columns.values(), index.snapshot.label_indexes, settings)
        kind = "label" if settings.has_classes else "''"
        return f"(SELECT *, {text} AS label, {kind} AS kind FROM {group.table} WHERE label <> '')"

    kinds = sql.union(f"SELECT kind FROM {labelled(group)}" for group in groups)
    query = f"""
        SELECT kind, {wanted} / count(*) OVER () / rows * {16**DRAW_DIGITS} AS below FROM (
            SELECT kind, count(*) AS rows FROM ({kinds}) GROUP BY kind
            ORDER BY rows DESC, kind LIMIT {_CLASSES})"""
    quotas = sql.keep(index.db, "quotas", query)

    def sampled(group: SchemaGroup) -> str:
        texts = "".join(f", {_text(group.columns.get(at))} AS t{at}" for at in range(width))
        return f"""SELECT {labels.for_scoring("label", settings)} AS label{texts}
            FROM {labelled(group)} JOIN {quotas} USING (kind) WHERE draw < below"""

    return index.db.sql(sql.union(map(sampled, groups))).to_arrow_table()


def whole_rows(index: Index) -> list[dict[str, str | None]]:
    """Some of those that have a label, as texts."""
    snapshot, found = index.snapshot, list[dict[str, str | None]]()
    for group in whole_groups(index):
        label = labels.label_text(group.columns.values(), snapshot.label_indexes, index.settings)
        columns = [each for each in group.columns.values() if "binary" not in each.type]
        cells = all_texts(columns, (each.index for each in columns))
        names = [snapshot.head.columns[each.index] for each in columns]
        rows = f"(FROM {group.table} WHERE {label} <> '' ORDER BY draw LIMIT {_FEWEST_ROWS})"
        for text, row in index.db.execute(f"SELECT {label}, {cells} FROM {rows}").fetchall():
            found.append(dict(zip(names, row, strict=True)) | {str(index.settings.label): text})
    return found


def without_reply(cell: str, steps: Sequence[str | int]) -> str:
    """A conversation in whatever type the cell has."""
    text = f"if(typeof({cell}) = 'VARCHAR', {cell}::VARCHAR, to_json({cell})::VARCHAR)"
    return f"cast_to_type(without_reply({text}, {sql.literal(json.dumps(steps))})::JSON, {cell})"


def files(index: Index, column: str, places: Sequence[str]) -> list[tuple[str, str]]:
    """Each path in a column, and its stand-in. A file whose bytes are in the row needs no copy."""
    at = index.snapshot.head.columns.index(column)
    paths = sql.union(
        f"""SELECT id, {path_in(f"c{at}", its.has_path)} AS path FROM {group.table}
        {f"WHERE c{at}.bytes IS NULL" if its.has_path and "bytes:" in its.type else ""}"""
        for group in index.values()
        if (its := group.columns.get(at))
    )
    return index.db.execute(f"""
        SELECT path, {stand_in("path", index)} FROM ({paths})
        JOIN {index.positions} USING (id)
        WHERE path IS NOT NULL AND {sql.is_among("place", places)} ORDER BY ALL""").fetchall()


def renamed(cell: str, columns: Iterable[Column], typed: bool, index: Index, folder: str) -> str:
    """A cell with a stand-in for its path. Unless it is `typed`, a struct is JSON text."""
    is_struct = any(column.has_path for column in columns)
    path = f"({cell} ->> 'path')" if is_struct and not typed else path_in(cell, is_struct)
    name = f"{sql.literal(folder)} || {stand_in(path, index)}"
    if not is_struct:
        return name
    if not typed:
        return f"json_merge_patch({cell}, json_object('path', {name}))::VARCHAR"
    return f"if({cell} IS NULL, NULL, struct_update({cell}, path := {name}))"


def stand_in(path: str, index: Index) -> str:
    """For the row `id`, with the suffix of its file."""
    return rf"{name_of_row(index)} || regexp_extract({path}, '\.[A-Za-z]\w{{1,4}}$')"


def name_of_row(index: Index) -> str:
    """A name for the row `id` that tells nothing of it."""
    return f"'sealed-' || left(md5({sql.literal(index.snapshot.head.salt)} || ':' || id), 24)"


def path_in(cell: str, is_struct: bool) -> str:
    return f"{cell}.path" if is_struct else f"{cell}::VARCHAR"


def _text(column: Column | None) -> str:
    if column and column.has_path:
        return path_in(f"c{column.index}", True)
    if column is None or "binary" in column.type:
        return "NULL::VARCHAR"
    return f"nullif(left(unpadded({as_text(column)}), {_LONGEST_TEXT}), '')"
