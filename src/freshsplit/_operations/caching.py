"""Keep the cache up with the ledger, so that the next change and `status` are quick."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from freshsplit._engines import open_engine
from freshsplit._engines.protocol import Engine
from freshsplit._model import progress
from freshsplit._model.commit import Cache, Commit, History
from freshsplit._store import cache
from freshsplit.errors import LedgerError

FEW_ROWS, _FEW_FILES = 20_000, 10
"""A ledger with fewer of both is read as quickly without segments."""
_LARGE_SEGMENT = 1_000_000
"""Lines. One of this size is never written again."""


@contextmanager
def cached_engine(history: History) -> Iterator[Engine]:
    """Where a folder cannot be locked, another writer may replace the cache meanwhile."""
    history = replace(history, cache=cache.read_cache(history))
    try:
        with open_engine(history) as engine:
            yield engine
    except LedgerError as error:
        if all(path.exists() for path in history.cache.files):
            raise
        raise LedgerError(
            "Another writer was at work on the ledger, so nothing was changed.",
            "Run the command again.",
        ) from error


def keep_up(history: History) -> None:
    """The change has landed, so a failure here is no failure of the command."""
    if not (history.runner.caches and history.parts and history.has_values):
        return
    progress.report("Counting", 0.9)
    with suppress(OSError, LedgerError):
        history = replace(history, cache=cache.read_cache(history))
        old, commits = history.cache, history.commits[history.cache.version :]
        files = sum(bool(commit.moves_file) for commit in commits)
        with open_engine(history) as engine:
            if files and (sum(history.head.sizes.values()) >= FEW_ROWS or files > _FEW_FILES):
                paths = cache.new_file(history), cache.new_file(history)
                if new := engine.extend_cache(_to_merge(old, commits), *paths):
                    cache.write_cache(history, new)
            cache.write_summary(history, engine.summarise(strata=True))


def _to_merge(old: Cache, commits: Sequence[Commit]) -> list[Path]:
    """A new segment takes in those before it that are not much larger, so that they stay few."""
    lines = sum(commit.corrected + sum(move.rows for move in commit.moves) for commit in commits)
    merged = []
    for path in reversed(old.paths):
        if (held := old.segments[path]) > 2 * lines or held >= _LARGE_SEGMENT:
            break
        lines += held
        merged.append(path)
    return merged
