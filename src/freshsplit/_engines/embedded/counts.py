"""Count the stored rows."""

from typing import Any

from freshsplit._engines.embedded import catalog, stored
from freshsplit._engines.embedded.sql import Connection
from freshsplit._model.commit import History
from freshsplit._model.plan import Cell, Census, Summary
from freshsplit._model.splits import ASIDE


def census(db: Connection, history: History, strata: bool) -> Census:
    query = f"SELECT batch, stratum, place, count(*) FROM {_rows(history, strata)} GROUP BY ALL"
    return {Cell(*cell): count for *cell, count in db.execute(query).fetchall()}


def summarise(db: Connection, history: History, strata: bool) -> Summary:
    rows = _rows(history, strata)
    samples = [batch for batch, kind in history.kinds.items() if kind == "sample"]
    db.execute(f"""
        CREATE OR REPLACE TABLE counted AS
        SELECT batch, stratum, place, since, if(place = '{ASIDE}', reason, NULL) AS reason,
            count(*) AS rows
        FROM {rows} GROUP BY ALL""")

    def by(columns: str, condition: str = "true") -> list[Any]:
        query = f"SELECT {columns}, sum(rows) FROM counted WHERE {condition} GROUP BY ALL"
        return db.execute(f"{query} ORDER BY ALL").fetchall()

    groups = (
        f"SELECT place, count(DISTINCT g{at}) + count(*) - count(g{at}) FROM {rows} GROUP BY place"
        for at in range(len(history.head.settings.group))
    )
    return Summary(
        batches=by("batch, place"),
        strata=by("stratum, place") if strata else [],
        entries=by("place, since", f"batch IN (SELECT unnest({samples}::INTEGER[]))"),
        aside=dict(by("reason", f"place = '{ASIDE}'")),
        groups=[dict(db.execute(query).fetchall()) for query in groups],
    )


def entries(db: Connection, history: History) -> dict[tuple[str, int], int]:
    samples = [batch for batch, kind in history.kinds.items() if kind == "sample"]
    query = f"""
        SELECT place, since, count(*) FROM {_rows(history, False)}
        WHERE batch IN (SELECT unnest({samples}::INTEGER[])) GROUP BY ALL"""
    return {(place, since): rows for place, since, rows in db.sql(query).fetchall()}


def _rows(history: History, strata: bool) -> str:
    if strata:
        return catalog.rows(history)
    rows = catalog.rows(history) if history.cache.version else stored.positions(history)
    return f"(SELECT batch, place, since, reason, COLUMNS('^g|^id'), '' AS stratum FROM {rows})"
