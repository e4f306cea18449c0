"""Replace rows of the highest split from the reserve, which pays what looks owe."""

from freshsplit._keys import counts
from freshsplit._keys.index import open_index
from freshsplit._model import progress
from freshsplit._model.plan import of_kind, rows_in
from freshsplit._model.results import Change
from freshsplit._model.splits import RESERVE
from freshsplit._model.warnings import warn
from freshsplit._model.words import counted
from freshsplit._operations.changes import as_change, blank_commit, planned, write_moves
from freshsplit._operations.ingest.outcomes import note_aside
from freshsplit._operations.maintain.caching import update_cache
from freshsplit._placement import edits
from freshsplit._rules.look_debt import look_debt
from freshsplit._rules.sizes import rows_to_replace
from freshsplit._store.draft import drafting
from freshsplit._store.looks import read_looks
from freshsplit._store.snapshot import Snapshot
from freshsplit.errors import LedgerError, UsageError


def refresh(snapshot: Snapshot, rows: int | None, dry_run: bool) -> Change:

    settings = snapshot.head.settings
    highest = settings.splits.names[-1]
    if rows is not None and not (str(rows).isdecimal() and int(rows) > 0):
        raise UsageError(f"--rows is {rows}.", "Give a whole number, 1 or more.")
    progress.report("Placing rows", 0)
    with open_index(snapshot, uses_cache=True) as index:
        sample = of_kind(counts.by_cell(index, strata=False), snapshot.kinds, "sample")
        size, waiting = rows_in(sample, [highest]), rows_in(sample, [RESERVE])
        if not waiting:
            raise _nothing_waits(snapshot)
        worn = look_debt(snapshot.commits, read_looks(snapshot))
        owed = max(worn.owed.values(), default=0)
        wanted = int(rows or owed or rows_to_replace(size, settings.tolerance))
        possible = min(wanted, waiting, size or wanted)
        placement = edits.refresh(index, worn, possible)
        commit = planned(blank_commit(snapshot, "refresh", settings), placement)
        entered = sum(move.rows for move in commit.moves if move.source == RESERVE)
        if entered < wanted and possible < wanted:
            limit = "the reserve" if possible == waiting else highest
            warn(f"Replacing {counted(entered)}, not {wanted:,}: {limit} has no more.")
        note_aside(placement, commit)
        if not dry_run:
            with drafting(snapshot) as draft:
                made = draft.commit(write_moves(draft, commit, placement))
    if not dry_run:
        update_cache(made)
    return as_change(commit, snapshot.commits, dry_run)


def _nothing_waits(snapshot: Snapshot) -> LedgerError:
    settings = snapshot.head.settings
    cure = "The next `freshsplit add` then fills the reserve."
    if settings.cycle:
        cure = "With --cycle no row waits or moves; new rows come in with `freshsplit add`."
    elif settings.splits.has_starts:
        cure = "Give later dates to `freshsplit set --splits`; the next batch then moves the rows."
    elif settings.splits.has_durations:
        cure = "Add a later period with `freshsplit add`; the splits move on once it is complete."
    elif not settings.reserve:
        cure = f"Keep rows back with `freshsplit set --reserve 10%`. {cure}"
    highest = settings.splits.names[-1]
    return LedgerError(
        f"The reserve is empty, so there is nothing to refresh {highest} with.", cure
    )
