"""Every change, the oldest first."""

from freshsplit._model.commit import History
from freshsplit._model.results import Change
from freshsplit._operations.changes import describe
from freshsplit._store.tags import own_tags


def log(history: History) -> list[Change]:
    tags = own_tags(history)
    return [
        describe(
            commit,
            history.commits[:index],
            tags=(name for name, version in tags.items() if version == commit.version),
        )
        for index, commit in enumerate(history.commits)
    ]
