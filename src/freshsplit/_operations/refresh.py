"""Replace rows of the highest split from the reserve."""

from dataclasses import replace

from freshsplit._engines import open_engine
from freshsplit._model.commit import History
from freshsplit._model.results import Change
from freshsplit._model.splits import RESERVE
from freshsplit._model.words import counted, warn
from freshsplit._operations.changes import describe, next_commit, store_moves
from freshsplit._rules.sizes import rows_to_replace
from freshsplit._rules.workflows import of_kind, plan_refresh, rows_in
from freshsplit._store.draft import drafting
from freshsplit.errors import LedgerError, UsageError


def refresh(history: History, rows: int | None, dry_run: bool) -> Change:
    settings, waiting = history.head.settings, history.head.sizes[RESERVE]
    highest = settings.splits.names[-1]
    if rows is not None and not (str(rows).isdecimal() and int(rows) > 0):
        raise UsageError(f"--rows is {rows}.", "Give a whole number, 1 or more.")
    if not waiting:
        keep = "" if settings.reserve else "Keep rows back with `freshsplit set --reserve 10%`. "
        raise LedgerError(
            f"The reserve is empty, so there is nothing to refresh {highest} with.",
            f"{keep}The next `freshsplit add` then fills the reserve.",
        )
    with open_engine(history) as engine:
        sample = of_kind(engine.census(), history.kinds, "sample")
        size = rows_in(sample, [highest])
        wanted = rows_to_replace(size, settings.tolerance) if rows is None else int(rows)
        possible = min(wanted, waiting, size)
        if possible < wanted:
            limit = "the reserve" if possible == waiting else highest
            warn(f"Replacing {counted(possible)}, not {wanted:,}: {limit} has no more.")
        plan = plan_refresh(sample, settings, history.version + 1, possible)
        commit = next_commit(history, "refresh", settings, plan)
        if not dry_run:
            with drafting(history) as draft:
                draft.commit(replace(commit, moves_file=store_moves(draft, engine, plan)))
    return describe(commit, history.commits, dry_run)
