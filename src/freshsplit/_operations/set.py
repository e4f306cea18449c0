"""Change settings, as a new version. No row moves until the next batch or refresh."""

from typing import Any

from freshsplit._model.commit import History
from freshsplit._model.plan import Plan
from freshsplit._model.results import Change
from freshsplit._model.splits import RESERVE, parse_splits
from freshsplit._operations.changes import describe, next_commit, nothing_to_do
from freshsplit._rules.sizes import check_room
from freshsplit._store.draft import drafting
from freshsplit.errors import UsageError


def set_settings(history: History, given: dict[str, Any], dry_run: bool) -> Change:
    before = history.head.settings
    if all(value is None for value in given.values()):
        flags = ", ".join(f"--{name.replace('_', '-')}" for name in given)
        raise UsageError("No setting was given.", f"These can change: {flags}.")
    if given["splits"] is not None:
        splits = parse_splits(given["splits"])
        if splits.names != before.splits.names:
            raise UsageError(
                f"The splits are {', '.join(before.splits.names)}; only their sizes can change.",
                "Give a size for each of them, in that order.",
            )
        sampled = sum(batch.rows for batch in history.batches.values() if batch.kind == "sample")
        check_room(splits, sampled - history.head.sizes[RESERVE])
    settings = before.updated(**given)
    if not settings.changes_from(before):
        return nothing_to_do(history, "set", dry_run)
    commit = next_commit(history, "set", settings, Plan())
    if not dry_run:
        with drafting(history) as draft:
            draft.commit(commit)
    return describe(commit, history.commits, dry_run)
