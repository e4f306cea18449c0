"""The steps that place a batch, once its rows have been matched."""

import math
from collections.abc import Mapping
from dataclasses import replace

from freshsplit._keys.table import is_waiting
from freshsplit._model.plan import BRIDGE, GAP, UNDATED, Plan
from freshsplit._model.settings import Settings
from freshsplit._model.splits import NEW, RESERVE
from freshsplit._model.warnings import warn
from freshsplit._model.words import counted
from freshsplit._placement import bridges, falls, periods, units, waiting
from freshsplit._placement.working_rows import WorkingRows
from freshsplit._rules.sizes import NoRoomError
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
        is_bridge = f"id IN (SELECT id FROM {new.rows} WHERE is_bridge)"
        rows.put_aside(f"{is_bridge} AND NOT {is_waiting()}", BRIDGE)
    if settings.time:
        rows.put_aside(f"edition = {rows.version} AND time IS NULL AND NOT {is_waiting()}", UNDATED)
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
    waiting.place_chosen(rows)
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
    if not settings.time and (hold_out or rows.kinds[rows.version] == "train"):
        return _put(rows, settings.splits.names[-1 if hold_out else 0])
    if waiting.hold_out(rows) and not sql.has_rows(rows.db, f"working_rows WHERE place = '{NEW}'"):
        return Plan()
    try:
        if settings.time:
            return _by_time(rows, settings)
        return _by_count(rows, settings, owed) if size else Plan()
    except NoRoomError:
        if not (rows.is_unfilled and waiting.any_unlabelled(rows)):
            raise
        # The labels that are still to come may fill the splits.
        rows.load_all()
        if settings.time:
            rows.put_aside(f"place = '{NEW}' AND {rows.is_of('train')}", GAP)
        return _put(rows, RESERVE)


def _put(rows: WorkingRows, place: str) -> Plan:
    rows.update(f"place = {sql.literal(place)} WHERE place = '{NEW}'")
    return Plan()


def _by_time(rows: WorkingRows, settings: Settings) -> Plan:
    timeline = periods.timeline(rows)
    if not len(timeline.time) and waiting.any_unlabelled(rows):
        return Plan()
    if settings.cycle:
        plan = cycles.plan_cycles(timeline, settings)
    else:
        old = () if rows.is_first else rows.index.snapshot.head.boundaries
        until = waiting.labelled_until(rows, old[-2] if old else -math.inf)
        plan = boundaries.plan_batch(timeline, settings, old, until)
    periods.place(rows, plan.periods)
    return plan


def _by_count(rows: WorkingRows, settings: Settings, owed: Mapping[str, int]) -> Plan:
    from freshsplit._rules.units.plans import Growth, plan_batch

    head = None if rows.is_first else rows.index.snapshot.head
    growth = Growth(
        rows.is_unfilled,
        waiting.any_unlabelled(rows),
        waiting.count_chosen(rows),
        head.least if head else {},
    )
    with sql.joins_as_written(rows.db, rows.total):
        found, carry = units.count(rows), head.carry if head else {}
        kinds, settings = units.planned_kinds(rows), as_planned(settings)
        if waiting.is_too_thin_to_balance(rows, found.units):
            found, settings = units.count(rows, is_blind=True), _unbalanced(settings)
        plan = plan_batch(found.units, kinds, settings, carry, rows.version, owed, growth)
        if plan.placed is not None:
            units.place(rows, found, plan.placed)
    return plan


def as_planned(settings: Settings) -> Settings:
    """Modellers see rows move, so on a server no move may depend on a class."""
    return _unbalanced(settings) if settings.served else settings


def _unbalanced(settings: Settings) -> Settings:
    return replace(settings, no_stratify=True, stratify=())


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
