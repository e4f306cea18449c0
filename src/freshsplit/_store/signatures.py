"""What was worked out of each row to find its near duplicates, kept so that it is done only once.

It is a cache: it may be deleted at any time, a purge clears it, and no result depends on it.
"""

import hashlib
from collections.abc import Callable
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from freshsplit._model.plan import Ints
from freshsplit._store import format
from freshsplit._store.snapshot import Snapshot
from freshsplit.errors import LedgerError

FOLDER = f"{format.VALUES}/cache-near"
_MOST_FILES = 16


class Signatures:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._new: dict[str, tuple[pa.Table, list[str]]] = {}
        """By method: what to write, and the files that are still of use beside it."""

    def recall(self, method: object, keys: pa.Array, make: Callable[[Ints], pa.Array]) -> pa.Array:
        """One for each key. `method` is all that they depend on, and `make` gives those lacking."""
        digest = hashlib.sha256(repr(method).encode()).hexdigest()[:16]
        files = self._read(digest)
        known = [table["key"].combine_chunks() for table in files.values()]
        at = pc.index_in(keys, pa.concat_arrays([keys[:0], *known])).fill_null(-1).to_numpy().copy()
        values, kept = [table["value"] for table in files.values()], [*files]
        if len(lacking := np.flatnonzero(at < 0)):
            at[lacking] = sum(map(len, known)) + np.arange(len(lacking))
            new = [pa.table({"key": keys.take(lacking), "value": make(lacking)})]
            values = [*(each.cast(new[0]["value"].type) for each in values), new[0]["value"]]
            if len(files) >= _MOST_FILES:  # all but the largest become one
                kept = [max(files, key=lambda name: len(files[name]))]
                new += (files[name].cast(new[0].schema) for name in files if name not in kept)
            table = pa.concat_tables(new)
            self._new[digest] = table.filter(pc.is_valid(table["value"])), kept
        else:
            self._new[digest] = pa.table({}), kept
        return (
            pa.chunked_array([c for each in values for c in each.chunks]).take(at).combine_chunks()
        )

    def save(self, made: Snapshot) -> None:
        """The version that was `made` has landed, so a failure here is none of the command."""
        if not (self._new and made.runner.caches):
            return
        kept = {name for _, names in self._new.values() for name in names}
        with suppress(OSError, LedgerError):
            for name in set(made.storage.list(FOLDER)) - kept:
                made.storage.delete(f"{FOLDER}/{name}")
            for digest, (table, _) in self._new.items():
                if len(table):
                    with made.storage.upload(f"{FOLDER}/{_name(digest, made)}") as path:
                        pq.write_table(table, path, use_dictionary=False, write_page_checksum=True)

    def _read(self, digest: str) -> dict[str, pa.Table]:
        """The whole files of this history, with no purge since."""
        snapshot, found = self._snapshot, {}
        if not (snapshot.commits and snapshot.runner.caches):
            return {}
        purged = max((commit.version for commit in snapshot.commits if commit.purged), default=0)
        for name in snapshot.storage.list(FOLDER):
            with suppress(OSError, ValueError, IndexError, pa.ArrowException):
                version = int(name.split("-")[1])
                if purged < version <= snapshot.version and name == _name(
                    digest, snapshot.at(version)
                ):
                    path = snapshot.storage.local_path(f"{FOLDER}/{name}")
                    found[name] = pq.ParquetFile(path, page_checksum_verification=True).read()
        return found


def _name(digest: str, snapshot: Snapshot) -> str:
    return f"{digest}-{snapshot.version:06}-{snapshot.digest}.parquet"
