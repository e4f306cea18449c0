"""What can be worked out again from the ledger, kept for speed. It may be deleted at any time.

It holds labels, so it lies among the values.
"""

import fnmatch
import json
import uuid
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from freshsplit._model.plan import Summary
from freshsplit._store import format
from freshsplit._store.snapshot import Snapshot
from freshsplit._store.storage import Storage

FOLDER = f"{format.VALUES}/cache2"


@dataclass(frozen=True)
class Cache:
    """The names of the files that spare a change the reading of the versions up to one."""

    version: int = 0
    segments: Mapping[str, int] = field(default_factory=dict)
    """With the lines of each, the oldest first."""
    counts: str | None = None
    """Of the rows that never move."""
    sample: str | None = None
    """The stored rows that a batch is compared with, for drift."""
    sample_rows: int = 0
    """The most that it would hold."""

    @property
    def files(self) -> list[str]:
        return [*self.segments, *filter(None, [self.counts, self.sample])]


def write_file(storage: Storage, writer: Callable[[Path], int]) -> tuple[str, int]:
    """Returns its name, and what the writer does."""
    with storage.upload(name := f"{FOLDER}/{uuid.uuid4().hex[:12]}.parquet") as path:
        return name, writer(path)


def read_cache(snapshot: Snapshot) -> Cache:
    """An empty one, unless there is a whole one of this history, with no purge since."""
    storage = snapshot.storage
    for name in reversed(fnmatch.filter(_names(storage), f"{FOLDER}/rows-*.json")):
        with suppress(OSError, IndexError, *format.DAMAGE):
            record = json.loads(storage.read(name))
            sizes, cache = record.pop("sizes"), Cache(**record)
            if (
                cache.version <= snapshot.version
                and name == _name(snapshot.at(cache.version), "rows")
                and set(cache.files) <= set(_names(storage))
                and sizes == [*map(storage.size, cache.files)]
                and not any(commit.purged for commit in snapshot.commits[cache.version :])
            ):
                return cache
    return Cache()


def write_cache(snapshot: Snapshot, cache: Cache) -> None:
    """Record it, and delete the files of any other."""
    storage = snapshot.storage
    storage.delete(*set(_names(storage)) - set(cache.files))
    record = {**asdict(cache), "sizes": [*map(storage.size, cache.files)]}
    storage.create(_name(snapshot, "rows"), json.dumps(record).encode())


def read_summary(snapshot: Snapshot) -> Summary | None:
    with suppress(OSError, *format.DAMAGE):
        return Summary(**json.loads(snapshot.storage.read(_name(snapshot, "counts"))))
    return None


def write_summary(snapshot: Snapshot, summary: Summary) -> None:
    storage = snapshot.storage
    storage.delete(*fnmatch.filter(_names(storage), f"{FOLDER}/counts-*.json"))
    storage.create(_name(snapshot, "counts"), json.dumps(summary._asdict()).encode())


def clear(storage: Storage) -> None:
    """Those of other releases too."""
    for name in fnmatch.filter(storage.list(format.VALUES), "cache*"):
        storage.delete(f"{format.VALUES}/{name}")


def _names(storage: Storage) -> list[str]:
    return [f"{FOLDER}/{name}" for name in storage.list(FOLDER)]


def _name(snapshot: Snapshot, kind: str) -> str:
    return f"{FOLDER}/{kind}-{snapshot.version:06}-{snapshot.digest}.json"
