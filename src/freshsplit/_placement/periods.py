"""Count the rows by time, and put each where its period and its keys say."""

from collections.abc import Sequence

import numpy as np

from freshsplit._keys.table import by_key, is_waiting
from freshsplit._model.plan import BRIDGE, GAP, SEEN, UNDATED, UNPLANNED, Period, Timeline
from freshsplit._model.splits import ASIDE
from freshsplit._placement.working_rows import WorkingRows
from freshsplit._sql import sql

_TIMED = f"coalesce(reason, '') NOT IN ('{BRIDGE}', '{UNDATED}') AND NOT {is_waiting()}"


def timeline(rows: WorkingRows) -> Timeline:
    joins = " ".join(
        f"""LEFT JOIN (
            SELECT key AS {key}, min(time) AS {key}_time FROM {by_key("timed", pool)}
            GROUP BY key) USING ({key})"""
        for pool in rows.pools
        for key in pool
    )
    first = ", ".join(["time", *(f"{key}_time" for key in rows.keys)])
    found = rows.db.sql(f"""
        WITH timed AS (FROM working_rows WHERE {_TIMED})
        SELECT time, least({first}) AS first,
            count_if({rows.is_of("sample")} AND batch <> {UNPLANNED})::BIGINT
        FROM timed {joins} GROUP BY ALL
        {f"UNION ALL SELECT time, time, rows FROM {rows.settled}" if rows.settled else ""}""")
    return Timeline(*map(np.asarray, found.fetchnumpy().values()))


def place(rows: WorkingRows, periods: Sequence[Period]) -> None:
    lasting = {period.start: period for period in periods}.values()
    owners = sql.arrays(
        rows.db,
        start=np.array([period.start for period in lasting], dtype=float),
        owner=[-1 if period.is_gap else period.level for period in lasting],
    )
    # A row for training alone waits aside until its period has come down.
    is_aside = f"owner < 0 OR (owner > 0 AND {rows.is_of('train')})"
    rows.retie(f"""
        place = target, reason = why FROM (
            SELECT row, if({is_aside}, '{ASIDE}', {rows.place_at("owner")}) AS target,
                if({is_aside}, '{GAP}', NULL) AS why
            FROM working_rows ASOF JOIN {owners} ON time >= start
            WHERE {_TIMED} AND (place <> target OR reason IS DISTINCT FROM why)) AS owned
        WHERE working_rows.row = owned.row""")
    set_aside_seen(rows)


def set_aside_seen(rows: WorkingRows) -> None:
    """In a split by time, rows do not fall, but wait for their period."""
    level = rows.level()
    if rows.tombstones:
        above = f"FROM working_rows JOIN {rows.tombstones.ceilings('true')} USING (row)"
        rows.put_aside(f"row IN (SELECT row {above} WHERE ceiling < {level})", SEEN)
    if not rows.keys:
        return
    # Rows that have left a split still count there: some model may have learned from them.
    past = "(FROM working_rows WHERE false)" if rows.is_first else rows.index.moves
    query = f"""
        SELECT {", ".join(rows.keys)}, lowest FROM working_rows
        JOIN (SELECT id, min({level}) AS lowest FROM {past} GROUP BY id) USING (id)"""
    reached = sql.keep(rows.db, "reached", query)
    for height, name in enumerate(rows.settings.places[1:], start=1):
        seen = " OR ".join(
            f"""{key} IN (SELECT key FROM {by_key(reached, pool)} WHERE lowest < {height}
                UNION ALL
                SELECT key FROM {by_key("working_rows", pool)} WHERE {level} < {height})"""
            for pool in rows.pools
            for key in pool
        )
        rows.put_aside(f"place = {sql.literal(name)} AND ({seen})", SEEN)
