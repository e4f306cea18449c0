"""When and why the rows of a split's batches got their labels."""

from typing import TYPE_CHECKING

from freshsplit._keys import picks
from freshsplit._keys.index import Index
from freshsplit._keys.table import is_of, is_waiting, key_columns
from freshsplit._model.plan import CHOSEN, PASSED, PICKED
from freshsplit._model.settings import CLASSIFICATION, REGRESSION
from freshsplit._model.splits import ASIDE, REMOVED
from freshsplit._sql import labels, sql
from freshsplit._store.cache import read_summary

if TYPE_CHECKING:
    import pandas as pd

_NAMED = 2000
"""Rows of each state, and of the split."""


def may_be_unfair(index: Index, split: str) -> bool:
    """Whether labels have come late, or the split has rows without one."""
    settings = index.settings
    if not settings.needs_labels:
        return False
    lacks = f"place = {sql.literal(split)} AND NOT {labels.is_label('class', settings)}"
    if index.snapshot.has_waited:
        return True
    if summary := read_summary(index.snapshot):
        return any(place == split for _, place, _ in summary.unlabelled)
    return sql.has_rows(index.db, f"{index.unsettled} WHERE {lacks}")


def lines(index: Index, split: str) -> "pd.DataFrame":
    """What `Cohorts` takes. The split's rows, and a sample of the others, have a line each.

    Those have their `id`, `place` and `fold`, and one in each unit `is_witness`. A source is a
    batch; or its rows in one split, if some of those have no label.
    """
    db, settings, own = index.db, index.settings, f"place = {sql.literal(split)}"
    rows = sql.keep(
        db,
        "sampled",
        f"""SELECT *, {labels.is_label("class", settings)} AND NOT {is_waiting()} AS has_label
        FROM {index.rows} WHERE {is_of(index.snapshot.kinds, "sample")}
            AND (place <> '{ASIDE}' OR {is_waiting()})""",
    )
    within = f"batch IN (SELECT batch FROM {rows} WHERE {own})"
    if settings.time:
        first, last = (f"(SELECT {end}(time) FROM {rows} WHERE {own})" for end in ("min", "max"))
        within += f" AND time BETWEEN {first} AND {last}"
    name = {CLASSIFICATION: "class", REGRESSION: "stratum"}.get(str(settings.task), "''")
    unit = f"coalesce({', '.join([*key_columns(settings)[:1], 'draw'])})"
    answered = f"list_contains({picks.answered(index, rows)}::INT[], pick)"
    query = f"""
        SELECT id, place, batch, draw, {unit} AS unit, {own} AND has_label AS is_scored,
            batch || if(place <> '{ASIDE}' AND NOT bool_and(has_label) OVER (
                PARTITION BY batch, place), place, '') AS source,
            CASE WHEN {picks.IS_UNSAMPLED} THEN 2 WHEN has_label THEN 0 ELSE 1 END AS state,
            coalesce(step, 0) AS step, if({answered} AND has_label, pick, 0) AS pick,
            coalesce(if(has_label, {name}, NULL), '') AS class
        FROM (FROM {rows} WHERE {within}) LEFT JOIN {picks.drawn(index)} USING (id)
        LEFT JOIN (
            SELECT id, batch, min(version) AS step FROM {index.moves} WHERE NOT {is_waiting()}
            GROUP BY ALL) USING (id, batch)"""
    every = sql.keep(db, "cohorts", query)
    # The last digits of a draw have no say in a row's place.
    query = f"""
        SELECT unnest(min_by(id, draw % {2**30}, {_NAMED})) AS id FROM {every}
        WHERE state < 2 GROUP BY state, is_scored"""
    sample, kept = (
        sql.keep(db, "named", query),
        "batch, source, state, step, pick, class, is_scored",
    )
    is_named = f"id IN (FROM {sample})"
    found: pd.DataFrame = (
        db.sql(f"""
        SELECT {kept}, 1 AS rows, id, place, min(draw) OVER (PARTITION BY unit) % 2 = 0 AS fold,
            {is_named} AND draw = min(draw) OVER (PARTITION BY unit, state, step, {is_named})
                AS is_witness
        FROM {every} WHERE is_scored OR {is_named}
        UNION ALL SELECT {kept}, count(*), NULL, NULL, false, false
        FROM {every} WHERE NOT (is_scored OR {is_named}) GROUP BY {kept}
        ORDER BY id, {kept}""")
        .to_arrow_table()
        .to_pandas()
    )
    return found


def count_diverted(index: Index, split: str) -> tuple[int, int]:
    """The waiting rows of the split's batches that were sent to training by hand, and removed."""
    is_own = f"batch IN (SELECT batch FROM {index.positions} WHERE place = {sql.literal(split)})"
    query = f"""
        SELECT count(*) FILTER (reasons[-1] = '{CHOSEN}' AND NOT is_marked),
            count(*) FILTER (is_gone AND {is_waiting("reasons[-2]")})
        FROM (
            SELECT list(reason ORDER BY version) AS reasons,
                bool_or(place = '{REMOVED}') AS is_gone,
                bool_or(coalesce(reason IN ('{PICKED}', '{PASSED}'), false)) AS is_marked
            FROM {index.moves} WHERE {is_own} AND id IN (
                SELECT id FROM {index.moves} WHERE reason = '{CHOSEN}' OR place = '{REMOVED}')
            GROUP BY id, batch)"""
    chosen, removed = sql.one_row(index.db, query)
    return chosen, removed
