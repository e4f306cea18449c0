"""The steps that place a batch, once its rows have been matched."""

from collections.abc import Mapping
from dataclasses import replace

from freshsplit._model.plan import BRIDGE, UNDATED, Plan
from freshsplit._model.settings import Settings
from freshsplit._model.splits import NEW
from freshsplit._model.warnings import warn
from freshsplit._model.words import counted
from freshsplit._placement import bridges, falls, periods, units
from freshsplit._placement.working_rows import WorkingRows
from freshsplit._rules.time import boundaries, cycles
from freshsplit._sql import sql


def remove_absent(rows: WorkingRows) -> None:
    """The stored samples that the batch lacks."""
    assert rows.new
    is_absent = f"id NOT IN (SELECT id FROM {rows.new.known})"
    rows.remove(f"place <> '{NEW}' AND {rows.is_of('sample')} AND {is_absent}")
    rows.tombstones.end(rows.removed)


def correct(rows: WorkingRows) -> None:
    """Give corrected rows their new keys. Rows that those tie to a lower split fall."""
    new, settings = rows.new, rows.settings
    assert new
    leaks = None if rows.is_first else falls.find_leaks(rows)
    if new.corrected:
        rows.tombstones.end(f"(FROM working_rows SEMI JOIN {new.corrected} USING (id))")
        changes = (f"{key} = new.{key}" for key in ["line", "stratum", "time", *rows.fingerprints])
        rows.retie(f"""
            {", ".join(changes)}, edition = {rows.version}, reason = nullif(reason, '{UNDATED}')
            FROM (FROM {new.rows} SEMI JOIN {new.corrected} USING (id)) AS new
            WHERE working_rows.id = new.id""")
    falls.keep_apart(rows, leaks)
    if settings.near:
        rows.put_aside(f"id IN (SELECT id FROM {new.rows} WHERE is_bridge)", BRIDGE)
    if settings.time:
        rows.put_aside(f"edition = {rows.version} AND time IS NULL", UNDATED)
    meets_old_content = bool(settings.near) and _extend_tombstones_to_sets(rows)
    if (new.corrected or meets_old_content) and settings.ties and not settings.time:
        falling = falls.too_high(rows, "true" if meets_old_content else f"edition = {rows.version}")
        if (found := sql.found(rows.db, f"FROM {falling}")).rows:
            falls.fall(rows, falling)
            warn(
                f"The batch ties {counted(found.rows)} to a lower split, through a group or "
                f"duplicate, such as id {found.example}. Those rows move down."
            )


def join(rows: WorkingRows, settings: Settings, size: int) -> None:
    """Put the `size` new rows where their units are or have been, or else aside."""
    if rows.kinds[rows.version] == "train":
        bridges.keep_from(rows, settings.places[1:])
    elif size and not settings.time:
        if settings.ties > 1:
            bridges.cut_crossed(rows, settings, size)
        falls.apply_tombstones(rows)
        units.join(rows)


def deal(
    rows: WorkingRows,
    settings: Settings,
    size: int,
    owed: Mapping[str, int],
    hold_out: bool = False,
) -> Plan:
    """Place the others, and let old rows trickle down. `settings` have numbers for `auto`."""
    head, plan = None if rows.is_first else rows.index.snapshot.head, Plan()
    if settings.cycle:
        plan = cycles.plan_cycles(periods.timeline(rows), settings)
    elif settings.time:
        plan = boundaries.plan_batch(
            periods.timeline(rows), settings, head.boundaries if head else ()
        )
    elif hold_out or rows.kinds[rows.version] == "train":
        place = settings.splits.names[-1 if hold_out else 0]
        rows.update(f"place = {sql.literal(place)} WHERE place = '{NEW}'")
    elif size:
        from freshsplit._rules.units.plans import plan_batch

        with sql.joins_as_written(rows.db, rows.total):
            found, carry = units.count(rows), head.carry if head else {}
            plan = plan_batch(
                found.units, rows.kinds, as_planned(settings), carry, rows.version, owed
            )
            if plan.placed is not None:
                units.place(rows, found, plan.placed)
    if plan.periods:
        periods.place(rows, plan.periods)
    return plan


def as_planned(settings: Settings) -> Settings:
    """Modellers see rows move, so on a server no move may depend on a class."""
    return replace(settings, no_stratify=True, stratify=()) if settings.served else settings


def _extend_tombstones_to_sets(rows: WorkingRows) -> bool:
    """Content that has been low may come back into a set of near duplicates that is higher.

    That set has then been as low. Returns whether there was any.
    """
    query = f"""
        SELECT min(rows.id) AS id, rows.content, lowest, false AS erased
        FROM working_rows AS rows JOIN {rows.tombstones.reached} AS gone USING (exact)
        WHERE rows.edition = {rows.version} AND rows.content <> gone.content
        GROUP BY rows.content, lowest"""
    return bool(rows.tombstones and rows.tombstones.add(query))
