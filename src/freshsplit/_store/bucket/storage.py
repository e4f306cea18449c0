"""A ledger in a bucket."""

import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path

from freshsplit._inputs.folders import parts_of
from freshsplit._model.urls import Url
from freshsplit._store import parts
from freshsplit._store.bucket.copies import PRIVATE, object_name, size_of
from freshsplit._store.bucket.objects import Objects, at_once
from freshsplit._store.bucket.view import HOME, TEXTS, View
from freshsplit.errors import LedgerError

_FAR_BEHIND = 10
"""Files that a reader had to fetch one by one, as in a ledger that has just been copied."""


class Bucket:
    """It sees the files as they were when it first asked, and its own writes."""

    def __init__(self, location: Url, view: View | None = None) -> None:
        self.location = location
        self._view = view or View(Objects(location), False, "0")
        self._objects, self._is_first = self._view.objects, view is None

    def fresh(self, is_thorough: bool = False) -> "Bucket":
        view = View(self._objects, is_thorough or self._view.is_thorough, self._view.last_purge)
        if self._is_first and (checkpoint := self._view.checkpoints.pop(HOME, None)):
            view.checkpoints[HOME] = checkpoint  # opening the ledger has just fetched it
        return Bucket(self.location, view)

    def read(self, name: str) -> bytes:
        folder, _, last = name.rpartition("/")
        is_known = folder in TEXTS or self._view.has_listed(folder)
        if is_known and (file := self._view.known(folder).get(last)):
            return self._view.text(name, file)
        if name.startswith(f"{PRIVATE}/") and not self._view.may_read_values():
            raise FileNotFoundError(name)
        return self._objects.get(name)[0]

    def list(self, folder: str) -> list[str]:
        names = sorted(self._view.listing(folder))
        return [name for name in names if name != PRIVATE or self._view.may_read_values()]

    def size(self, name: str) -> int | None:
        if not name:
            return 0 if self._view.listing("") or self._objects.is_file() else None
        return None if (file := self._view.find(name)) is None else size_of(file)

    def create(self, name: str, content: bytes) -> None:
        try:
            self._view.note(name, {"": self._objects.create(name, content)}, content)
        except FileExistsError:
            self._view.forget(name.rpartition("/")[0])
            raise

    @contextmanager
    def upload(self, name: str) -> Iterator[Path]:
        view, (folder, _, last) = self._view, name.rpartition("/")
        (here := view.copies.folder(folder)).mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=here) as scratch:
            yield (draft := Path(scratch, last))
            if not draft.exists():
                return
            paths = {"" if path == draft else path.name: path for path in parts_of(draft)}
            sent = at_once(
                lambda part: self._objects.put(object_name(name, part), paths[part]), paths
            )
            left = view.known(folder).get(last, {}).keys() - paths.keys()
            self._objects.delete([object_name(name, part) for part in left])
            view.note(name, file := dict(zip(paths, sent, strict=True)))
            with suppress(OSError):
                draft.replace(view.copies.path(name, file))

    def local_path(self, name: str) -> Path:
        view, (folder, _, last) = self._view, name.rpartition("/")
        if (file := view.find(name)) and not view.copies.has(name, file):
            view.packs(folder).fetch(last)
            if not view.copies.has(name, file):
                view.listing(folder).pop(last, None)
        return view.copies.path(name, file or {})

    def delete(self, *names: str) -> None:
        view, gone = self._view, []
        for name in names:
            folder, _, last = name.rpartition("/")
            if file := view.known(folder).pop(last, None):
                parts.delete(view.copies.path(name, file))
            elif view.has_listed(folder):
                continue
            gone += [object_name(name, part) for part in file or ["", *self._objects.under(name)]]
            view.forget(name)
        self._objects.delete(gone)

    def lock(self, what: str = "") -> AbstractContextManager[None]:
        return nullcontext()

    def note_purge(self, digest: str) -> None:
        self._view.follow_purge(digest[:16] or "0")

    @property
    def lacks_checkpoint(self) -> bool:
        return self._view.fetched >= _FAR_BEHIND

    def checkpoint(self) -> None:
        with suppress(OSError, LedgerError):
            if not self._view.save():
                (view := self.fresh()._view).list_all()
                view.save()
