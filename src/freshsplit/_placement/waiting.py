"""Keep rows aside until they have a label, and then let them in as if they were new."""

import math

from freshsplit._keys.picks import IS_UNSAMPLED, answered
from freshsplit._keys.table import is_waiting
from freshsplit._model.plan import CHOSEN, DRAWN, PASSED, PICKED, UNLABELLED, UNPLANNED, Units
from freshsplit._model.settings import CLASSIFICATION
from freshsplit._model.splits import NEW
from freshsplit._placement import bridges
from freshsplit._placement.working_rows import WorkingRows
from freshsplit._sql import sql

_IS_MARKED = f"coalesce(old_reason IN ('{PICKED}', '{PASSED}'), false)"
_THIN = 20
"""Rows of a class, on average."""
_HAS_WAITED = is_waiting("old_reason")


def sort_out(rows: WorkingRows) -> None:
    """Only samples wait: a batch of another kind displaces no row, labelled or not."""
    new, kind = rows.new, rows.kinds[rows.version]
    assert new
    lacks = f"id IN (SELECT id FROM {new.unlabelled})" if new.unlabelled else "false"
    if new.unlabelled and kind == "sample" and rows.settings.needs_labels:
        rows.put_aside(f"place = '{NEW}' AND {lacks}", UNLABELLED)
    if new.corrected:
        is_given = f"id IN (SELECT id FROM {new.corrected})"
        rows.update(f"""
            batch = arrived WHERE {is_given} AND NOT {lacks}
                AND reason IS DISTINCT FROM '{CHOSEN}'""")
        rows.retie(f"""
            place = '{NEW}', reason = NULL, batch = {rows.version}, looks = 0
            WHERE {is_waiting()} AND {is_given} AND ({kind == "train"} OR NOT {lacks})""")


def place_chosen(rows: WorkingRows) -> None:
    """Rows that a model has chosen or passed over are no sample, and go to the lowest split.

    Where all of them in a batch get their labels together, they are a sample again.
    """
    if not (rows.new and rows.new.corrected) or rows.settings.time:
        return
    is_chosen = _HAS_WAITED
    if rows.kinds[rows.version] != "train":
        if not sql.has_rows(rows.db, f"working_rows WHERE place = '{NEW}' AND {_IS_MARKED}"):
            return
        parted = f"""
            SELECT batch FROM {rows.index.unsettled}
            WHERE {IS_UNSAMPLED}
                AND id NOT IN (SELECT id FROM working_rows WHERE place = '{NEW}')"""
        is_chosen = f"{_IS_MARKED} AND arrived IN ({parted})"
    bridges.keep_from(rows, rows.settings.places[1:], is_chosen)
    rows.update(f"""
        place = {sql.literal(rows.settings.places[0])}, reason = '{CHOSEN}', batch = {UNPLANNED}
        WHERE place = '{NEW}' AND {is_chosen}""")


def hold_out(rows: WorkingRows) -> int:
    """The rows of a batch that was added to be held out, once they have their labels."""
    if not (batches := [at for at, each in rows.index.snapshot.batches.items() if each.held_out]):
        return 0
    return rows.update(f"""
        place = {sql.literal(rows.settings.splits.names[-1])}
        WHERE place = '{NEW}' AND list_contains({batches}, arrived)""")


def is_too_thin_to_balance(rows: WorkingRows, units: Units) -> bool:
    """Whether a pick's rows come into many classes with few rows each.

    Balancing would then give train a row of every class that is held out, which flatters a score.
    """
    settings, classes = rows.settings, len(units.strata)
    if settings.task != CLASSIFICATION or settings.balanced != (settings.label,) or classes <= 2:
        return False
    is_drawn = f"old_reason IS NOT DISTINCT FROM '{DRAWN}'"
    query = f"SELECT avg(({is_drawn})::INT) FROM working_rows WHERE place = '{NEW}'"
    line, _, size = units.entries
    samples = (size * units.count[line])[units.batch[line] != UNPLANNED].sum()
    return samples < _THIN * classes and (sql.one_row(rows.db, query)[0] or 0) > 0.5


def any_unlabelled(rows: WorkingRows) -> bool:
    """Whether rows wait, or did before this change."""
    did = not rows.is_first and rows.index.snapshot.head.unlabelled
    return bool(did or (rows.new and rows.new.unlabelled and rows.settings.needs_labels))


def count_chosen(rows: WorkingRows) -> int:
    """Those with a label."""
    if rows.is_first or not rows.index.snapshot.has_waited:
        return 0
    assert rows.new
    has_label = f"if(edition = {rows.version}, true, class IS NOT NULL)"
    if rows.new.unlabelled:
        has_label += f" AND id NOT IN (SELECT id FROM {rows.new.unlabelled})"
    is_chosen = f"reason = '{CHOSEN}' AND {has_label}"
    return sum(sql.count(rows.db, f"{t} WHERE {is_chosen}") for t in ("working_rows", rows.counted))


def labelled_until(rows: WorkingRows, start: float) -> float:
    """The time before which the labels are in, going by the rows from `start` on.

    Once a pick is answered, the rows that it drew speak for those that it left.
    """
    if not sql.has_rows(rows.db, f"working_rows WHERE {is_waiting()}"):
        return math.inf
    from freshsplit._rules.time.horizon import horizon

    last = max(answered(rows.index, "working_rows"), default=0)
    found = rows.db.sql(f"""
        SELECT time, count_if(NOT {is_waiting()})::BIGINT, count_if({is_waiting()})::BIGINT
        FROM working_rows WHERE time >= '{start!r}'::DOUBLE AND isfinite(time)
            AND {rows.is_of("sample")} AND (arrived > {last} OR NOT {is_waiting()})
        GROUP BY time ORDER BY time""")
    return horizon(*found.fetchnumpy().values())
