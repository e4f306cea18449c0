"""The net change between two versions."""

from freshsplit._keys.index import open_index
from freshsplit._keys.moves import since
from freshsplit._model.results import Diff
from freshsplit._model.splits import ASIDE, RESERVE
from freshsplit._operations.changes import flows, top_down
from freshsplit._store.snapshot import Snapshot
from freshsplit.errors import UsageError


def diff(start: Snapshot, end: Snapshot) -> Diff:
    if start.version > end.version:
        raise UsageError(
            f"Version {start.version} comes after version {end.version}.",
            "Give the earlier one first.",
        )
    with open_index(end) as index:
        moves = top_down(since(index, start), end.head.settings)
    return Diff(
        start=start.version,
        end=end.version,
        batches=tuple(batch.name for at, batch in end.batches.items() if at > start.version),
        splits=flows(end.head.sizes, moves),
        reserve=end.head.sizes[RESERVE],
        aside=end.head.sizes[ASIDE],
        moves=moves,
        settings=end.head.settings.changes_from(start.head.settings),
    )
