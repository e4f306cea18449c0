"""Count the members by time, and put each where its period and its keys say."""

from collections.abc import Sequence

import pyarrow as pa

from freshsplit._engines.embedded import memory, sql, stored
from freshsplit._engines.embedded.members import Members
from freshsplit._model.plan import BRIDGE, GAP, SEEN, UNDATED, Period, Timeline
from freshsplit._model.splits import ASIDE

_TIMED = f"coalesce(reason, '') NOT IN ('{BRIDGE}', '{UNDATED}')"


def timeline(members: Members) -> Timeline:
    joins = " ".join(
        f"""LEFT JOIN (
            SELECT key AS {key}, min(time) AS {key}_time FROM {stored.by_key("timed", pool)}
            GROUP BY key) USING ({key})"""
        for pool in members.pools
        for key in pool
    )
    first = ", ".join(["time", *(f"{key}_time" for key in members.keys)])
    found = members.db.sql(f"""
        WITH timed AS (FROM members WHERE {_TIMED})
        SELECT time, least({first}) AS first, count_if({members.is_of("sample")})::BIGINT
        FROM timed {joins} GROUP BY ALL""").to_arrow_table()
    return Timeline(*(column.to_numpy() for column in found.columns))


def place(members: Members, periods: Sequence[Period]) -> None:
    db, places = members.db, members.settings.places
    lasting = {period.start: period for period in periods}.values()
    columns = {
        "start": pa.array([period.start for period in lasting], pa.float64()),
        "owner": [ASIDE if period.is_gap else places[period.level] for period in lasting],
    }
    db.register("periods", pa.table(columns))
    db.execute(f"""
        UPDATE members SET place = owner, reason = if(owner = '{ASIDE}', '{GAP}', NULL)
        FROM (SELECT row, owner FROM members ASOF JOIN periods ON time >= start WHERE {_TIMED})
            AS owned
        WHERE members.row = owned.row""")
    level = members.level("place")
    members.put_aside(f"{members.is_of('train')} AND {level} > 0", GAP)
    set_aside_seen(members)


def set_aside_seen(members: Members) -> None:
    db, places, level = members.db, members.settings.places, members.level("place")
    if not memory.is_empty(members):
        above = f"FROM members JOIN {memory.ceilings(members, 'true')} USING (row)"
        members.put_aside(f"row IN (SELECT row {above} WHERE ceiling < {level})", SEEN)
    if not members.keys:
        return

    # Rows that have left a split still count there: some model may have learned from them.
    past = "SELECT id, place FROM members WHERE false"
    if members.history.commits:
        past = f"SELECT id, place FROM {stored.moves(members.history)}"
    db.execute(f"""
        CREATE TABLE reached AS
        SELECT {", ".join(members.keys)}, lowest FROM members
        JOIN (SELECT id, min({level}) AS lowest FROM ({past}) GROUP BY id) USING (id)""")
    for height, name in enumerate(places[1:], start=1):
        seen = " OR ".join(
            f"""{key} IN (SELECT key FROM {stored.by_key("reached", pool)} WHERE lowest < {height}
                UNION ALL
                SELECT key FROM {stored.by_key("members", pool)} WHERE {level} < {height})"""
            for pool in members.pools
            for key in pool
        )
        members.put_aside(f"place = {sql.literal(name)} AND ({seen})", SEEN)
