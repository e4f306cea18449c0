"""Count the members by time, and put each where its period and its keys say."""

from collections.abc import Sequence

from freshsplit._engines.spark import ties
from freshsplit._engines.spark.cluster import kept
from freshsplit._engines.spark.members import Members
from freshsplit._engines.spark.stored import IS_ASIDE
from freshsplit._model.plan import BRIDGE, GAP, SEEN, UNDATED, Period, Timeline

_TIMED = f"(SELECT * FROM $members WHERE coalesce(reason, '') NOT IN ('{BRIDGE}', '{UNDATED}'))"


def timeline(members: Members) -> Timeline:
    joins = " ".join(
        f"LEFT JOIN (SELECT {key}, min(time) AS {key}_time FROM {_TIMED} GROUP BY 1) USING ({key})"
        for key in members.keys
    )
    first = ", ".join(["time", "time", *(f"{key}_time" for key in members.keys)])
    query = f"""
        SELECT time, least({first}) AS first, count_if({members.is_of("sample")})
        FROM {_TIMED} {joins} GROUP BY 1, 2"""
    return Timeline(*(column.to_numpy() for column in members.sql(query).toArrow().columns))


def place(members: Members, periods: Sequence[Period]) -> None:
    lasting = {period.start: period for period in periods}.values()
    owners = ", ".join(
        f"('{float(period.start)!r}'::DOUBLE, {IS_ASIDE if period.is_gap else period.level})"
        for period in lasting
    )
    owned = members.cluster.through(
        members.sql(f"SELECT n, time FROM {_TIMED}"),
        f"""SELECT n, owner FROM rows
        ASOF JOIN (VALUES {owners}) AS periods(start, owner) ON time >= start""",
    )
    query = f"""
        SELECT n, if({members.is_of("train")} AND owner > 0, {IS_ASIDE}, owner) AS target
        FROM $owned JOIN $members USING (n)"""
    members.move(query, f"if(target = {IS_ASIDE}, '{GAP}', NULL)", owned=owned)
    _set_aside_seen(members)


def _set_aside_seen(members: Members) -> None:
    stored = members.stored
    if stored.history.commits and stored.ended is not None:
        above = "$members JOIN $ceilings USING (n) WHERE ceiling < level"
        members.put_aside(above, SEEN, ceilings=ties.ceilings(members, stored.ended, "true"))
    if not members.keys:
        return

    # Rows that have left a split still count there: some model may have learned from them.
    keys, reached = ", ".join(members.keys), members.rows.select(*members.keys, "level").limit(0)
    if stored.history.commits:
        query = f"""
            SELECT {keys}, past.level FROM $members JOIN (
                SELECT id, min(level) AS level FROM $moves WHERE level >= 0 GROUP BY id) AS past
            USING (id)"""
        reached = kept(members.sql(query, moves=stored.moves))
    lower = f"(SELECT * FROM $reached UNION ALL SELECT {keys}, level FROM $members)"
    for height in range(1, members.levels.new):
        seen = " UNION ALL ".join(
            f"""SELECT n FROM $members SEMI JOIN (
                SELECT {key} FROM {lower} WHERE level BETWEEN 0 AND {height - 1}) USING ({key})
            WHERE level = {height}"""
            for key in members.keys
        )
        members.put_aside(f"({seen})", SEEN, reached=reached)
