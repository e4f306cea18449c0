"""Find which members are tied into units, and which new ones would tie two places together.

It keeps the table `ties`: the `row` and `unit` of each member that is not alone or aside.
"""

from collections.abc import Sequence

import numpy as np

from freshsplit._engines.embedded import sql
from freshsplit._engines.embedded.members import Members
from freshsplit._engines.embedded.sql import Connection
from freshsplit._engines.embedded.stored import by_key
from freshsplit._model.plan import BRIDGE, JOINED, Flags, Links
from freshsplit._model.splits import ASIDE, NEW

_LIVE = f"(FROM members WHERE place <> '{ASIDE}')"


def tie(db: Connection, pools: Sequence[Sequence[str]], rows: str = _LIVE) -> None:
    """A unit is named by its first row."""
    heads = [
        f"""SELECT row, head FROM {keyed} JOIN (
            SELECT key, min(row) AS head FROM {keyed} GROUP BY key HAVING min(row) < max(row))
            USING (key)"""
        for keyed in (by_key(rows, pool) for pool in pools)
    ] or ["SELECT 0::BIGINT AS row, 0::BIGINT AS head WHERE false"]
    db.execute(f"""
        CREATE OR REPLACE TABLE heads AS {sql.union(heads)};
        CREATE OR REPLACE TABLE ties AS SELECT row, min(head) AS unit FROM heads GROUP BY row""")
    edges = "SELECT DISTINCT unit, head FROM ties JOIN heads USING (row) WHERE unit <> head"
    ends = sql.numbers(db, edges)
    if ends.size:
        from freshsplit._rules.graphs import connected

        nodes, index = np.unique(ends.ravel(), return_inverse=True)
        component = connected(index.reshape(2, -1), len(nodes))
        roots = nodes[np.unique(component, return_index=True)[1]][component]
        sql.register(db, "roots", node=nodes, root=roots)
        db.execute("UPDATE ties SET unit = root FROM roots WHERE unit = node")


def links(members: Members, contested_only: bool) -> Links:
    """The keys of the new rows, or only of those in a unit that is now in several places."""
    contested = f"""row IN (
        SELECT row FROM ties SEMI JOIN (
            SELECT unit FROM ties JOIN members USING (row) WHERE place <> '{NEW}'
            GROUP BY unit HAVING min(place) <> max(place)) USING (unit))"""
    # A value is numbered by its rows' draws, since its fingerprint depends on the salt.
    values = sql.union(
        f"""SELECT {number} AS col, key, min(draw) FILTER (place = '{NEW}') AS draw,
            arg_min(list_position([{", ".join(pool)}], key), draw) FILTER (place = '{NEW}') AS side,
            coalesce(min({members.level("place")}) FILTER (place <> '{NEW}'), -1) AS level
        FROM {by_key(_LIVE, pool)} SEMI JOIN {by_key("chosen", pool)} USING (key)
        GROUP BY key HAVING count(*) > 1"""
        for number, pool in enumerate(members.pools)
    )
    col = {key: number for number, pool in enumerate(members.pools) for key in pool}
    joins = " ".join(
        f"LEFT JOIN (FROM shared WHERE col = {col[key]}) AS s{number} ON s{number}.key = {key}"
        for number, key in enumerate(members.keys)
    )
    columns = [f"v{number}" for number in range(len(members.keys))]
    numbered = [f"coalesce(s{name[1:]}.value, -1) AS {name}" for name in columns]
    members.db.execute(f"""
        CREATE TABLE chosen AS FROM members WHERE place = '{NEW}' AND
            {contested if contested_only else "true"};
        CREATE TABLE shared AS
        SELECT *, row_number() OVER (ORDER BY col, draw, side) - 1 AS value FROM ({values});
        CREATE TABLE linked AS
        SELECT *, dense_rank() OVER (ORDER BY {", ".join(columns)}) - 1 AS line
        FROM (SELECT row, {", ".join(numbered)} FROM chosen {joins})""")
    lines = f"SELECT line, {', '.join(columns)}, count(*) FROM linked GROUP BY ALL ORDER BY line"
    found = sql.numbers(members.db, lines)
    (levels,) = sql.numbers(members.db, "SELECT level FROM shared ORDER BY value")
    return Links(found[1:-1].T, found[-1], levels)


def cut(members: Members, kept: Flags) -> None:
    """Put the rows of the other links aside."""
    sql.register(members.db, "crossing", link=np.flatnonzero(~kept))
    members.put_aside("row IN (SELECT row FROM linked SEMI JOIN crossing ON line = link)", BRIDGE)


def keep_from(members: Members, places: Sequence[str]) -> None:
    """Put aside the new rows that share a key with a row in any of these places."""
    there = f"list_contains({sql.literals(places)}, place)"
    for pool in members.pools:
        held = f"SELECT key FROM {by_key('members', pool)} WHERE {there}"
        tied = " OR ".join(f"{key} IN ({held})" for key in pool)
        members.put_aside(f"place = '{NEW}' AND ({tied})", BRIDGE)


def join(members: Members) -> None:
    """Put each new row where its unit already is."""
    members.db.execute(f"""
        UPDATE members SET place = home, reason = '{JOINED}'
        FROM ties JOIN (
            SELECT unit, min(place) AS home FROM ties JOIN members USING (row)
            WHERE place <> '{NEW}' GROUP BY unit) USING (unit)
        WHERE members.row = ties.row AND place = '{NEW}'""")
