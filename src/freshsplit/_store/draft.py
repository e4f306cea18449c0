"""The next version, which lands whole or not at all."""

import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from freshsplit._model.commit import Commit, File
from freshsplit._model.urls import Url
from freshsplit._model.warnings import warn
from freshsplit._store import files, format, parts, receipts
from freshsplit._store.races import OvertakenError
from freshsplit._store.snapshot import Snapshot
from freshsplit._store.storage import Storage
from freshsplit.errors import LedgerError

_SUBFOLDERS = (format.VERSIONS, format.MOVES, format.VALUES)


class Draft:
    """Files that no version names yet. They have unique names, so writers never collide."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot, self._storage, self._version = (
            snapshot,
            snapshot.storage,
            snapshot.version + 1,
        )
        self._files: list[str] = []
        self._git_files: list[str] = []
        self._content: bytes | None = None

    def write(self, subfolder: str, writer: Callable[[Path], object]) -> File:
        self._files.append(
            name := f"{subfolder}/{self._version:06}-{uuid.uuid4().hex[:12]}.parquet"
        )
        with self._storage.upload(name) as path:
            writer(path)
            return File(name, parts.size(path), parts.digest(path, reads_parts=False))

    def commit(self, commit: Commit) -> Snapshot:
        """Returns the history that ends with it."""
        self._content, has_landed = format.encode(commit), False
        try:
            self._storage.create(format.version_name(self._version), self._content)
            has_landed = True
            receipts.write(self._storage, self._version, self._content)
        except FileExistsError as error:
            raise OvertakenError from error
        except (OSError, LedgerError) as error:
            if not (has_landed or self._has_landed(error)):
                raise
            # To report a failure now would have the change made twice.
            cause = getattr(error, "strerror", None) or str(error).partition("\n")[0].rstrip(".")
            warn(f"Version {self._version} was made, but then a write failed: {cause}.")
        commits = (*self._snapshot.commits, commit)
        return replace(self._snapshot, commits=commits, digest=format.digest(self._content))

    def prepare(self) -> None:
        storage = self._storage
        if last := self._version - 1:  # its writer may have been killed before the receipt
            receipts.write(storage, last, storage.read(format.version_name(last)))
        for name, text in format.GIT_FILES.items():
            if storage.size(name) is None:
                self._git_files.append(name)
                with suppress(FileExistsError):
                    storage.create(name, text.encode())
            elif storage.read(name) == format.VALUES_IGNORED.encode():
                with storage.upload(name) as path:  # as format 1 first wrote it
                    path.write_bytes(text.encode())

    def discard(self) -> None:
        """Remove what was made, unless a version needs it: an interrupt may follow the commit."""
        with suppress(OSError, LedgerError):
            stored = self._stored()
            may_yet_land = self._content and isinstance(self._storage.location, Url)
            if stored != self._content if stored else not may_yet_land:
                self._storage.delete(*self._files, *([] if stored else self._git_files))

    def _has_landed(self, failure: Exception) -> bool:
        try:
            return self._stored() == self._content
        except LedgerError:
            cause = str(failure).partition("\n")[0]
            raise LedgerError(
                f"It is not known whether version {self._version} was made. {cause}",
                "Once the bucket answers, `freshsplit log` tells. An `add` is safe to repeat.",
            ) from failure

    def _stored(self) -> bytes | None:
        """This version, whoever made it."""
        with suppress(FileNotFoundError, NotADirectoryError):
            return self._storage.read(format.version_name(self._version))
        return None


@contextmanager
def drafting(snapshot: Snapshot) -> Iterator[Draft]:
    draft = Draft(snapshot)
    with files.writing_to(snapshot.folder):
        try:
            draft.prepare()
            yield draft
        except BaseException:
            draft.discard()
            raise


def check_vacant(storage: Storage) -> None:
    """Refuse to start a ledger anywhere but in a new or empty folder, or a killed init's."""
    folder, names = storage.location, storage.list("")
    if format.version_numbers(storage) or receipts.names(storage):
        raise LedgerError(
            f"There is already a ledger at {folder}.",
            "To grow it, use `freshsplit add`. To start another, choose a folder with --ledger.",
        )
    is_file = folder.is_file() if isinstance(folder, Path) else storage.size("") is not None
    if (is_file and not names) or not all(_is_ours(storage, name) for name in names):
        raise LedgerError(
            f"{folder} holds other files, so a ledger cannot start there.",
            "Choose a new or empty folder with --ledger.",
        )


def _is_ours(storage: Storage, name: str) -> bool:
    if name in format.GIT_FILES:  # someone else's .gitignore would let the values through
        return storage.read(name) == format.GIT_FILES[name].encode()
    return name in _SUBFOLDERS or name.endswith(".tmp")
