"""Keep rows from lying above the rest of their unit, or above where they have been."""

from freshsplit._engines.embedded import memory, sql, stored, ties
from freshsplit._engines.embedded.members import Members
from freshsplit._engines.facts import Found
from freshsplit._model.plan import BRIDGE, FELL, RETURNED
from freshsplit._model.splits import ASIDE, NEW

_PLACED = f"place NOT IN ('{NEW}', '{ASIDE}')"


def too_high(members: Members, remembered: str) -> Found:
    """Find the placed rows that have to fall; those that meet `remembered` heed the memory too.

    It leaves them in the table `falling`.
    """
    db, level = members.db, members.level("place")
    ties.tie(db, members.pools, f"(FROM members WHERE {_PLACED})")
    db.execute(f"""
        CREATE OR REPLACE TABLE falling AS
        SELECT row, id, level, min(least(level, ceiling)) OVER (
            PARTITION BY coalesce(unit, row)) AS lowest
        FROM (SELECT row, id, {level} AS level FROM members WHERE {_PLACED})
        LEFT JOIN ties USING (row) LEFT JOIN {memory.ceilings(members, remembered)} USING (row)
        QUALIFY lowest < level""")
    return sql.found(db, "FROM falling")


def fall(members: Members) -> None:
    members.db.execute(f"""
        UPDATE members SET place = {members.place_at("lowest")}, reason = '{FELL}', looks = 0
        FROM falling WHERE members.row = falling.row""")


def note_leaks(members: Members) -> None:
    """An adopted split may have a key in several places. List all but the lowest, as `leaks`."""
    found = sql.union(
        f"""SELECT unnest({sql.literals(pool)}) AS name, key, place
        FROM (SELECT DISTINCT key, place FROM {stored.by_key("members", pool)} WHERE {_PLACED})
        QUALIFY {members.level("place")} > min({members.level("place")}) OVER (PARTITION BY key)"""
        for pool in members.pools
    )
    members.db.execute(f"CREATE OR REPLACE TABLE leaks AS {found}")


def part_leaks(members: Members) -> None:
    """Give the higher rows of such a key another, so that every unit has one place."""
    for key in members.keys:
        members.db.execute(f"""
            UPDATE members SET {key} = xor({key}, {members.level("members.place")}) FROM leaks
            WHERE name = '{key}' AND key = {key} AND leaks.place = members.place""")


def recall(members: Members) -> bool:
    """Put new rows back where their ids or keys have been. Returns whether any were known.

    One whose unit is now higher than that would tie two splits together.
    """
    db, is_new = members.db, f"place = '{NEW}'"
    db.execute(f"CREATE TABLE recalled AS FROM {memory.ceilings(members, is_new)}")
    if not sql.one_row(db, "SELECT count(*) FROM recalled")[0]:
        return False
    rows = f"""(
        SELECT row, place, ceiling, min(ceiling) OVER unit AS lowest,
            min({members.level("place")}) FILTER (NOT {is_new}) OVER unit AS home
        FROM members LEFT JOIN ties USING (row) LEFT JOIN recalled USING (row)
        WINDOW unit AS (PARTITION BY coalesce(unit, row)))"""
    ties.tie(db, members.pools)
    if members.put_aside(f"row IN (SELECT row FROM {rows} WHERE ceiling < home)", BRIDGE):
        ties.tie(db, members.pools)
    db.execute(f"""
        UPDATE members SET place = {members.place_at("lowest")}, reason = '{RETURNED}'
        FROM {rows} AS found
        WHERE members.row = found.row AND found.{is_new} AND home IS NULL AND lowest IS NOT NULL""")
    return True
