"""Keep the cache up with the ledger, so that the next change and `status` are quick."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from freshsplit._keys import counts, segments
from freshsplit._keys.index import Index, open_index
from freshsplit._model import progress
from freshsplit._model.commit import Commit
from freshsplit._store import cache
from freshsplit._store.cache import Cache
from freshsplit._store.checkpoints import checkpoint
from freshsplit._store.snapshot import Snapshot
from freshsplit._values import drift
from freshsplit.errors import LedgerError

FEW_ROWS, _FEW_FILES = 20_000, 10
"""A ledger with fewer of both is read as quickly without segments."""
_LARGE_SEGMENT = 1_000_000
"""Lines. One of this size is never written again."""


def update_cache(snapshot: Snapshot) -> None:
    """The change has landed, so a failure here is no failure of the command."""
    with suppress(OSError, LedgerError):
        if snapshot.runner.caches and snapshot.parts and snapshot.has_values:
            _count(snapshot)
    checkpoint(snapshot)


def _count(snapshot: Snapshot) -> None:
    progress.report("Counting", 0.9)
    with open_index(snapshot, uses_cache=True) as index:
        files = sum(bool(commit.moves_file) for commit in snapshot.commits[index.cache.version :])
        if files and (snapshot.rows >= FEW_ROWS or files > _FEW_FILES):
            index = _extended(index)
            cache.write_cache(snapshot, index.cache)
        cache.write_summary(snapshot, counts.summarise(index, strata=True))


def _extended(old: Index) -> Index:
    snapshot, storage = old.snapshot, old.snapshot.storage
    merged = _to_merge(old.cache, snapshot.commits[old.cache.version :])
    kept = {name: lines for name, lines in old.cache.segments.items() if name not in merged}
    segment, lines = cache.write_file(storage, partial(segments.write_segment, old, merged))
    new = replace(old, cache=Cache(snapshot.version, kept | {segment: lines}))
    settled, _ = cache.write_file(storage, partial(segments.write_counts, new, old))
    sample, rows = cache.write_file(storage, partial(drift.write_sample, old))
    return replace(new, cache=replace(new.cache, counts=settled, sample=sample, sample_rows=rows))


def _to_merge(old: Cache, commits: Sequence[Commit]) -> list[str]:
    """A new segment takes in those before it that are not much larger, so that they stay few."""
    lines = sum(commit.corrected + sum(move.rows for move in commit.moves) for commit in commits)
    merged = []
    for name in reversed(list(old.segments)):
        if (held := old.segments[name]) > max(2 * lines, FEW_ROWS) or held >= _LARGE_SEGMENT:
            break
        lines += held
        merged.append(name)
    return merged
