"""What can be worked out again from the ledger, kept for speed. It may be deleted at any time.

It holds labels, so it lies among the values.
"""

import json
import shutil
import uuid
from contextlib import suppress
from pathlib import Path

from freshsplit._model.commit import Cache, History
from freshsplit._model.plan import Summary
from freshsplit._store import files, format

_LAYOUT = 1


def folder_of(history: History) -> Path:
    return history.folder / format.VALUES / f"cache{_LAYOUT}"


def new_file(history: History) -> Path:
    folder_of(history).mkdir(exist_ok=True)
    return folder_of(history) / f"{uuid.uuid4().hex[:12]}.parquet"


def read_cache(history: History) -> Cache:
    """An empty one, unless there is a whole one of this history, with no purge since."""
    folder = folder_of(history)
    for path in sorted(folder.glob("rows-*.json"), reverse=True):
        with suppress(OSError, IndexError, *format.DAMAGE):
            record = json.loads(path.read_bytes())
            version, sizes = record["version"], record["sizes"].items()
            if (
                version <= history.version
                and path == _path(history.at(version), "rows")
                and all((folder / name).stat().st_size == size for name, size in sizes)
                and not any(commit.purged for commit in history.commits[version:])
            ):
                segments = {folder / name: lines for name, lines in record["segments"].items()}
                return Cache(version, segments, folder / record["sample"], record["sample_rows"])
    return Cache()


def write_cache(history: History, cache: Cache) -> None:
    """Record it, and delete the files of any other."""
    assert cache.sample
    paths = cache.files
    for path in paths:
        files.flush(path)
    record = {
        "version": cache.version,
        "segments": {path.name: lines for path, lines in cache.segments.items()},
        "sample": cache.sample.name,
        "sample_rows": cache.sample_rows,
        "sizes": {path.name: path.stat().st_size for path in paths},
    }
    _path(history, "rows").write_text(json.dumps(record))
    for path in set(folder_of(history).iterdir()) - {*paths, _path(history, "rows")}:
        path.unlink(missing_ok=True)


def read_summary(history: History) -> Summary | None:
    with suppress(OSError, *format.DAMAGE):
        return Summary(**json.loads(_path(history, "counts").read_bytes()))
    return None


def write_summary(history: History, summary: Summary) -> None:
    folder_of(history).mkdir(exist_ok=True)
    for path in folder_of(history).glob("counts-*.json"):
        path.unlink(missing_ok=True)
    _path(history, "counts").write_text(json.dumps(summary._asdict()))


def clear(history: History) -> None:
    """Those of other releases too."""
    for folder in (history.folder / format.VALUES).glob("cache*"):
        shutil.rmtree(folder)


def _path(history: History, kind: str) -> Path:
    return folder_of(history) / f"{kind}-{history.version:06}-{history.digest}.json"
