"""Find which members are tied into units, and which new ones would tie two places together."""

from collections.abc import Sequence

import numpy as np
from pyspark.sql import DataFrame

from freshsplit._engines.spark.cluster import kept, numbers
from freshsplit._engines.spark.members import Members
from freshsplit._engines.spark.stored import IS_ASIDE
from freshsplit._model.plan import BRIDGE, JOINED, RETURNED, Flags, Links

_LIVE = f"(SELECT * FROM $members WHERE level <> {IS_ASIDE})"


def tie(members: Members) -> DataFrame:
    """The `n` and `unit` of each member that is not alone or aside."""
    heads = [
        f"""SELECT n, head FROM {_LIVE} JOIN (
            SELECT {key}, min(n) AS head FROM {_LIVE} GROUP BY {key} HAVING count(*) > 1)
            USING ({key})"""
        for key in members.keys
    ] or ["SELECT 0L AS n, 0L AS head LIMIT 0"]
    if len(heads) == 1:
        return kept(members.sql(heads[0]).toDF("n", "unit"))
    found = kept(members.sql(" UNION ALL ".join(heads)))
    ties = members.sql("SELECT n, min(head) AS unit FROM $heads GROUP BY n", heads=found)
    query = "SELECT DISTINCT unit, head FROM $ties JOIN $heads USING (n) WHERE unit <> head"
    roots = _roots(members, kept(members.sql(query, ties=ties, heads=found)))
    query = "SELECT n, coalesce(root, unit) AS unit FROM $ties LEFT JOIN $roots ON unit = node"
    return kept(members.sql(query, ties=ties, roots=roots))


def _roots(members: Members, edges: DataFrame) -> DataFrame:
    """The `root` of each `node` that is not the least of its connected set.

    Each round joins every node, and its neighbours, to the least of them all: the two star steps
    of Kiveris and others (2014). The rounds grow with the logarithm of the longest chain.
    """
    step = """
        WITH both_ways AS (
            SELECT node, root FROM $edges UNION ALL SELECT root, node FROM $edges
        ), large AS (
            SELECT DISTINCT root AS node, least AS root FROM (
                SELECT *, least(node, min(root) OVER (PARTITION BY node)) AS least FROM both_ways)
            WHERE root > node
        ), small AS (SELECT *, min(root) OVER (PARTITION BY node) AS least FROM large)
        SELECT node, least AS root FROM small
        UNION SELECT root, least FROM small WHERE root <> least"""
    unfinished = """
        SELECT node FROM $edges GROUP BY node HAVING count(*) > 1
        UNION ALL SELECT node FROM $edges WHERE node IN (SELECT root FROM $edges)"""
    edges = edges.selectExpr("head AS node", "unit AS root")
    while not members.sql(unfinished, edges=edges).isEmpty():
        edges = kept(members.sql(step, edges=edges))
    return edges


