"""Files that a command reads from a bucket or writes to one, by way of a temporary folder."""

import glob
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fnmatch import fnmatchcase
from itertools import takewhile
from pathlib import Path

from freshsplit._inputs import folders, formats
from freshsplit._inputs.sources import files_in_bucket
from freshsplit._model.urls import Url, copy_in
from freshsplit._store import exports
from freshsplit._store.bucket.connection import BucketError, DeniedError
from freshsplit._store.bucket.objects import Objects, at_once
from freshsplit.errors import InputError


def fetch(url: Url, scratch: Path, tables_only: bool) -> Path:
    """A file, a folder, or what a pattern matches. Returns the same on this machine."""
    top, path = url.top, copy_in(scratch, url)
    objects = Objects(top)
    with suppress(DeniedError):  # it may be a folder, which the role may read
        if objects.size(url.key):
            objects.download(url.key, path)
            return path
    base = "/".join(takewhile(lambda step: not glob.has_magic(step), url.key.split("/")))
    pattern = url.key.removeprefix(base).lstrip("/")
    found = objects.under(base)
    inner = {folder.as_posix() for name in found for folder in Path(name).parents}
    names = [name for name in found if name not in inner and _may_match(name, pattern)]
    if not names:
        if objects.size(url.key) is None:
            raise InputError(f"There is no file {url}.", "Check the address.")
        objects.download(url.key, path)
        return path
    shown = [name for name in map(Path, names) if not any(map(folders.is_clutter, name.parts))]
    if tables_only and not pattern and 2 * sum(map(formats.is_table, shown)) < len(shown):
        raise files_in_bucket(url.name)
    keys = [f"{base}/{name}".lstrip("/") for name in names]
    at_once(lambda key: objects.download(key, copy_in(scratch, top / key)), keys)
    return path


def _may_match(name: str, pattern: str) -> bool:
    """Itself, or a folder that it lies in. The pattern is applied again to the copies."""
    if "**" in pattern:
        return fnmatchcase(name, f"{pattern.replace('**/', '*')}*")
    steps = pattern.split("/") if pattern else []
    return len(steps) <= name.count("/") + 1 and all(map(fnmatchcase, name.split("/"), steps))


@contextmanager
def writing(url: Url, scratch: Path) -> Iterator[Path]:
    """Yield a file or folder that looks like the one in the bucket, and then send what changed.

    So what may be replaced is decided as on a disk.
    """
    objects, path = Objects(url), copy_in(scratch, url)
    path.parent.mkdir(parents=True, exist_ok=True)
    if children := objects.children():
        _imitate(objects, [name for name, entry in children.items() if entry], [*children], path)
    elif objects.is_file():
        objects.download("", path)
    before = _stamps(path)
    yield path
    after = _stamps(path)
    if path.is_file():
        return _send_file(objects, path) if after != before else None
    # The old go first: a crash must not leave an old test set beside a new training set.
    new = [name for name in after if after[name] != before.get(name)]
    manifest = [name for name in new if name == folders.EXPORT_MANIFEST]
    objects.delete([n for n in before if after.get(n) != before[n] and n not in manifest])
    for names in (manifest, [name for name in new if name not in manifest]):
        at_once(lambda name: objects.put(name, path / name), names)


def _imitate(objects: Objects, files: list[str], every: list[str], folder: Path) -> None:
    """An earlier export comes whole, to be checked. Of other files only the names matter."""
    with suppress(FileNotFoundError):
        objects.download(folders.EXPORT_MANIFEST, folder / folders.EXPORT_MANIFEST)
    earlier = exports.read_manifest(folder)
    tops, names = {name.partition("/")[0] for name in earlier}, list(files)
    for top in {*every} - {*files}:
        names += [f"{top}/{name}" for name in (objects.under(top) if top in tops else ["other"])]
    ours = [name for name in names if name in earlier or name.rpartition("/")[0] in earlier]
    at_once(lambda name: objects.download(name, folder / name), ours)
    for name in sorted(names, reverse=True):
        if not (path := folder / name).exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("?")


def _send_file(objects: Objects, path: Path) -> None:
    """A pick is on record by now, and cannot give its rows again."""
    try:
        objects.put("", path)
    except BucketError as error:
        kept = shutil.move(path, tempfile.mkdtemp(prefix="freshsplit-"))
        cause = str(error).partition("\n")[0]
        raise BucketError(cause, f"The work is done, and its file is at {kept}.") from error


def _stamps(path: Path) -> dict[str, tuple[int, int]]:
    found = ((each, each.lstat()) for each in [path, *path.rglob("*")] if each.is_file())
    return {p.relative_to(path).as_posix(): (s.st_ino, s.st_ctime_ns) for p, s in found}
