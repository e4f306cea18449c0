"""The values folder, which is each copy's own: files come back to it, and purges clear it."""

import glob
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from freshsplit._inputs.folders import sha256
from freshsplit._model.commit import File, History
from freshsplit._store import cache, files, format, parts, receipts


@contextmanager
def restoring(path: Path) -> Iterator[Path]:
    """Yield where to write a values file anew. If nothing is written, nothing changes.

    Its bytes may differ from the first writer's, so an empty file beside it names its digest.
    """
    with files.writing_to(path.parent):
        path.parent.mkdir(exist_ok=True)
        with files.replacing(path) as draft:
            yield draft
            if draft.exists():
                _mark(path, sha256(draft)).touch()
                if path.is_dir():
                    parts.delete(path)
                files.flush(path.parent)


def was_restored(path: Path) -> bool:
    return path.exists() and any(path.parent.glob(f"{glob.escape(path.name)}.*"))


def is_whole(folder: Path, file: File) -> bool:
    path = folder / file.path
    return path.exists() and (
        (found := parts.digest(path)) == file.sha256 or _mark(path, found).exists()
    )


def purged_but_present(history: History) -> list[str]:
    paths = (path for commit in history.commits for path in commit.replaced)
    return [path for path in paths if (history.folder / path).exists()]


def sweep(history: History) -> None:
    """Delete what may hold purged rows: the cache, and values files that are not this history's.

    Only those of a writer who may yet make the next version stay.
    """
    own = {history.path_of(part).name for part in history.all_parts}
    made = max((int(path.name[:6]) for path in receipts.paths(history.folder).values()), default=0)
    folder = history.folder / format.VALUES
    with files.writing_to(folder):
        cache.clear(history)
        for path in (*folder.glob("[0-9]*-*.parquet*"), *folder.glob("*.tmp")):
            name, number = ".".join(path.name.split(".")[:2]), path.name.partition("-")[0]
            is_open = number.isdecimal() and int(number) > max(history.version, made)
            if name not in own and not is_open:
                parts.delete(path)
        if folder.is_dir():
            files.flush(folder)


def _mark(path: Path, digest: str) -> Path:
    return path.with_name(f"{path.name}.{digest}")
