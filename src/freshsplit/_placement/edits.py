"""The changes that bring no rows: a refresh, repairs, and making a ledger safe to serve."""

from collections.abc import Callable, Sequence

import pyarrow as pa

from freshsplit._keys.index import Index
from freshsplit._model.plan import ADOPTED, Ints, LookDebt, PlacedUnits, Plan
from freshsplit._model.settings import Settings
from freshsplit._model.splits import ASIDE
from freshsplit._placement import falls, periods, units
from freshsplit._placement.batch import as_planned
from freshsplit._placement.placement import Placement
from freshsplit._placement.working_rows import WorkingRows
from freshsplit._rules.time import boundaries
from freshsplit._sql import sql
from freshsplit._store.snapshot import Snapshot


def refresh(index: Index, debt: LookDebt, size: int) -> Placement:
    """Let about so many rows in from the reserve."""
    snapshot, settings = index.snapshot, index.settings
    rows = WorkingRows(index, settings, snapshot.kinds, debt)
    if settings.time:
        plan = boundaries.plan_refresh(
            periods.timeline(rows), settings, snapshot.head.boundaries, size
        )
        periods.place(rows, plan.periods)
        return Placement(rows, plan)
    from freshsplit._rules.units.plans import plan_refresh

    falls.keep_apart(rows, falls.find_leaks(rows))
    with sql.joins_as_written(index.db, rows.total):
        found = units.count(rows)
        kinds = units.planned_kinds(rows)
        plan = plan_refresh(found.units, kinds, as_planned(settings), rows.version, size)
        assert plan.placed is not None
        units.place(rows, found, plan.placed)
    return Placement(rows, plan)


def repair(index: Index, forks: Sequence[Snapshot]) -> Placement:
    """Move each row down as far as it, or its unit, has come here or in a fork."""
    rows = WorkingRows(index, index.settings, index.snapshot.kinds, None)
    if forks:  # a published split's known leaks are not the fork's doing
        falls.keep_apart(rows, falls.find_leaks(rows))
    for fork in forks:
        rows.tombstones.learn(fork)
    _heed_tombstones(rows)
    return Placement(rows, Plan())


def lower(index: Index, settings: Settings, rule: Callable[[PlacedUnits], Ints]) -> Placement:
    """Move units down to the levels that a rule gives them one by one."""
    rows = WorkingRows(index, settings, index.snapshot.kinds, LookDebt(), loads_all=True)
    falls.keep_apart(rows, falls.find_leaks(rows))
    first = Index(index.db, index.snapshot.at(1)).moves
    query = f"""
        SELECT coalesce(unit, row) AS name, min(batch), min({rows.level()}), min(since),
            coalesce(min(origin), -1), count(*), min(draw),
            if(min(stratum) = max(stratum), min(mark), sum(mark))::BIGINT
        FROM (SELECT *, hash(stratum) >> 32 AS mark FROM working_rows)
        LEFT JOIN {rows.units()} USING (row)
        LEFT JOIN (SELECT id, {rows.level()} AS origin FROM {first} WHERE reason = '{ADOPTED}')
            USING (id)
        WHERE place <> '{ASIDE}' GROUP BY name"""
    placed = PlacedUnits(*sql.numbers(index.db, query))
    is_lower = (levels := rule(placed)) < placed.level
    lowered = sql.arrays(index.db, head=placed.name[is_lower], level=levels[is_lower])
    rows.update(f"""
        place = {rows.place_at("level")}, reason = NULL FROM (
            SELECT row, level FROM working_rows LEFT JOIN {rows.units()} USING (row)
            JOIN {lowered} ON head = coalesce(unit, row)) AS falling
        WHERE working_rows.row = falling.row""")
    return Placement(rows, Plan())


def let_fall(index: Index, ids: Sequence[str]) -> Placement:
    """Remember that these rows have been trained on, and move them down with their units."""
    rows = WorkingRows(index, index.settings, index.snapshot.kinds, None)
    falls.keep_apart(rows, falls.find_leaks(rows))
    lowest, keys = sql.literal(index.settings.places[0]), ", ".join(["id", *rows.fingerprints])
    named = sql.view(index.db, pa.table({"id": pa.array(ids, pa.string())}))
    rows.tombstones.add(f"""
        SELECT {keys}, {lowest} AS lowest, false AS erased
        FROM {index.positions} SEMI JOIN {named} USING (id) WHERE place <> {lowest}""")
    _heed_tombstones(rows)
    return Placement(rows, Plan())


def _heed_tombstones(rows: WorkingRows) -> None:
    if rows.settings.time:
        periods.set_aside_seen(rows)
    else:
        falls.fall(rows, falls.too_high(rows))
