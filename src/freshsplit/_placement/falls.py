"""Keep rows from lying above the rest of their unit, or above where they have been."""

from freshsplit._keys.components import components
from freshsplit._keys.table import by_key
from freshsplit._model.plan import BRIDGE, FELL, RETURNED
from freshsplit._model.splits import ASIDE, NEW
from freshsplit._placement.working_rows import WorkingRows
from freshsplit._sql import sql
from freshsplit._sql.sql import TempTable

_PLACED = f"place NOT IN ('{NEW}', '{ASIDE}')"


def too_high(rows: WorkingRows, remembered: str = "true") -> TempTable:
    """The placed rows that have to fall. Those that meet `remembered` heed the tombstones too."""
    units = components(rows.db, rows.pools, f"(FROM working_rows WHERE {_PLACED})")
    query = f"""
        SELECT row, id, level, min(least(level, ceiling)) OVER (
            PARTITION BY coalesce(unit, row)) AS lowest
        FROM (SELECT row, id, {rows.level()} AS level FROM working_rows WHERE {_PLACED})
        LEFT JOIN {units} USING (row) LEFT JOIN {rows.tombstones.ceilings(remembered)} USING (row)
        QUALIFY lowest < level"""
    return sql.keep(rows.db, "falling", query)


def fall(rows: WorkingRows, falling: str) -> None:
    rows.update(f"""
        place = {rows.place_at("lowest")}, reason = '{FELL}', looks = 0
        FROM {falling} WHERE working_rows.row = {falling}.row""")


def find_leaks(rows: WorkingRows) -> TempTable | None:
    """An adopted split may have a key in several places. List all but the lowest."""
    if not (rows.settings.split_column and rows.keys) or rows.settings.time:
        return None
    found = sql.union(
        f"""SELECT unnest({sql.literals(pool)}) AS name, key, place
        FROM (SELECT DISTINCT key, place FROM {by_key("working_rows", pool)} WHERE {_PLACED})
        QUALIFY {rows.level()} > min({rows.level()}) OVER (PARTITION BY key)"""
        for pool in rows.pools
    )
    return sql.keep(rows.db, "leaks", found)


def keep_apart(rows: WorkingRows, leaks: TempTable | None) -> None:
    """Give the higher rows of such a key another, so that every unit has one place."""
    for key in rows.keys if leaks and leaks.rows else ():
        rows.retie(f"""
            {key} = xor({key}, {rows.level("working_rows.place")}) FROM {leaks} AS leaks
            WHERE name = '{key}' AND key = {key} AND leaks.place = working_rows.place""")


def apply_tombstones(rows: WorkingRows) -> None:
    """Put new rows back where their ids or keys have been.

    One whose unit is now higher than that would tie two splits together.
    """
    if not rows.tombstones:
        return
    is_new = f"place = '{NEW}'"
    known = sql.keep(rows.db, "returning", f"FROM {rows.tombstones.ceilings(is_new)}")

    def found() -> str:
        return f"""(
            SELECT row, place, ceiling, min(ceiling) OVER unit AS lowest,
                min({rows.level()}) FILTER (NOT {is_new}) OVER unit AS home
            FROM working_rows LEFT JOIN {rows.units()} USING (row) LEFT JOIN {known} USING (row)
            WINDOW unit AS (PARTITION BY coalesce(unit, row)))"""

    if known.rows:
        rows.put_aside(f"row IN (SELECT row FROM {found()} WHERE ceiling < home)", BRIDGE)
        rows.update(f"""
            place = {rows.place_at("lowest")}, reason = '{RETURNED}' FROM {found()} AS found
            WHERE working_rows.row = found.row AND found.{is_new}
                AND home IS NULL AND lowest IS NOT NULL""")
