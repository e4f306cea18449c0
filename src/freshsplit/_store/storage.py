"""Where a ledger's files are kept. A name is a path inside the ledger, with `/` between its steps.

A file may be a folder of parts. Every method may raise OSError.
"""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol

from freshsplit._store.disk import Disk


class Storage(Protocol):
    location: Path
    """What messages call it."""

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

    def delete(self, name: str) -> None:
        """A file, or a folder with all that is in it, if it is there."""

    def lock(self) -> AbstractContextManager[None]:
        """Wait for other writers, where that is possible. If not, `create` still parts them."""


def storage_at(location: Path) -> Storage:
    return Disk(location)
