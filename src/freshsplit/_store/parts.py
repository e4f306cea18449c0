"""A file that freshsplit writes may be a folder of parts, each named `NUMBER-SHA256.FORMAT`."""

import hashlib
import os
import shutil
import stat
from pathlib import Path

from freshsplit._inputs.folders import parts_of, sha256


def size(path: Path | str) -> int:
    status = os.stat(path)  # noqa: PTH116 (a path is slow to make)
    if not stat.S_ISDIR(status.st_mode):
        return status.st_size
    return sum(part.stat().st_size for part in parts_of(Path(path)))


def digest(path: Path, reads_parts: bool = True) -> str:
    """That of a folder is of its parts' digests, which their names give without any reading."""
    if not path.is_dir():
        return sha256(path)
    found = (
        sha256(part) if reads_parts else part.stem.partition("-")[2] for part in parts_of(path)
    )
    return hashlib.sha256("".join(found).encode()).hexdigest()


def delete(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
