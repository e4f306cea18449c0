"""The requests that are made of a bucket. Names are relative to a place in it."""

import uuid
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from freshsplit._model.extras import require
from freshsplit._model.urls import Url
from freshsplit._store.bucket.connection import (
    BucketError,
    DeniedError,
    DroppedError,
    requesting,
    store_of,
)

if TYPE_CHECKING:
    from obstore.store import ObjectStore

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_AT_ONCE, _RESENDS = 16, 3
_PROBE = ".conditional.tmp"

Stamp = dict[str, Any]
"""Tells one writing of an object from another."""


class Entry(NamedTuple):
    size: int
    etag: str


def at_once(request: Callable[[_Item], _Result], items: Iterable[_Item]) -> list[_Result]:
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        return list(pool.map(request, items))


class Objects:
    def __init__(self, url: Url) -> None:
        require("buckets", str(url))
        self.url, self._is_checked = url, False

    @property
    def _store(self) -> "ObjectStore":
        """Not kept, since a ledger may outlive its credentials, or go to another process."""
        return store_of(self.url)

    def under(self, folder: str, start: str = "") -> dict[str, Entry]:
        """All that is below a folder, or what comes after `start` there in the order of names."""
        prefix = (url := self.url / folder).key
        with requesting(url):
            found = self._store.list(prefix, offset=(url / start).key if start else None).collect()
        names = ((each["path"][len(prefix) :].lstrip("/"), each) for each in found)
        return {name: entry_of(each["size"], each) for name, each in names if name}

    def children(self) -> dict[str, Entry | None]:
        """The files at the top, and the folders as None."""
        with requesting(self.url):
            found = self._store.list_with_delimiter(self.url.key)
        files = {e["path"]: entry_of(e["size"], e) for e in found["objects"]}
        every = files | dict.fromkeys(found["common_prefixes"])
        return {key.rpartition("/")[2]: every[key] for key in every if key != self.url.key}

    def size(self, name: str) -> int | None:
        with suppress(FileNotFoundError), requesting(url := self.url / name):
            return self._store.head(url.key)["size"] if url.key else None
        return None

    def is_file(self) -> bool:
        """The place itself. A role for `splits/*` may not even ask about `splits`."""
        with suppress(DeniedError):
            return self.size("") is not None
        return False

    def get(self, name: str) -> tuple[bytes, Stamp]:
        with requesting(url := self.url / name):
            stamp = _stamp((found := self._store.get(url.key)).meta)
            return bytes(found.bytes()), stamp

    def download(self, name: str, path: Path) -> None:
        """The file appears whole."""
        with requesting(url := self.url / name):
            chunks = iter(self._store.get(url.key))
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
        try:
            with draft.open("wb") as file, requesting(url):
                file.writelines(chunks)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)

    def put(self, name: str, path: Path) -> Entry:
        with requesting(url := self.url / name):
            return entry_of(path.stat().st_size, self._store.put(url.key, path))

    def swap(self, name: str, content: bytes, stamp: Stamp | None) -> Stamp:
        """Raises FileExistsError unless the object still has the stamp, or is still absent."""
        mode: Any = stamp or "create"
        return _stamp(self._insist(name, lambda key: self._store.put(key, content, mode=mode)))

    def create(self, name: str, content: bytes) -> Entry:
        """Raises FileExistsError if another writer was first."""
        self._check_conditions()
        try:
            return entry_of(len(content), self.swap(name, content, None))
        except (FileExistsError, BucketError):
            # A request whose answer is lost is sent again, and then meets its own object.
            with suppress(FileNotFoundError):
                stored, stamp = self.get(name)
                if stored == content:
                    return entry_of(len(content), stamp)
            raise

    def delete(self, names: Sequence[str]) -> None:
        if names:
            keys = [(self.url / name).key for name in names]
            with suppress(FileNotFoundError):
                self._insist(names[0], lambda _: self._store.delete(keys))

    def _insist(self, name: str, request: Callable[[str], _Result]) -> _Result:
        """A store may close a connection after a failed condition. obstore then sends no
        conditional write or bulk delete again, though both are safe to repeat."""
        for _ in range(_RESENDS):
            with suppress(DroppedError), requesting(url := self.url / name):
                return request(url.key)
        with requesting(url):
            return request(url.key)

    def _check_conditions(self) -> None:
        """Some stores that speak S3 pass over the condition, and would let two writers win."""
        if self._is_checked:
            return
        try:
            for _ in range(2):
                self.swap(_PROBE, b"", None)
        except FileExistsError:
            self._is_checked = True
            return
        self.delete([_PROBE])
        raise BucketError(
            f"The store of {self.url} lets a file be created twice, so two writers could "
            "overwrite one another. Nothing was changed.",
            "Use a store that honours conditional writes (If-None-Match), or upgrade this one.",
        )


def entry_of(size: int, about: Any) -> Entry:
    return Entry(size, str(about["e_tag"]).strip('"'))


def _stamp(about: Any) -> Stamp:
    return {key: about[key] for key in ("e_tag", "version") if about[key]}
