"""This machine's copies of a bucket's files. A copy is named by its ETag, so none is ever stale."""

import atexit
import hashlib
import os
import shutil
import tempfile
from collections.abc import Collection
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

from freshsplit._model.urls import COPY, Url
from freshsplit._store import parts
from freshsplit._store.bucket.objects import Entry

PRIVATE = "values"
"""The folder that holds the users' rows and labels."""

Stored = dict[str, Entry]
"""A file as its one object, named by the empty text; or a folder as the objects below it."""


def size_of(file: Stored) -> int:
    return sum(entry.size for entry in file.values())


def object_name(name: str, part: str) -> str:
    return f"{name}/{part}" if part else name


def copy_name(name: str, file: Stored) -> str:
    etags = sorted((part, entry.etag) for part, entry in file.items())
    return f"{_digest(ascii(etags))}-{name.rpartition('/')[2]}"


class Copies:
    def __init__(self, url: Url, last_purge: str) -> None:
        """What was copied before the last purge lies apart, and is never read again."""
        self._url, self._private = url, f"{PRIVATE}-{last_purge}"

    def folder(self, folder: str) -> Path:
        top, _, rest = folder.partition("/")
        return self._root / self._private / rest if top == PRIVATE else self._root / folder

    def path(self, name: str, file: Stored) -> Path:
        return self.folder(name.rpartition("/")[0]) / copy_name(name, file)

    def has(self, name: str, file: Stored) -> bool:
        with suppress(OSError):
            return parts.size(self.path(name, file)) == size_of(file)
        return False

    def keep_only(self, folder: str, names: Collection[str]) -> None:
        for path in self.folder(folder).glob("[!.]*-*"):
            if path.is_file() and path.name not in names:
                path.unlink(missing_ok=True)

    def erase_purged(self) -> None:
        for path in self._root.glob(f"{PRIVATE}-*"):
            if path.name != self._private:
                shutil.rmtree(path, ignore_errors=True)

    @cached_property
    def _root(self) -> Path:
        from platformdirs import user_cache_path

        usual = os.environ.get("FRESHSPLIT_CACHE") or user_cache_path("freshsplit")
        folder = Path(usual).expanduser().absolute() / f"{COPY}{_digest(self._url)}"
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError:  # a container's home is often read-only
            return _scratch(self._url)
        return folder


@cache
def _scratch(url: Url) -> Path:
    folder = Path(tempfile.mkdtemp(prefix=COPY))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
