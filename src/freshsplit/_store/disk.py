"""A ledger in a folder."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from freshsplit._store import files, parts


class Disk:
    """It reads by plain strings: in a long history, making a Path of each file takes longer."""

    lacks_checkpoint = False

    def __init__(self, location: Path) -> None:
        self.location = location
        self._made: list[Path] = []

    def fresh(self, is_thorough: bool = False) -> "Disk":
        return self

    def read(self, name: str) -> bytes:
        with open(f"{self.location}/{name}", "rb") as file:  # noqa: PTH123
            return file.read()

    def list(self, folder: str) -> list[str]:
        with suppress(FileNotFoundError, NotADirectoryError):
            return sorted(os.listdir(f"{self.location}/{folder}"))  # noqa: PTH208
        return []

    def size(self, name: str) -> int | None:
        with suppress(OSError):
            return parts.size(f"{self.location}/{name}")
        return None

    def create(self, name: str, content: bytes) -> None:
        files.create(path := self._with_folders(name), content)
        files.flush(path.parent)

    @contextmanager
    def upload(self, name: str) -> Iterator[Path]:
        with files.replacing(path := self._with_folders(name)) as draft:
            yield draft
            if draft.is_dir() or path.is_dir():  # a rename cannot replace a folder, or with one
                parts.delete(path)

    def local_path(self, name: str) -> Path:
        return self.location / name

    def delete(self, *names: str) -> None:
        """Empty folders that were made here go too, so that a failed `init` leaves nothing."""
        for path in filter(Path.exists, (self.location / name for name in names)):
            parts.delete(path)
            files.flush(path.parent)
        for folder in reversed(self._made):
            with suppress(OSError):
                folder.rmdir()

    def lock(self, what: str = "") -> AbstractContextManager[None]:
        return files.write_lock(self.location, what)

    def note_purge(self, digest: str) -> None:
        """There are no copies."""

    def checkpoint(self) -> None:
        """A disk is quick to read."""

    def _with_folders(self, name: str) -> Path:
        path = self.location / name
        for folder in reversed([each for each in path.parents if not each.is_dir()]):
            folder.mkdir(exist_ok=True)
            self._made.append(folder)
            files.flush(folder.parent)
        return path
