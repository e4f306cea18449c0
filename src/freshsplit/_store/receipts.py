"""A copy of each version, under a name that no other can have.

Two teammates' versions of one number collide in git, and one may be dropped without a trace.
Their receipts do not collide, so a merge keeps both and the fork shows.
"""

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
    found = sorted((folder / format.RECEIPTS).glob("[0-9]*-*.json"))
    return {path.name.partition("-")[2][:64]: path for path in found}


def digests(folder: Path) -> set[str | None]:
    return set(paths(folder))
