"""Change settings, as a new version. No row moves until the next batch or refresh."""

from collections.abc import Mapping
from typing import Any

from freshsplit._model.arguments import updated
from freshsplit._model.keywords import ChangeableArguments
from freshsplit._model.results import Change
from freshsplit._model.settings import DETECTION, SEGMENTATION, flag
from freshsplit._model.splits import ASIDE, RESERVE, parse_splits
from freshsplit._operations.changes import as_change, blank_commit, nothing_to_do
from freshsplit._operations.maintain.caching import update_cache
from freshsplit._rules.sizes import check_room
from freshsplit._store.draft import drafting
from freshsplit._store.snapshot import Snapshot
from freshsplit.errors import UsageError


def set_settings(snapshot: Snapshot, given: Mapping[str, Any], dry_run: bool) -> Change:
    before, sizes = snapshot.head.settings, snapshot.head.sizes
    if all(value is None for value in given.values()):
        flags = ", ".join(map(flag, ChangeableArguments.__annotations__))
        raise UsageError("No setting was given.", f"These can change: {flags}.")
    if given.get("splits") is not None:
        splits = parse_splits(given["splits"])
        if splits.names != before.splits.names:
            raise UsageError(
                f"The splits are {', '.join(before.splits.names)}; only their sizes can change.",
                "Give a size for each of them, in that order.",
            )
        sampled = sum(batch.rows for batch in snapshot.batches.values() if batch.kind == "sample")
        in_splits = sum(sizes[name] for name in splits.names)
        rows = min(sampled - sizes[RESERVE] - sizes[ASIDE], in_splits)
        check_room(splits, rows + snapshot.head.unlabelled)
    task = given.get("task")
    is_of_pictures = task in (DETECTION, SEGMENTATION)
    if task not in (None, before.task) and (not before.awaits_labels or is_of_pictures):
        raise UsageError(
            "--task can change only until the first labels come, and not to one of pictures.",
            "Start a new ledger, from `freshsplit export DIR --unsplit --unseal`.",
        )
    settings = updated(before, given, ChangeableArguments)
    if not settings.changes_from(before):
        return nothing_to_do(snapshot, "set", dry_run)
    commit = blank_commit(snapshot, "set", settings)
    if not dry_run:
        with drafting(snapshot) as draft:
            made = draft.commit(commit)
        update_cache(made)
    return as_change(commit, snapshot.commits, dry_run)
