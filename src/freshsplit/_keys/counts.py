"""Count the stored rows."""

from collections import Counter
from typing import Any

from freshsplit._keys.index import Index
from freshsplit._keys.table import is_of
from freshsplit._model.plan import Cell, Counts, Summary
from freshsplit._model.splits import ASIDE
from freshsplit._sql import sql


def by_cell(index: Index, strata: bool) -> Counts:
    """Without strata, no values file is read."""
    query = f"SELECT batch, stratum, place, sum(rows) FROM {_counted(index, strata)} GROUP BY ALL"
    return {Cell(*cell): count for *cell, count in index.db.execute(query).fetchall() if count}


def entries(index: Index) -> dict[tuple[str, int], int]:
    """The rows of sample batches by place, and the version at which they entered it."""
    query = f"""
        SELECT place, since, sum(rows) FROM {_counted(index, False)}
        WHERE {is_of(index.snapshot.kinds, "sample")} GROUP BY ALL"""
    return {
        (place, since): rows for place, since, rows in index.db.execute(query).fetchall() if rows
    }


def summarise(index: Index, strata: bool) -> Summary:
    db, rows = index.db, index.rows if strata else index.positions
    counted = db.execute(f"FROM {_counted(index, strata)}").fetchall()
    groups = (
        f"SELECT place, count(DISTINCT g{at}) + count(*) - count(g{at}) FROM {rows} GROUP BY place"
        for at in range(len(index.settings.group))
    )

    samples = {batch for batch, kind in index.snapshot.kinds.items() if kind == "sample"}
    batches, mixes, entered, aside = (Counter[Any]() for _ in range(4))
    for batch, stratum, place, since, reason, count in counted:
        batches[batch, place] += count
        mixes[stratum, place] += count
        entered[place, since] += count * (batch in samples)
        aside[reason] += count * (place == ASIDE)

    return Summary(
        batches=_lines(batches),
        strata=_lines(mixes),
        entries=_lines(entered),
        aside=dict(sorted((+aside).items())),
        groups=[dict(db.execute(query).fetchall()) for query in groups],
    )


def classes(index: Index, without: str | None) -> str:
    """A query for the `class` of the stored rows, without the ids of a table."""
    if not (settled := index.settled_counts):
        others = f" ANTI JOIN {without} USING (id)" if without else ""
        return f"SELECT DISTINCT class FROM {index.arrivals}{others}"
    gone = f" UNION ALL SELECT class, -1 FROM {index.with_ids(without)}" if without else ""
    return f"""
        SELECT class FROM (
            SELECT class, rows FROM {settled} UNION ALL
            SELECT class, count(*) FROM {index.arrivals} WHERE NOT is_settled GROUP BY class{gone})
        GROUP BY class HAVING sum(rows) > 0"""


def _lines(counts: Counter[Any]) -> list[Any]:
    return sorted((*key, rows) for key, rows in (+counts).items())


def _counted(index: Index, strata: bool) -> str:
    """The `rows` by batch, stratum, place, since, and reason to be aside."""
    rows, stratum, settled = index.positions, "stratum" if strata else "''", ""
    if index.settled_counts:
        rows, lowest = index.unsettled, sql.literal(index.settings.places[0])
        settled = f"""UNION ALL
            SELECT batch, {stratum}, {lowest}, since, NULL, rows FROM {index.settled_counts}"""
    elif strata:
        rows = index.rows
    return f"""(
        SELECT batch, {stratum} AS stratum, place, since,
            if(place = '{ASIDE}', reason, NULL) AS reason, count(*) AS rows
        FROM {rows} GROUP BY ALL {settled})"""
