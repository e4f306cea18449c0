"""Where a ledger's files are kept. A name is a path inside the ledger, with `/` between its steps.

A file may be a folder of parts. Every method may raise OSError, or in a bucket LedgerError.
"""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol

from freshsplit._model.urls import Location, Url
from freshsplit._store.disk import Disk


class Storage(Protocol):
    @property
    def location(self) -> Location: ...

    def fresh(self, is_thorough: bool = False) -> "Storage":
        """The files as they are now. One that `is_thorough` relies on no checkpoint."""

    def read(self, name: str) -> bytes: ...

    def list(self, folder: str) -> list[str]:
        """The last steps of the names in it, in order."""

    def size(self, name: str) -> int | None:
        """In bytes, or None if there is no such file."""

    def create(self, name: str, content: bytes) -> None:
        """Make a file appear whole and last, or raise FileExistsError. A commit rests on this."""

    def upload(self, name: str) -> AbstractContextManager[Path]:
        """Yield a path. Whatever is written there then takes the place of the file, at once."""

    def local_path(self, name: str) -> Path:
        """Where a query can read the file."""

    def delete(self, *names: str) -> None:
        """A file, or a folder with all that is in it, if it is there."""

    def lock(self, what: str = "") -> AbstractContextManager[None]:
        """Wait for other writers, where that is possible. If not, `create` still parts them."""

    def note_purge(self, digest: str) -> None:
        """That of the latest version that purged rows, if any. Copies of earlier values go."""

    @property
    def lacks_checkpoint(self) -> bool:
        """Whether reading the history has been slow for want of one."""

    def checkpoint(self) -> None:
        """Do what makes the next reading quick. It never fails."""


def storage_at(location: Location) -> Storage:
    if isinstance(location, Url):
        from freshsplit._store.bucket.storage import Bucket

        return Bucket(location)
    return Disk(location)
