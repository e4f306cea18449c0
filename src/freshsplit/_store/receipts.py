"""A copy of each version, under a name that no other can have.

Two teammates' versions of one number collide in git, and one may be dropped without a trace.
Their receipts do not collide, so a merge keeps both and the fork shows.
"""

import fnmatch
from contextlib import suppress
from pathlib import Path

from freshsplit._store import files, format


def write(folder: Path, version: int, content: bytes) -> None:
    path = folder / format.RECEIPTS / f"{version:06}-{format.digest(content)}.json"
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        with suppress(FileExistsError):
            files.create(path, content)
        files.flush(path.parent)


def paths(folder: Path) -> dict[str, Path]:
    """By the digest in the name."""
    return {digest: folder / format.RECEIPTS / name for digest, name in _names(folder).items()}


def digests(folder: Path) -> set[str | None]:
    return set(_names(folder))


def _names(folder: Path) -> dict[str, str]:
    found = fnmatch.filter(format.names_in(folder / format.RECEIPTS), "[0-9]*-*.json")
    return {name.partition("-")[2][:64]: name for name in sorted(found)}
