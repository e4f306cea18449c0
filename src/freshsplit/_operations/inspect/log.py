"""Every change, the oldest first."""

from freshsplit._model.results import Change
from freshsplit._operations.changes import as_change
from freshsplit._store.snapshot import Snapshot
from freshsplit._store.tags import own_tags


def log(snapshot: Snapshot) -> list[Change]:
    tags = own_tags(snapshot)
    return [
        as_change(
            commit,
            snapshot.commits[:index],
            tags=(name for name, version in tags.items() if version == commit.version),
        )
        for index, commit in enumerate(snapshot.commits)
    ]
