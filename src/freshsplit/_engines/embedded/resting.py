"""Tell the rows that a change has to work on one by one from those that it need only count.

A row rests if its first key alone says which unit it is in, and no row comes to join that unit.
The rows of a first batch can rest too, since they have no unit to join.
"""

from collections.abc import Sequence
from typing import NamedTuple

from freshsplit._engines.embedded import sql
from freshsplit._engines.embedded.repeats import find_repeats
from freshsplit._engines.embedded.sql import Connection
from freshsplit._model.commit import History


class Share(NamedTuple):
    """Some rows of `pool`."""

    rows: str
    is_awake: str
    unit: str = "NULL::BIGINT"
    """Of those that rest, unless they are alone."""


def part(db: Connection, history: History, keys: Sequence[str], has_arrivals: bool) -> list[Share]:
    may_join = bool(history.commits) and has_arrivals
    is_joining = f"edition > {history.version}" if may_join else "false"
    if not keys:
        return [Share("pool", is_joining)]
    first, *others = keys
    if "content" in keys and history.commits:
        rows = sum(history.head.sizes.values()) + (sql.count(db, "arrivals") if may_join else 0)
        find_repeats(db, "repeated_content", "SELECT content FROM pool", rows)
    tied, lone = f"(FROM pool WHERE {first} IS NOT NULL)", f"(FROM pool WHERE {first} IS NULL)"
    if "content" in keys:
        db.execute("CREATE TABLE copies AS FROM pool SEMI JOIN repeated_content ON content = key")
    if first == "content":
        tied, lone = "copies", "(FROM pool ANTI JOIN repeated_content ON content = key)"
    crossing = [_among(key, f"crossing_{key}") for key in others if _crosses(db, key, first)]
    stirred = [f"SELECT {first} FROM arrivals"] * may_join
    stirred += [f"SELECT {first} FROM pool WHERE {' OR '.join(crossing)}"] * bool(crossing)
    if stirred:
        db.execute(f"""
            CREATE TABLE stirred AS
            SELECT DISTINCT {first} FROM ({sql.union(stirred)}) WHERE {first} IS NOT NULL""")
    return [
        Share(tied, _among(first, "stirred") if stirred else "false", first),
        Share(lone, " OR ".join([is_joining, *crossing])),
    ]


def _crosses(db: Connection, key: str, first: str) -> bool:
    """List the values of a further key that tie rows which the first key does not."""
    rows = "copies" if key == "content" else f"pool WHERE {key} IS NOT NULL"
    db.execute(f"""
        CREATE TABLE crossing_{key} AS SELECT {key} FROM {rows} GROUP BY {key}
        HAVING count(*) > 1 AND (count({first}) < count(*) OR min({first}) < max({first}))""")
    return sql.has_rows(db, f"crossing_{key}")


def _among(key: str, table: str) -> str:
    return f"coalesce({key} IN (FROM {table}), false)"
