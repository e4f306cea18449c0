"""When each row came into some splits, and when it left them."""

from collections.abc import Sequence

import numpy as np

from freshsplit._engines.embedded import sql, stored
from freshsplit._model.commit import History
from freshsplit._model.plan import Stays


def stays(db: sql.Connection, history: History, splits: Sequence[str]) -> Stays:
    """An edition whose values are gone is left out."""
    stored.require_values(history)
    settings = history.head.settings
    keys = ["id", *stored.key_columns(settings)]
    values = sql.union(
        f"SELECT id, edition, line, draw, time, stratum FROM {shelf.table}"
        for shelf in stored.shelves_of(history, history.all_parts)
    )
    numbered, joins = [], []
    for at, pool in enumerate(pools := stored.pools(settings, keys)):
        ranks = f"""(
            SELECT key, row_number() OVER (ORDER BY key) * {len(pools)} + {at} AS number
            FROM (SELECT DISTINCT key FROM {stored.by_key(stored.editions(history), pool)}))"""
        numbered += [f"coalesce(of_{key}.number, -1) AS k_{key}" for key in pool]
        joins += [f"LEFT JOIN {ranks} AS of_{key} ON of_{key}.key = {key}" for key in pool]
    found = db.sql(f"""
        WITH steps AS (
            SELECT id, edition, version, place,
                lead(version, 1, 0) OVER (PARTITION BY id ORDER BY version) AS until
            FROM {stored.moves(history)}),
        stays AS (
            SELECT id, edition, min(version) AS entered, arg_max(until, version) AS until,
                arg_max({stored.level(settings.places)}, version) AS level
            FROM steps WHERE {sql.is_among("place", splits)} GROUP BY ALL)
        SELECT entered, until, level, NOT {stored.is_of(history.kinds, "train")} AS may_hold, draw,
            coalesce(time, 0) AS time, dense_rank() OVER (ORDER BY stratum) - 1 AS stratum,
            {", ".join(numbered)}, stratum AS text
        FROM stays JOIN ({values}) USING (id, edition)
        JOIN {stored.editions(history)} USING (id, edition) {" ".join(joins)}
        ORDER BY batch, line, id, edition""").to_arrow_table()
    texts, found = found["text"], found.drop_columns("text")
    entered, left, level, may_hold, draw, time, stratum, *numbers = (
        column.to_numpy() for column in found.columns
    )
    strata = texts.take(np.unique(stratum, return_index=True)[1]).fill_null("").to_pylist()
    return Stays(
        entered, left, level, may_hold, np.column_stack(numbers), draw, time, stratum, strata
    )
