"""The values folder, which is each copy's own: files come back to it, and purges clear it."""

import fnmatch
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path, PurePosixPath

from freshsplit._model.commit import File
from freshsplit._store import cache, files, format, parts, receipts
from freshsplit._store.snapshot import Snapshot
from freshsplit._store.storage import Storage


def restore(storage: Storage, file: File, writer: Callable[[Path], object]) -> None:
    """Write a values file anew.

    Its bytes may differ from the first writer's, so an empty file beside it names its digest.
    """
    with files.writing_to(storage.location / format.VALUES), storage.upload(file.path) as path:
        writer(path)
        with suppress(FileExistsError):
            storage.create(f"{file.path}.{parts.digest(path, reads_parts=False)}", b"")


def was_restored(storage: Storage, file: File) -> bool:
    names = [f"{format.VALUES}/{name}" for name in storage.list(format.VALUES)]
    return file.path in names and any(name.startswith(f"{file.path}.") for name in names)


def is_whole(storage: Storage, file: File) -> bool:
    return storage.size(file.path) is not None and (
        (found := parts.digest(storage.local_path(file.path))) == file.sha256
        or storage.size(f"{file.path}.{found}") is not None
    )


def purged_but_present(snapshot: Snapshot) -> list[str]:
    names = (name for commit in snapshot.commits for name in commit.replaced)
    return [name for name in names if snapshot.storage.size(name) is not None]


def sweep(snapshot: Snapshot) -> None:
    """Delete what may hold purged rows: the cache, results, and values files of other histories.

    Only those of a writer who may yet make the next version stay.
    """
    storage = snapshot.storage
    own = {PurePosixPath(part.values.file.path).name for part in snapshot.all_parts}
    made = [int(PurePosixPath(name).name[:6]) for name in receipts.names(storage).values()]
    with files.writing_to(storage.location / format.VALUES):
        cache.clear(storage)
        for folder in (format.RESULTS, format.CALLS, format.MEMO):
            storage.delete(folder)
        names = storage.list(format.VALUES)
        for name in fnmatch.filter(names, "[0-9]*-*.parquet*") + fnmatch.filter(names, "*.tmp"):
            file, number = ".".join(name.split(".")[:2]), name.partition("-")[0]
            is_open = number.isdecimal() and int(number) > max([snapshot.version, *made])
            if file not in own and not is_open:
                storage.delete(f"{format.VALUES}/{name}")
