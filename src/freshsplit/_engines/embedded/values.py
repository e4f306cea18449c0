"""Count each column's values in a sample of the new rows, and in one of the stored rows."""

from freshsplit._engines.embedded import sql, stored
from freshsplit._engines.embedded.forms import as_text
from freshsplit._engines.embedded.sql import Connection
from freshsplit._engines.embedded.traits import labels_in
from freshsplit._inputs.columns import Layout
from freshsplit._model.commit import History
from freshsplit._model.plan import ValueCount
from freshsplit._model.settings import MULTILABEL

_LONGEST_TEXT = 1000


def count_values(
    connection: Connection, history: History, layout: Layout, rows: int
) -> dict[int, list[ValueCount]]:
    settings = history.head.settings
    indexes = layout.compared
    samples = [batch for batch, kind in history.kinds.items() if kind == "sample"]
    lowest = f"ORDER BY draw, id LIMIT {rows}"

    def from_shelf(shelf: stored.Shelf) -> str:
        texts = {index: as_text(column) for index, column in shelf.columns.items()}
        cells = ", ".join(texts.get(index, "NULL") for index in indexes)
        return f"""
            SELECT id, draw, [{cells}]::VARCHAR[] AS cells
            FROM (FROM {shelf.table} WHERE list_contains({samples}, batch) {lowest})"""

    value = f"lower(left(value_form(cell), {_LONGEST_TEXT}))"
    if settings.task == MULTILABEL:
        value = (
            f"if(col = {layout.label}, to_json({labels_in('cell', settings)})::VARCHAR, {value})"
        )
    label = -1 if layout.label is None else layout.label
    found = connection.execute(f"""
        WITH old AS ({sql.union(map(from_shelf, stored.shelves(history)))} {lowest}),
        sampled AS (
            SELECT true AS new, false AS sealed, [{", ".join(f"t{i}" for i in indexes)}] AS cells
            FROM fresh SEMI JOIN (FROM arrivals {lowest}) USING (line)
            UNION ALL
            SELECT false, {sql.is_among("place", history.hidden)}, cells FROM old JOIN (
                SELECT id, arg_max(place, version) AS place
                FROM {stored.moves(history)} SEMI JOIN old USING (id) GROUP BY id) USING (id)),
        counted AS (
            SELECT col, cell, count(*) FILTER (new) AS news, count(*) FILTER (NOT new) AS olds
            FROM (SELECT new, sealed, unnest({indexes}) AS col, unnest(cells) AS cell FROM sampled)
            WHERE NOT (sealed AND col = {label}) GROUP BY ALL)
        SELECT col, value, quantity(value), sum(news), sum(olds)
        FROM (SELECT *, if(is_missing(cell), NULL, {value}) AS value FROM counted)
        GROUP BY col, value ORDER BY col, value""").fetchall()
    counts: dict[int, list[ValueCount]] = {}
    for index, *count in found:
        counts.setdefault(index, []).append(ValueCount(*count))
    return counts
