"""End a write by making the next reading quick, and leave no purged value in what does so."""

from contextlib import suppress

from freshsplit._store import cache, format
from freshsplit._store.snapshot import Snapshot
from freshsplit._store.versions import read_chain
from freshsplit.errors import LedgerError


def checkpoint(snapshot: Snapshot) -> None:
    """Where writers cannot wait their turn, a purge may have swept before the caches came."""
    snapshot.storage.checkpoint()
    with suppress(OSError, LedgerError):
        snapshot.storage.read(format.version_name(snapshot.latest.version + 1))
        if is_purged_since(latest := read_chain(snapshot.storage), snapshot):
            cache.clear(latest.storage)


def is_purged_since(latest: Snapshot, snapshot: Snapshot) -> bool:
    return any(commit.purged for commit in latest.commits[snapshot.latest.version :])
