"""Folders that the executors can write to, though they may run as another user.

Such a folder is open to all, but has a random name, and lies in one that only its owner can list.
"""

import shutil
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

READABLE, PASSABLE, _OPEN = 0o644, 0o711, 0o777


def open_folder(parent: Path) -> Path:
    parent.chmod(PASSABLE | parent.stat().st_mode & stat.S_ISGID)
    (folder := parent.absolute() / f".{uuid.uuid4().hex}").mkdir()
    folder.chmod(_OPEN)
    return folder


@contextmanager
def inbox(folder: Path) -> Iterator[Path]:
    """Make a folder, and yield one inside it that lasts until its files have been moved out."""
    folder.mkdir()
    mode, inner = folder.stat().st_mode, open_folder(folder)
    try:
        yield inner
    finally:
        shutil.rmtree(inner)
        folder.chmod(mode)


def copy_into(folder: Path, path: Path) -> Path:
    copy = Path((shutil.copytree if path.is_dir() else shutil.copyfile)(path, folder / path.name))
    for each in [copy, *copy.rglob("*")]:
        each.chmod(READABLE | PASSABLE * each.is_dir())
    return copy