def links(members: Members, ties: DataFrame, contested_only: bool) -> tuple[Links, DataFrame]:
    """Also the `n` of each link's rows, by its `line`."""
    is_new, keys = members.is_new, members.keys
    contested = f"""SEMI JOIN (
        SELECT n FROM $ties SEMI JOIN (
            SELECT unit FROM $ties JOIN $members USING (n) WHERE NOT {is_new}
            GROUP BY unit HAVING min(level) <> max(level)) USING (unit)) USING (n)"""
    query = f"SELECT * FROM $members {contested * contested_only} WHERE {is_new}"
    chosen = kept(members.sql(query, ties=ties))
    if chosen.isEmpty():
        nothing = np.zeros(0, dtype=np.int64)
        return Links(nothing.reshape(0, len(keys)), nothing, nothing), chosen.select("n", "line")
    values = " UNION ALL ".join(
        f"""SELECT {number} AS col, {key} AS key, min(draw) FILTER (WHERE {is_new}) AS draw,
            coalesce(min(level) FILTER (WHERE NOT {is_new}), -1) AS level
        FROM {_LIVE} SEMI JOIN $chosen USING ({key}) GROUP BY {key} HAVING count(*) > 1"""
        for number, key in enumerate(keys)
    )
    query = f"SELECT *, row_number() OVER (ORDER BY col, draw) - 1 AS value FROM ({values})"
    shared = kept(members.sql(query, chosen=chosen))
    joins = " ".join(
        f"""LEFT JOIN (SELECT key AS {key}, value AS v{at} FROM $shared WHERE col = {at})
        USING ({key})"""
        for at, key in enumerate(keys)
    )
    columns = [f"v{at}" for at in range(len(keys))]
    numbered = ", ".join(f"coalesce({name}, -1) AS {name}" for name in columns)
    query = f"SELECT n, {numbered} FROM $chosen {joins}"
    rows = kept(members.sql(query, chosen=chosen, shared=shared))
    query = f"""
        SELECT row_number() OVER (ORDER BY {", ".join(columns)}) - 1 AS line, *
        FROM (SELECT {", ".join(columns)}, count(*) FROM $rows GROUP BY ALL)"""
    lines = kept(members.sql(query, rows=rows))
    found, (levels,) = (
        numbers(lines.orderBy("line")),
        numbers(shared.orderBy("value").select("level")),
    )
    return Links(found[1:-1].T, found[-1], levels), rows.join(lines, columns).select("n", "line")


def cut(members: Members, linked: DataFrame, is_kept: Flags) -> None:
    crossing = members.cluster.table(line=np.flatnonzero(~is_kept))
    members.put_aside(
        "$linked SEMI JOIN $crossing USING (line)", BRIDGE, linked=linked, crossing=crossing
    )


def keep_from(members: Members, places: Sequence[str]) -> None:
    there = members.levels.among(places)
    for key in members.keys:
        tied = f"SEMI JOIN (SELECT {key} FROM $members WHERE {there}) USING ({key})"
        members.put_aside(f"$members {tied} WHERE {members.is_new}", BRIDGE)


def join(members: Members, ties: DataFrame) -> None:
    """Put each new row where its unit already is."""
    query = f"""
        SELECT n, target FROM $members JOIN $ties USING (n) JOIN (
            SELECT unit, min(level) AS target FROM $ties JOIN $members USING (n)
            WHERE NOT {members.is_new} GROUP BY unit) USING (unit)
        WHERE {members.is_new}"""
    members.move(query, f"'{JOINED}'", ties=ties)


def ceilings(members: Members, ended: DataFrame, condition: str) -> DataFrame:
    """The `n` and the highest level allowed, where a member's id or a key is remembered."""
    matches = " UNION ALL ".join(
        f"SELECT n, lowest FROM $members JOIN $memory USING ({key}) WHERE {condition}"
        for key in ["id", *members.keys]
    )
    query = f"SELECT n, min(lowest) AS ceiling FROM ({matches}) GROUP BY n"
    return members.sql(query, memory=ended.where("lowest IS NOT NULL"))


def recall(members: Members, ended: DataFrame) -> None:
    """Put new rows back where they have been. One whose unit is now higher is a bridge."""
    recalled, is_new = kept(ceilings(members, ended, members.is_new)), members.is_new
    if recalled.isEmpty():
        return
    rows = f"""(
        SELECT n, level, ceiling, min(ceiling) OVER whole AS lowest,
            min(if({is_new}, NULL, level)) OVER whole AS home
        FROM $members LEFT JOIN $ties USING (n) LEFT JOIN $recalled USING (n)
        WINDOW whole AS (PARTITION BY coalesce(unit, n)))"""
    ties = tie(members)
    if members.put_aside(f"{rows} WHERE ceiling < home", BRIDGE, ties=ties, recalled=recalled):
        ties = tie(members)
    query = f"""
        SELECT n, lowest AS target FROM {rows}
        WHERE {is_new} AND home IS NULL AND lowest IS NOT NULL"""
    members.move(query, f"'{RETURNED}'", ties=ties, recalled=recalled)
