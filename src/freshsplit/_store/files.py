"""Write files so that they are whole and lasting."""

import os
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from freshsplit.errors import LedgerError


def create(path: Path, content: bytes) -> None:
    """Make a file appear whole, or raise FileExistsError. A rename would overwrite."""
    draft = _beside(path)
    try:
        draft.write_bytes(content)
        flush(draft)
        os.link(draft, path)
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft, which takes the file's place at once if it has been written."""
    draft = _beside(path)
    try:
        yield draft
        if draft.exists():
            flush(draft)
            draft.replace(path)
            flush(path.parent)
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def in_turn(folder: Path) -> Iterator[None]:
    """Wait for other writers. Where a folder cannot be locked, the commit still parts them."""
    with ExitStack() as stack:
        with suppress(ImportError, OSError):
            import fcntl

            stack.callback(os.close, descriptor := os.open(folder, os.O_RDONLY))
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


def _beside(path: Path) -> Path:
    return path.with_name(f".{uuid.uuid4().hex}.tmp")


def flush(path: Path) -> None:
    """Wait until a file, or a folder's list of files, is on the disk."""
    if path.is_dir() and os.name == "nt":  # Windows cannot open a folder
        return
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LedgerError(
            f"Cannot write to {folder}: {error.strerror or error}.",
            "Check the path, its permissions and the free space, then run the command again.",
        ) from error
