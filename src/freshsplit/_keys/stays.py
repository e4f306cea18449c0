"""When each row came into some splits, and when it left them."""

from collections.abc import Sequence

import numpy as np

from freshsplit._keys.index import Index
from freshsplit._keys.table import by_key, is_of, key_columns, level, pools
from freshsplit._model.plan import CHOSEN, Stays
from freshsplit._sql import sql


def stays_in(index: Index, splits: Sequence[str]) -> Stays:
    """The past and present rows of the lowest splits, but for those whose values are gone."""
    index.require_values()
    settings = index.settings
    keys = ["id", *key_columns(settings)]
    values = sql.union(
        f"SELECT id, edition, line, draw, time, stratum FROM {group.table}"
        for group in index.values_ever(index.snapshot.all_parts)
    )
    numbered, joins = [], []
    for at, pool in enumerate(pooled := pools(settings, keys)):
        ranks = f"""(
            SELECT key, row_number() OVER (ORDER BY key) * {len(pooled)} + {at} AS number
            FROM (SELECT DISTINCT key FROM {by_key(index.editions, pool)}))"""
        numbered += [f"coalesce(of_{key}.number, -1) AS k_{key}" for key in pool]
        joins += [f"LEFT JOIN {ranks} AS of_{key} ON of_{key}.key = {key}" for key in pool]
    found = index.db.sql(f"""
        WITH steps AS (
            SELECT id, edition, version, place, reason,
                lead(version, 1, 0) OVER (PARTITION BY id ORDER BY version) AS until
            FROM {index.moves}),
        stays AS (
            SELECT id, edition, min(version) AS entered, arg_max(until, version) AS until,
                arg_max({level(settings.places)}, version) AS level,
                bool_or(reason IS NOT DISTINCT FROM '{CHOSEN}') AS is_chosen
            FROM steps WHERE {sql.is_among("place", splits)} GROUP BY ALL)
        SELECT entered, until, level,
            NOT ({is_of(index.snapshot.kinds, "train")} OR is_chosen) AS may_hold,
            draw, coalesce(time, 0) AS time,
            dense_rank() OVER (ORDER BY stratum) - 1 AS stratum,
            {", ".join(numbered)}, stratum AS text
        FROM stays JOIN ({values}) USING (id, edition)
        JOIN {index.editions} USING (id, edition) {" ".join(joins)}
        ORDER BY batch, line, id, edition""").to_arrow_table()
    texts, found = found["text"], found.drop_columns("text")
    entered, left, levels, may_hold, draw, time, stratum, *numbers = (
        column.to_numpy() for column in found.columns
    )
    strata = texts.take(np.unique(stratum, return_index=True)[1]).fill_null("").to_pylist()
    return Stays(
        entered, left, levels, may_hold, np.column_stack(numbers), draw, time, stratum, strata
    )
