"""Write files so that they are whole and lasting."""

import errno
import os
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from freshsplit._inputs.folders import parts_of
from freshsplit._model.urls import Location
from freshsplit._store import parts
from freshsplit.errors import LedgerError

_CURES: dict[int | None, str] = {
    **dict.fromkeys((errno.EACCES, errno.EPERM, errno.EROFS), "Check its permissions"),
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT), "Make room on the disk"),
}
_NOT_SUPPORTED = errno.EPERM, errno.ENOTSUP, errno.ENOSYS, errno.EINVAL


def create(path: Path, content: bytes) -> None:
    """Make a file appear whole, or raise FileExistsError. A rename would overwrite."""
    draft = _beside(path)
    try:
        draft.write_bytes(content)
        flush(draft)
        _link(draft, path)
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
            for written in dict.fromkeys([*parts_of(draft), draft]):
                flush(written)
            draft.replace(path)
            flush(path.parent)
    finally:
        with suppress(OSError):
            parts.delete(draft)


@contextmanager
def write_lock(folder: Path, what: str = "") -> Iterator[None]:
    """Wait for other writers. Where a folder cannot be locked, the commit still parts them."""
    with ExitStack() as stack:
        with suppress(OSError):
            stack.enter_context(_locked(folder, what))
        yield


@contextmanager
def _locked(folder: Path, what: str) -> Iterator[None]:
    from filelock import FileLock

    folder.stat()  # filelock would make it
    path = folder / f".{what or 'versions'}.lock.tmp"
    lock = FileLock(path, mode=0o666, poll_interval=0.01, fallback_to_soft=False)
    try:
        lock.acquire()
    except OSError as error:
        if error.errno in (errno.ENOLCK, *_NOT_SUPPORTED):  # so nobody holds it
            with suppress(OSError):
                path.unlink()
        raise
    try:
        yield
    finally:  # whoever waits for it sees that it has gone, and makes another
        with suppress(OSError):
            path.unlink()
        lock.release()


def _link(draft: Path, path: Path) -> None:
    try:
        os.link(draft, path)
    except OSError as error:
        if error.errno not in (errno.EXDEV, *_NOT_SUPPORTED):
            raise
        _rename_if_absent(draft, path)


def _rename_if_absent(draft: Path, path: Path) -> None:
    """Without hard links, a lock makes one step of the two."""
    with ExitStack() as stack:
        try:
            stack.enter_context(_locked(path.parent, "create"))
        except OSError as error:
            raise LedgerError(
                f"The file system of {path.parent} has neither hard links nor locks, so it cannot "
                "keep two writers apart.",
                "Keep the ledger on a local disk. For a mounted bucket, give its address instead.",
            ) from error
        if path.exists():
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), str(path))
        draft.rename(path)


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
def writing_to(folder: Location) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cure = _CURES.get(error.errno, "Check the path")
        raise LedgerError(
            f"Cannot write to {folder}: {error.strerror or error}.",
            f"{cure}, then run the command again.",
        ) from error
