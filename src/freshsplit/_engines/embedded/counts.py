"""Count the stored rows."""

from collections.abc import Mapping
from typing import Any

from freshsplit._engines.embedded import catalog, stored
from freshsplit._engines.embedded.sql import Connection
from freshsplit._model.commit import History
from freshsplit._model.plan import BatchKind, Cell, Census, Summary
from freshsplit._model.splits import ASIDE


def census(db: Connection, history: History, strata: bool) -> Census:
    query = f"SELECT batch, stratum, place, count(*) FROM {_rows(history, strata)} GROUP BY ALL"
    return {Cell(*cell): count for *cell, count in db.execute(query).fetchall()}


def summarise(db: Connection, history: History, strata: bool) -> Summary:
    rows = _rows(history, strata)
    groups = (
        f"SELECT place, count(DISTINCT g{at}) + count(*) - count(g{at}) FROM {rows} GROUP BY place"
        for at in range(len(history.head.settings.group))
    )
    counts = f"""
        SELECT batch, stratum, place, since, if(place = '{ASIDE}', reason, NULL) AS reason,
            count(*) AS rows
        FROM {rows} GROUP BY ALL"""
    by_group = [dict(db.execute(query).fetchall()) for query in groups]
    return summary_of(db, counts, history.kinds, by_group)


def summary_of(
    db: Connection, counts: str, kinds: Mapping[int, BatchKind], groups: list[dict[str, int]]
) -> Summary:
    """From a query for the `rows` by batch, stratum, place, since and reason."""
    db.execute(f"CREATE OR REPLACE TABLE counted AS {counts}")

    def by(columns: str, condition: str = "true") -> list[Any]:
        query = f"SELECT {columns}, sum(rows) FROM counted WHERE {condition} GROUP BY ALL"
        return db.execute(f"{query} ORDER BY ALL").fetchall()

    return Summary(
        batches=by("batch, place"),
        strata=by("stratum, place"),
        entries=by("place, since", stored.is_of(kinds, "sample")),
        aside=dict(by("reason", f"place = '{ASIDE}'")),
        groups=groups,
    )


def entries(db: Connection, history: History) -> dict[tuple[str, int], int]:
    query = f"""
        SELECT place, since, count(*) FROM {_rows(history, False)}
        WHERE {stored.is_of(history.kinds, "sample")} GROUP BY ALL"""
    return {(place, since): rows for place, since, rows in db.sql(query).fetchall()}


def _rows(history: History, strata: bool) -> str:
    if strata:
        return catalog.rows(history)
    rows = catalog.rows(history) if history.cache.version else stored.positions(history)
    return f"(SELECT batch, place, since, reason, COLUMNS('^g|^id'), '' AS stratum FROM {rows})"
