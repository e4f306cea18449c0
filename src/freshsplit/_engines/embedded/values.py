"""Count each column's values in a sample of the new rows, and in one of the stored rows."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from freshsplit._engines.embedded import catalog, sql, stored
from freshsplit._engines.embedded.forms import as_text
from freshsplit._engines.embedded.sql import Connection
from freshsplit._engines.embedded.trait_forms import labels_in
from freshsplit._inputs.columns import Layout
from freshsplit._model.commit import History
from freshsplit._model.plan import ValueCount
from freshsplit._model.settings import MULTILABEL, Settings

_LONGEST_TEXT = 1000


def count_values(
    connection: Connection, history: History, layout: Layout, rows: int
) -> dict[int, list[ValueCount]]:
    indexes = layout.compared
    chosen = f"list_select(cells, {[index + 1 for index in indexes]})"
    connection.execute(f"""
        CREATE TABLE old AS SELECT id, draw, {chosen} AS cells FROM ({_sample(history, rows)})""")
    (highest,) = sql.one_row(connection, "SELECT coalesce(max(draw), 0) FROM old")
    hidden = ", ".join(map(sql.literal, history.hidden or [""]))
    sampled = f"""(
        SELECT true AS new, false AS sealed, [{", ".join(f"t{i}" for i in indexes)}] AS cells
        FROM fresh SEMI JOIN (FROM arrivals ORDER BY draw, id LIMIT {rows}) USING (line)
        UNION ALL
        SELECT false, id IN (
            SELECT id FROM {catalog.rows(history)}
            WHERE draw <= {highest} AND place IN ({hidden})), cells FROM old)"""
    return counted(connection, sampled, layout, history.head.settings)


def count_past_values(
    connection: Connection, history: History, layout: Layout, rows: int, batches: Sequence[int]
) -> list[dict[int, list[ValueCount]]]:
    """The files are read once, for all rows that any of the comparisons could take."""
    shelves, is_sample = stored.shelves(history), stored.is_of(history.kinds, "sample")
    draws = sql.union(f"SELECT id, batch, draw FROM {shelf.table}" for shelf in shelves)
    connection.execute(f"""
        CREATE TABLE taken AS SELECT unnest(min_by(id, draw, {rows})) AS id FROM ({draws})
        WHERE batch >= {batches[0]} OR {is_sample} GROUP BY greatest(batch, {batches[0] - 1})""")
    found = sql.union(
        f"""SELECT id, draw, {_cells(shelf, layout.compared)} AS cells
        FROM {shelf.table} SEMI JOIN taken USING (id)"""
        for shelf in shelves
    )
    connection.execute(f"""
        CREATE TABLE past AS
        SELECT id, batch, draw, cells, {sql.is_among("place", history.hidden)} AS sealed
        FROM ({found}) JOIN {stored.positions(history)} USING (id)""")

    def sampled(batch: int) -> str:
        lowest = f"ORDER BY draw, id LIMIT {rows}"
        return f"""(
            SELECT batch = {batch} AS new, * FROM (
                (FROM past WHERE batch = {batch} {lowest})
                UNION ALL (FROM past WHERE batch < {batch} AND {is_sample} {lowest})))"""

    return [counted(connection, sampled(each), layout, history.head.settings) for each in batches]


def counted(
    connection: Connection, sampled: str, layout: Layout, settings: Settings
) -> dict[int, list[ValueCount]]:
    """Of the compared `cells` of rows that are `new` or not, and whose label may be `sealed`."""
    value = f"lower(left(value_form(cell), {_LONGEST_TEXT}))"
    if settings.task == MULTILABEL and not settings.label_columns:
        value = (
            f"if(col = {layout.label}, to_json({labels_in('cell', settings)})::VARCHAR, {value})"
        )
    found = connection.execute(f"""
        WITH counted AS (
            SELECT col, cell, count(*) FILTER (new) AS news, count(*) FILTER (NOT new) AS olds
            FROM (
                SELECT new, sealed, unnest({layout.compared}) AS col, unnest(cells) AS cell
                FROM {sampled})
            WHERE NOT (sealed AND list_contains({list(layout.labels)}::BIGINT[], col)) GROUP BY ALL)
        SELECT col, value, quantity(value), sum(news), sum(olds)
        FROM (SELECT *, if(is_missing(cell), NULL, {value}) AS value FROM counted)
        GROUP BY col, value ORDER BY col, value""").fetchall()
    counts: dict[int, list[ValueCount]] = {}
    for index, *count in found:
        counts.setdefault(index, []).append(ValueCount(*count))
    return counts


def write_sample(connection: Connection, history: History, path: Path) -> int:
    """Returns the most rows that it would hold."""
    from freshsplit._rules.drift import sample_size

    # Not every column is compared, and the fewer are, the more rows are wanted.
    rows = sample_size(len(history.head.columns) // 2 or 1)
    sql.copy(connection, _sample(history, rows), path, "parquet")
    return rows


def _sample(history: History, rows: int) -> str:
    """The id, draw and `cells` of the rows of sample batches that have the lowest draws."""
    cache, lowest = history.cache, f"ORDER BY draw, id LIMIT {rows}"
    has_ended = any(commit.ended_file for commit in history.commits[cache.version :])
    selects, parts = [], history.parts
    if cache.sample and cache.sample_rows >= rows and not has_ended:
        selects, parts = (
            [f"FROM {sql.read_parquet([cache.sample])}"],
            history.parts_after(cache.version),
        )
    for shelf in stored.shelves_of(history, parts):
        cells = _cells(shelf, range(len(history.head.columns)))
        selects.append(f"""
            SELECT id, draw, {cells} AS cells FROM (
                FROM {stored.standing(shelf.table, history)}
                WHERE {stored.is_of(history.kinds, "sample")} {lowest})""")
    return f"FROM ({sql.union(selects)}) {lowest}"


def _cells(shelf: stored.Shelf, indexes: Iterable[int]) -> str:
    texts = {index: as_text(column) for index, column in shelf.columns.items()}
    return f"[{', '.join(texts.get(index, 'NULL') for index in indexes)}]::VARCHAR[]"
