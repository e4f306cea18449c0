"""Put aside the new rows that would tie two places together."""

from collections.abc import Sequence

import numpy as np

from freshsplit._keys.table import by_key
from freshsplit._model.plan import BRIDGE, Flags, Links
from freshsplit._model.settings import Settings
from freshsplit._model.splits import ASIDE, NEW
from freshsplit._placement import units
from freshsplit._placement.working_rows import WorkingRows
from freshsplit._rules import crossing
from freshsplit._rules.seeded_rng import SeededRng
from freshsplit._sql import sql

_LIVE = f"(FROM working_rows WHERE place <> '{ASIDE}')"


def cut_crossed(rows: WorkingRows, settings: Settings, size: int) -> None:
    """Where keys cross, as users and items do, choosing the bridges also decides the sizes."""
    snapshot, is_dealt = rows.index.snapshot, not settings.split_column
    held = [0 if rows.is_first else snapshot.head.sizes[place] for place in settings.places]
    rng = SeededRng(settings.seed, f"{rows.version}/links")
    first = next((c for c in snapshot.commits if c.sizes[settings.places[1]]), None)
    has_bridges = first and first.sizes[ASIDE] > first.unlabelled
    if is_dealt and rows.is_unfilled:
        shares = crossing.place_shares(settings, size)
        fill = crossing.fill(units.largest(rows, len(shares)), size, shares)
        if fill < crossing.COLLAPSED:
            rows.load_all()
            links, linked = _links(rows, "true")
            _cut(rows, linked, crossing.in_shares(links, held, settings, rng, uncut=fill))
    elif is_dealt and has_bridges and rows.kinds[rows.version] == "sample":
        links, linked = _links(rows, "true")
        _cut(rows, linked, crossing.in_shares(links, held, settings, rng))
    else:
        is_contested = f"""row IN (
            SELECT row FROM {rows.units()} SEMI JOIN (
                SELECT unit FROM {rows.units()} JOIN working_rows USING (row)
                WHERE place <> '{NEW}' GROUP BY unit HAVING min(place) <> max(place))
            USING (unit))"""
        if sql.has_rows(rows.db, f"working_rows WHERE place = '{NEW}' AND {is_contested}"):
            links, linked = _links(rows, is_contested)
            _cut(rows, linked, crossing.fewest_aside(links, len(held)))


def keep_from(rows: WorkingRows, places: Sequence[str], which: str = "true") -> None:
    """Those of some new rows that share a key with a row in any of these places."""
    there = sql.is_among("place", places)
    for pool in rows.pools:
        held = f"SELECT key FROM {by_key('working_rows', pool)} WHERE {there}"
        tied = " OR ".join(f"{key} IN ({held})" for key in pool)
        rows.put_aside(f"place = '{NEW}' AND {which} AND ({tied})", BRIDGE)


def _links(rows: WorkingRows, condition: str) -> tuple[Links, str]:
    """The keys of some new rows; and a table of each one's `row`, and its `line` in them."""
    db = rows.db
    chosen = sql.keep(db, "chosen", f"FROM working_rows WHERE place = '{NEW}' AND {condition}")
    # A value is numbered by its rows' draws, since its fingerprint depends on the salt.
    values = sql.union(
        f"""SELECT {number} AS col, key, min(draw) FILTER (place = '{NEW}') AS draw,
            arg_min(list_position([{", ".join(pool)}], key), draw) FILTER (place = '{NEW}') AS side,
            coalesce(min({rows.level()}) FILTER (place <> '{NEW}'), -1) AS level
        FROM {by_key(_LIVE, pool)} SEMI JOIN {by_key(chosen, pool)} USING (key)
        GROUP BY key HAVING count(*) > 1"""
        for number, pool in enumerate(rows.pools)
    )
    query = f"SELECT *, row_number() OVER (ORDER BY col, draw, side) - 1 AS value FROM ({values})"
    shared = sql.keep(db, "shared", query)
    col = {key: number for number, pool in enumerate(rows.pools) for key in pool}
    joins = " ".join(
        f"LEFT JOIN (FROM {shared} WHERE col = {col[key]}) AS s{number} ON s{number}.key = {key}"
        for number, key in enumerate(rows.keys)
    )
    columns = ", ".join(f"v{number}" for number in range(len(rows.keys)))
    numbered = ", ".join(f"coalesce(s{at}.value, -1) AS v{at}" for at in range(len(rows.keys)))
    query = f"""
        SELECT *, dense_rank() OVER (ORDER BY {columns}) - 1 AS line
        FROM (SELECT row, {numbered} FROM {chosen} {joins})"""
    linked = sql.keep(db, "linked", query)
    lines = f"SELECT line, {columns}, count(*) FROM {linked} GROUP BY ALL ORDER BY line"
    found = sql.numbers(db, lines)
    (levels,) = sql.numbers(db, f"SELECT level FROM {shared} ORDER BY value")
    return Links(found[1:-1].T, found[-1], levels), linked


def _cut(rows: WorkingRows, linked: str, kept: Flags) -> None:
    if not kept.all():
        others = sql.arrays(rows.db, line=np.flatnonzero(~kept))
        rows.put_aside(f"row IN (SELECT row FROM {linked} SEMI JOIN {others} USING (line))", BRIDGE)
