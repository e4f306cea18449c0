"""Hold a ledger's files to the guarantees, by other means than those that placed the rows."""

from typing import NamedTuple

from freshsplit._keys.index import Index
from freshsplit._keys.table import by_key, fingerprints, level, pools
from freshsplit._sql import sql
from freshsplit._sql.sql import Connection, Found

_NONE = Found(0, None)


class Checks(NamedTuple):
    """The last three need the values."""

    sizes: dict[str, int]
    twice: Found
    risen: Found
    leaking: Found
    adopted_leaks: Found
    lost: Found
    redrawn: Found
    early: Found


def check(index: Index) -> Checks:
    db = index.db
    positions = sql.keep(db, "positions", f"FROM {index.positions}")
    sizes = dict(db.execute(f"SELECT place, count(*) FROM {positions} GROUP BY ALL").fetchall())
    twice = _found(db, f"SELECT id FROM {positions} GROUP BY id HAVING count(*) > 1")
    leaks, adopted = _leaks(index, positions)
    lost = redrawn = early = _NONE
    if index.snapshot.has_values:
        lost, redrawn, early = _in_values(index, positions)
    return Checks(sizes, twice, _risen(index), leaks, adopted, lost, redrawn, early)


def _risen(index: Index) -> Found:
    settings = index.settings
    lower = f"""min({level(settings.splits.names)}) OVER (
        PARTITION BY id ORDER BY version ROWS UNBOUNDED PRECEDING)"""
    risen = f"{level(settings.places)} > {lower}"
    return _found(index.db, f"SELECT id FROM {index.moves} QUALIFY {risen}")


def _leaks(index: Index, positions: str) -> tuple[Found, Found]:
    """Rows above a place that their id or a key has reached: new cases, and adopted ones."""
    settings = index.settings
    height, selects = level(settings.places), []
    for pool in pools(settings, ["id", *fingerprints(settings)]):
        rows = by_key(positions, pool)
        reached = f"SELECT key, place FROM {rows}"
        if index.ended:
            ended = by_key(index.ended, pool)
            reached += f" UNION ALL SELECT key, lowest FROM {ended}"
        adopted = "false"
        if settings.split_column:
            adopted = f"""key IN (
                SELECT key FROM {by_key(Index(index.db, index.snapshot.at(1)).moves, pool)}
                WHERE key IS NOT NULL GROUP BY key HAVING min({height}) < max({height}))"""
        selects.append(f"""
            SELECT id, {adopted} AS adopted FROM {rows}
            JOIN (SELECT key, min({height}) AS lowest FROM ({reached}) GROUP BY key)
            USING (key) WHERE {height} > lowest""")
    above = sql.keep(index.db, "above", sql.union(selects))
    new, old = (_found(index.db, f"FROM {above} WHERE adopted = {it}") for it in (False, True))
    return new, old


def _in_values(index: Index, positions: str) -> tuple[Found, Found, Found]:
    settings = index.settings
    values = sql.union(
        f"SELECT id, edition, draw, time FROM {group.table}" for group in index.values()
    )
    query = f"""
        SELECT id, draw, time, {level(settings.places)} AS level,
            place IS NULL OR draw IS NULL OR count(*) OVER (PARTITION BY id) > 1 AS is_odd
        FROM {positions} FULL JOIN ({values}) USING (id, edition)"""
    rows = sql.keep(index.db, "rows", query)
    early = f"""
        FROM {rows} WHERE level IS NOT NULL QUALIFY time <= max(time) OVER (
            ORDER BY level RANGE BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)"""
    return (
        _found(index.db, f"FROM {rows} WHERE is_odd"),
        _found(index.db, f"FROM {rows} WHERE draw <> draw('{settings.seed}', id)"),
        _found(index.db, early) if settings.time and not settings.cycle else _NONE,
    )


def _found(db: Connection, query: str) -> Found:
    return sql.found(db, f"SELECT DISTINCT id FROM ({query})")
