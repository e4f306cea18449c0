"""Put the first batch's rows where a split that someone else made has them."""

from typing import NamedTuple

from freshsplit._keys.table import is_waiting
from freshsplit._model.plan import ADOPTED, Plan
from freshsplit._model.settings import Settings
from freshsplit._model.splits import NEW
from freshsplit._model.warnings import warn
from freshsplit._model.words import counted
from freshsplit._placement import falls, periods
from freshsplit._placement.working_rows import WorkingRows
from freshsplit._rules.time.boundaries import plan_adopted
from freshsplit._sql import sql
from freshsplit.errors import InputError


class Adoption(NamedTuple):
    levels: str
    """A table of the `id` of each marked row, and its lowest `level` and its `highest`."""
    repair: bool
    held_out: int
    """The rows that are marked for a higher split than the lowest."""


def adopt(rows: WorkingRows, adoption: Adoption, settings: Settings) -> Plan | None:
    """Place the marked rows. Returns a plan only if that leaves nothing to do."""
    rows.update(f"""
        place = {rows.place_at("level")}, reason = '{ADOPTED}' FROM {adoption.levels} AS adopted
        WHERE adopted.id = working_rows.id AND (reason IS NULL OR {is_waiting()})""")
    if (twice := sql.found(rows.db, f"FROM {adoption.levels} WHERE level < highest")).rows:
        warn(
            f"The adopted split has {counted(twice.rows, 'id')} in several splits, such as "
            f"{twice.example}. Each is kept once, in the lowest."
        )
    if settings.time:
        return _by_time(rows, adoption, settings)
    if (falling := falls.too_high(rows)).rows:
        leaks = sql.found(rows.db, f"FROM {falling}")
        ties = ["a group"] * bool(settings.group) + ["their content"] * settings.ties_duplicates
        found = f"{counted(leaks.rows)} that share {' or '.join(ties)} with a lower split"
        found += f", such as id {leaks.example}" if settings.id else ""
        if adoption.repair:
            falls.fall(rows, falling)
            warn(f"Repaired the adopted split, by moving down {found}.")
        else:
            falls.keep_apart(rows, falls.find_leaks(rows))
            cure = "To move them down, start with --repair, or run `freshsplit verify --repair`."
            if 2 * leaks.rows > adoption.held_out:
                cure = (
                    "That is most of what is held out. To split afresh, leave out --split-column."
                )
            warn(f"The adopted split leaks: it has {found}. {cure}")
    return None if sql.has_rows(rows.db, f"working_rows WHERE place = '{NEW}'") else Plan()


def _by_time(rows: WorkingRows, adoption: Adoption, settings: Settings) -> Plan:
    marked = f"FROM working_rows JOIN {adoption.levels} USING (id) WHERE time IS NOT NULL"
    latest = dict(rows.db.execute(f"SELECT level, max(time) {marked} GROUP BY level").fetchall())
    plan = plan_adopted(periods.timeline(rows), settings, latest)
    periods.place(rows, plan.periods)
    if (moved := sql.found(rows.db, f"{marked} AND place <> {rows.place_at('level')}")).rows:
        found = f"{counted(moved.rows)} that --time, --gap or --group do not allow in their split"
        found += f", such as id {moved.example}" if settings.id else ""
        if not adoption.repair:
            raise InputError(
                f"The adopted split leaks: it has {found}.",
                "Add --repair to move them down or aside, or leave out --time.",
            )
        warn(f"Repaired the adopted split, by moving {found}.")
    return plan
