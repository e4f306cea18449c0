"""Count each column's values in a sample of the new rows, and in one of the stored rows."""

from collections.abc import Sequence
from pathlib import Path

from freshsplit._inputs.columns import Layout
from freshsplit._keys.index import Index
from freshsplit._keys.joined import SchemaGroup
from freshsplit._keys.table import is_of
from freshsplit._model.plan import CHOSEN, ValueCount
from freshsplit._model.settings import Settings
from freshsplit._sql import labels, sql
from freshsplit._sql.forms import all_texts
from freshsplit._sql.sql import Connection

_LONGEST_TEXT = 1000


def count_values(index: Index, layout: Layout, new: str, rows: int) -> dict[int, list[ValueCount]]:
    """By compared column and in order of value, in the `cells` of some new rows and of old ones.

    The old rows are so many labelled ones of sample batches, and their sealed labels are left out.
    """
    chosen = f"list_select(cells, {[at + 1 for at in layout.compared]})"
    query = f"SELECT id, draw, {chosen} AS cells FROM ({_sample(index, rows)})"
    old = sql.keep(index.db, "old", query)
    sampled = f"""(
        SELECT true AS new, false AS sealed, cells FROM {new} UNION ALL
        SELECT false, id IN (
            SELECT id FROM {index.unsettled} WHERE draw <= (SELECT max(draw) FROM {old})
                AND {sql.is_among("place", index.snapshot.hidden)}), cells FROM {old})"""
    return _counted(index.db, sampled, layout, index.settings)


def count_past_values(
    index: Index, layout: Layout, rows: int, batches: Sequence[int]
) -> list[dict[int, list[ValueCount]]]:
    """The same for each of the last stored batches, without sealed labels on either side.

    The files are read once, for all rows that any of the comparisons could take.
    """
    groups, is_sample = index.values(), is_of(index.snapshot.kinds, "sample")
    draws = sql.union(f"SELECT id, batch, draw FROM {_scored(index, group)}" for group in groups)
    query = f"""
        SELECT unnest(min_by(id, draw, {rows})) AS id FROM ({draws})
        WHERE batch >= {batches[0]} OR {is_sample} GROUP BY greatest(batch, {batches[0] - 1})"""
    taken = sql.keep(index.db, "taken", query)
    found = sql.union(
        f"""SELECT id, draw, {all_texts(group.columns.values(), layout.compared)} AS cells
        FROM {group.table} SEMI JOIN {taken} USING (id)"""
        for group in groups
    )
    query = f"""
        SELECT id, batch, draw, cells, {sql.is_among("place", index.snapshot.hidden)} AS sealed
        FROM ({found}) JOIN {index.positions} USING (id)"""
    past = sql.keep(index.db, "past", query)

    def sampled(batch: int) -> str:
        lowest = f"ORDER BY draw, id LIMIT {rows}"
        return f"""(
            SELECT batch = {batch} AS new, * FROM (
                (FROM {past} WHERE batch = {batch} {lowest})
                UNION ALL (FROM {past} WHERE batch < {batch} AND {is_sample} {lowest})))"""

    return [_counted(index.db, sampled(each), layout, index.settings) for each in batches]


def _counted(
    db: Connection, sampled: str, layout: Layout, settings: Settings
) -> dict[int, list[ValueCount]]:
    """Of the compared `cells` of rows that are `new` or not, and whose label may be `sealed`."""
    value = f"lower(left(value_form(cell), {_LONGEST_TEXT}))"
    if settings.has_several_labels and not settings.label_columns:
        listed = f"to_json({labels.labels_in('cell', settings)})::VARCHAR"
        value = f"if(col = {layout.label}, {listed}, {value})"
    found = db.execute(f"""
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


def write_sample(index: Index, path: Path) -> int:
    """Returns the most rows that it would hold."""
    from freshsplit._rules.drift import sample_size

    # Not every column is compared, and the fewer are, the more rows are wanted.
    rows = sample_size(len(index.snapshot.head.columns) // 2 or 1)
    sql.copy(index.db, _sample(index, rows), path, "parquet")
    return rows


def _sample(index: Index, rows: int) -> str:
    """The id, edition, draw and `cells` of the rows of sample batches with the lowest draws.

    A corrected row keeps its draw, so only a removal leaves the cached sample short.
    """
    snapshot, cache, lowest = index.snapshot, index.cache, f"ORDER BY draw, id LIMIT {rows}"
    has_removed = any(commit.removed for commit in snapshot.commits[cache.version :])
    selects, parts = [], snapshot.parts
    if cache.sample and cache.sample_rows >= rows and not has_removed:
        selects = [f"FROM {index.standing(index.cached(cache.sample))}"]
        parts = snapshot.parts_after(cache.version)
    for group in index.values(parts):
        cells = all_texts(group.columns.values(), range(len(snapshot.head.columns)))
        selects.append(f"""
            SELECT id, edition, draw, {cells} AS cells
            FROM (FROM {_scored(index, group)} WHERE {is_of(snapshot.kinds, "sample")} {lowest})""")
    return f"FROM ({sql.union(selects)}) {lowest}"


def _scored(index: Index, group: SchemaGroup) -> str:
    """The rows that have a label, and that no model chose."""
    settings, rows = index.settings, group.table
    if settings.needs_labels:
        label = labels.class_of(group.columns.values(), index.snapshot.label_indexes)
        rows = f"(FROM {rows} WHERE {labels.is_label(label, settings)})"
    if index.snapshot.has_waited:
        chosen = f"(FROM {index.moves} WHERE reason = '{CHOSEN}')"
        rows = f"(FROM {rows} ANTI JOIN {chosen} USING (id))"
    return rows
