"""The next version, which lands whole or not at all."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from freshsplit._inputs.folders import parts_of
from freshsplit._model.commit import Commit, File, History
from freshsplit._model.warnings import warn
from freshsplit._store import files, format, parts, receipts
from freshsplit.errors import LedgerError

_SUBFOLDERS = (format.VERSIONS, format.MOVES, format.VALUES)


class Draft:
    """Files that no version names yet. They have unique names, so writers never collide."""

    def __init__(self, history: History) -> None:
        self._folder, self._version = history.folder, history.version + 1
        self._history = history
        self._made: list[Path] = []
        self._files: set[Path] = set()
        self._content: bytes | None = None

    def new_file(self, subfolder: str) -> Path:
        name = f"{self._version:06}-{uuid.uuid4().hex[:12]}.parquet"
        self._make(self._folder / subfolder)
        self._made.append(self._folder / subfolder / name)
        self._files.add(self._made[-1])
        return self._made[-1]

    def finish(self, path: Path) -> File:
        """Describe a file that has been written."""
        for written in dict.fromkeys([*parts_of(path), path, path.parent]):
            files.flush(written)
        name = path.relative_to(self._folder).as_posix()
        return File(name, parts.size(path), parts.digest(path, reads_parts=False))

    def commit(self, commit: Commit) -> History:
        """Returns the history that ends with it."""
        path = format.version_path(self._folder, self._version)
        self._content = format.encode(commit)
        try:
            files.create(path, self._content)
        except FileExistsError as error:
            raise LedgerError(
                f"Another writer made version {self._version} first, so nothing was changed.",
                "Run the command again.",
            ) from error
        try:
            files.flush(path.parent)
            receipts.write(self._folder, self._version, self._content)
        except OSError as error:  # to report a failure now would have the change made twice
            warn(f"Version {self._version} was made, but then the disk failed: {error.strerror}.")
        commits = (*self._history.commits, commit)
        return replace(self._history, commits=commits, digest=format.digest(self._content))

    def prepare(self) -> None:
        for folder in (
            *reversed(self._folder.parents),
            self._folder,
            self._folder / format.VERSIONS,
        ):
            self._make(folder)
        if last := self._version - 1:  # its writer may have been killed before the receipt
            receipts.write(self._folder, last, format.version_path(self._folder, last).read_bytes())
        for name, text in format.GIT_FILES.items():
            if not (self._folder / name).exists():
                self._made.append(self._folder / name)
                with suppress(FileExistsError):
                    files.create(self._folder / name, text.encode())
            elif (self._folder / name).read_bytes() == format.VALUES_IGNORED.encode():
                with files.replacing(self._folder / name) as draft:  # as format 1 first wrote it
                    draft.write_bytes(text.encode())

    def discard(self) -> None:
        """Remove what was made, unless a version needs it: an interrupt may follow the commit."""
        path = format.version_path(self._folder, self._version)
        taken = path.exists()
        if taken and path.read_bytes() == self._content:
            return
        for made in reversed(self._made):
            with suppress(OSError):
                if made in self._files:
                    parts.delete(made)
                elif not taken:
                    made.rmdir() if made.is_dir() else made.unlink()

    def _make(self, folder: Path) -> None:
        if not folder.is_dir():
            folder.mkdir(exist_ok=True)
            self._made.append(folder)
            files.flush(folder.parent)


@contextmanager
def drafting(history: History) -> Iterator[Draft]:
    draft = Draft(history)
    with files.writing_to(history.folder):
        try:
            draft.prepare()
            yield draft
        except BaseException:
            draft.discard()
            raise


def check_vacant(folder: Path) -> None:
    """Refuse to start a ledger anywhere but in a new or empty folder, or a killed init's."""
    if format.version_files(folder) or receipts.digests(folder):
        raise LedgerError(
            f"There is already a ledger at {folder}.",
            "To grow it, use `freshsplit add`. To start another, choose a folder with --ledger.",
        )
    if folder.exists() and not (folder.is_dir() and all(map(_is_ours, folder.iterdir()))):
        raise LedgerError(
            f"{folder} holds other files, so a ledger cannot start there.",
            "Choose a new or empty folder with --ledger.",
        )


def _is_ours(path: Path) -> bool:
    if path.name in format.GIT_FILES:  # someone else's .gitignore would let the values through
        return path.read_bytes() == format.GIT_FILES[path.name].encode()
    return path.name in _SUBFOLDERS or path.suffix == ".tmp"
