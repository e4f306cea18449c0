"""Hold a ledger's files to the guarantees, by other means than those that placed the rows."""

from freshsplit._engines.embedded import sql, stored
from freshsplit._engines.embedded.sql import Connection
from freshsplit._engines.facts import Checks, Found
from freshsplit._model.commit import History

_NONE = Found(0, None)


def check(db: Connection, history: History) -> Checks:
    db.execute(f"CREATE TABLE positions AS FROM {stored.positions(history)}")
    sizes = dict(db.execute("SELECT place, count(*) FROM positions GROUP BY ALL").fetchall())
    twice = _found(db, "SELECT id FROM positions GROUP BY id HAVING count(*) > 1")
    leaks, adopted = _leaks(db, history)
    lost = redrawn = early = _NONE
    if history.has_values:
        lost, redrawn, early = _in_values(db, history)
    return Checks(sizes, twice, _risen(db, history), leaks, adopted, lost, redrawn, early)


def _risen(db: Connection, history: History) -> Found:
    settings = history.head.settings
    lower = f"""min({stored.level(settings.splits.names)}) OVER (
        PARTITION BY id ORDER BY version ROWS UNBOUNDED PRECEDING)"""
    risen = f"{stored.level(settings.places)} > {lower}"
    return _found(db, f"SELECT id FROM {stored.moves(history)} QUALIFY {risen}")


def _leaks(db: Connection, history: History) -> tuple[Found, Found]:
    """Rows above a place that their id or a key has reached: new cases, and adopted ones."""
    settings = history.head.settings
    level, selects = stored.level(settings.places), []
    for pool in stored.pools(settings, ["id", *stored.fingerprints(settings)]):
        rows = stored.by_key("positions", pool)
        reached = f"SELECT key, place FROM {rows}"
        if history.ended_files:
            ended = stored.by_key(stored.ended(history), pool)
            reached += f" UNION ALL SELECT key, lowest FROM {ended}"
        adopted = "false"
        if settings.split_column:
            adopted = f"""key IN (
                SELECT key FROM {stored.by_key(stored.moves(history.at(1)), pool)}
                WHERE key IS NOT NULL GROUP BY key HAVING min({level}) < max({level}))"""
        selects.append(f"""
            SELECT id, {adopted} AS adopted FROM {rows}
            JOIN (SELECT key, min({level}) AS lowest FROM ({reached}) GROUP BY key)
            USING (key) WHERE {level} > lowest""")
    db.execute(f"CREATE TABLE above AS {sql.union(selects)}")
    return _found(db, "FROM above WHERE NOT adopted"), _found(db, "FROM above WHERE adopted")


def _in_values(db: Connection, history: History) -> tuple[Found, Found, Found]:
    settings = history.head.settings
    values = sql.union(
        f"SELECT id, edition, draw, time FROM {shelf.table}" for shelf in stored.shelves(history)
    )
    db.execute(f"""
        CREATE TABLE rows AS SELECT id, draw, time, {stored.level(settings.places)} AS level,
            place IS NULL OR draw IS NULL OR count(*) OVER (PARTITION BY id) > 1 AS is_odd
        FROM positions FULL JOIN ({values}) USING (id, edition)""")
    early = """
        FROM rows WHERE level IS NOT NULL QUALIFY time <= max(time) OVER (
            ORDER BY level RANGE BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)"""
    return (
        _found(db, "FROM rows WHERE is_odd"),
        _found(db, f"FROM rows WHERE draw <> draw('{settings.seed}', id)"),
        _found(db, early) if settings.time and not settings.cycle else _NONE,
    )


def _found(db: Connection, query: str) -> Found:
    return sql.found(db, f"SELECT DISTINCT id FROM ({query})")
