"""Find out what would tell sealed labels, and name rows in a way that does not."""

from collections.abc import Iterable, Sequence

import pyarrow as pa

from freshsplit._engines.embedded import answers, sql, stored
from freshsplit._engines.embedded.forms import as_text
from freshsplit._engines.embedded.sql import Connection
from freshsplit._engines.embedded.trait_forms import label_text
from freshsplit._model.commit import Column, History
from freshsplit._model.settings import REGRESSION
from freshsplit._rules.chance import DRAW_DIGITS

_ROWS, _CELLS, _FEWEST_ROWS = 2000, 2_000_000, 200
_CLASSES, _LONGEST_TEXT = 100, 500


def sample(db: Connection, history: History) -> pa.Table:
    """The `label` and the texts t0, t1 and so on of some rows, equally many of each class."""
    settings, width = history.head.settings, len(history.head.columns)
    wanted = max(min(_ROWS, _CELLS // width), _FEWEST_ROWS)
    shelves = stored.shelves_of(history, history.parts)

    def labelled(shelf: stored.Shelf) -> str:
        text = label_text(shelf.columns.values(), history.label_indexes, settings)
        kind = "''" if settings.task == REGRESSION else "label"
        return f"(SELECT *, {text} AS label, {kind} AS kind FROM {shelf.table} WHERE label <> '')"

    kinds = sql.union(f"SELECT kind FROM {labelled(shelf)}" for shelf in shelves)
    db.execute(f"""
        CREATE TABLE quotas AS
        SELECT kind, {wanted} / count(*) OVER () / rows * {16**DRAW_DIGITS} AS below FROM (
            SELECT kind, count(*) AS rows FROM ({kinds}) GROUP BY kind
            ORDER BY rows DESC, kind LIMIT {_CLASSES})""")

    def sampled(shelf: stored.Shelf) -> str:
        texts = "".join(f", {_text(shelf.columns.get(at))} AS t{at}" for at in range(width))
        return f"""SELECT {answers.form("label", settings)} AS label{texts}
            FROM {labelled(shelf)} JOIN quotas USING (kind) WHERE draw < below"""

    return db.sql(sql.union(map(sampled, shelves))).to_arrow_table()


def files(
    db: Connection, history: History, column: str, places: Sequence[str]
) -> list[tuple[str, str]]:
    """Each path in a column, and its stand-in. A file whose bytes are in the row needs no copy."""
    index = history.head.columns.index(column)
    paths = sql.union(
        f"""SELECT id, {path_in(f"c{index}", its.has_path)} AS path FROM {shelf.table}
        {f"WHERE c{index}.bytes IS NULL" if its.has_path and "bytes:" in its.type else ""}"""
        for shelf in stored.shelves(history)
        if (its := shelf.columns.get(index))
    )
    return db.execute(f"""
        SELECT path, {stand_in("path", history)} FROM ({paths})
        JOIN {stored.positions(history)} USING (id)
        WHERE path IS NOT NULL AND {sql.is_among("place", places)} ORDER BY ALL""").fetchall()


def renamed(
    cell: str, columns: Iterable[Column], typed: bool, history: History, folder: str
) -> str:
    """A cell with a stand-in for its path. Unless it is `typed`, a struct is JSON text."""
    is_struct = any(column.has_path for column in columns)
    path = f"({cell} ->> 'path')" if is_struct and not typed else path_in(cell, is_struct)
    name = f"{sql.literal(folder)} || {stand_in(path, history)}"
    if not is_struct:
        return name
    if not typed:
        return f"json_merge_patch({cell}, json_object('path', {name}))::VARCHAR"
    return f"if({cell} IS NULL, NULL, struct_update({cell}, path := {name}))"


def stand_in(path: str, history: History) -> str:
    """For the row `id`, with the suffix of its file."""
    return rf"{stored.stand_in(history)} || regexp_extract({path}, '\.[A-Za-z]\w{{1,4}}$')"


def path_in(cell: str, is_struct: bool) -> str:
    return f"{cell}.path" if is_struct else f"{cell}::VARCHAR"


def _text(column: Column | None) -> str:
    if column and column.has_path:
        return path_in(f"c{column.index}", True)
    if column is None or "binary" in column.type:
        return "NULL::VARCHAR"
    return f"nullif(left(unpadded({as_text(column)}), {_LONGEST_TEXT}), '')"
