"""An export's folder: replace what an earlier export wrote, and touch nothing else."""

import json
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath

from freshsplit._inputs.folders import EXPORT_MANIFEST, sha256
from freshsplit._store import files, format, parts
from freshsplit._store.snapshot import Snapshot
from freshsplit.errors import LedgerError

_LINK = "link to "
_CURE = "Move or delete it, or export to another folder."


@contextmanager
def replacing_export(
    folder: Path, names: Sequence[str], snapshot: Snapshot | None, **terms: object
) -> Iterator[Path]:
    """Yield a place to write the named files, and then swap them for the earlier export's.

    The manifest records the `terms` too. The files may come with one of their own.
    """
    ledger = snapshot.folder if snapshot else None
    if isinstance(ledger, Path) and folder.resolve().is_relative_to(ledger.resolve()):
        raise LedgerError(f"{folder} is inside the ledger.", "Export to a folder of its own.")
    with files.writing_to(folder):
        earlier = check_replaceable(folder, names)
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".freshsplit-", dir=folder) as scratch:
            staging = Path(scratch).absolute()
            staging.chmod(0o711)  # Spark's executors may run as another user
            yield staging
            if not (manifest := staging / EXPORT_MANIFEST).exists():
                digests = {name: _digest(staging / name) for name in names}
                origin = (
                    {"version": snapshot.version, "digest": snapshot.digest} if snapshot else {}
                )
                manifest.write_bytes(format.to_json({**origin, **terms, "files": digests}))
            # The old go first: a crash must not leave an old test set beside a new training set.
            for name in earlier:
                parts.delete(folder / name)
            for inner in sorted(_folders(earlier), reverse=True):
                with suppress(OSError):  # it holds someone else's files
                    (folder / inner).rmdir()
            for name in (EXPORT_MANIFEST, *names):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (staging / name).replace(folder / name)


def unpack_export(archive: zipfile.ZipFile, folder: Path) -> None:
    """Put a server's export in the place of an earlier one."""
    names = [name for name in archive.namelist() if name != EXPORT_MANIFEST]
    if not all(map(_is_inside, names)):
        raise LedgerError("The download names a file outside its folder.", "Check the server.")
    with replacing_export(folder, names, None) as staging:
        archive.extractall(staging)


def check_replaceable(folder: Path, names: Sequence[str]) -> dict[str, str]:
    """Returns the files of the earlier export, with their digests."""
    earlier = read_manifest(folder)
    ours = _folders(earlier)
    for inner in sorted(_folders([*names, *earlier])):
        path = folder / inner
        # Filling a folder of the user's own would mix the splits with whatever is there.
        is_theirs = path.exists() and inner not in ours and (path.is_file() or any(path.iterdir()))
        if path.is_symlink() or is_theirs:
            raise LedgerError(f"{path} exists, and freshsplit did not make it.", _CURE)
    for name in {*names, *earlier}:
        path = folder / name
        if (path.exists() or path.is_symlink()) and not _is_as_written(path, earlier.get(name, "")):
            how = "has been changed since it was exported" if name in earlier else "exists"
            raise LedgerError(f"{path} {how}, and freshsplit replaces only what it wrote.", _CURE)
    return earlier


def _is_as_written(path: Path, digest: str) -> bool:
    """A tool such as DVC turns links into copies, and copies into links to its cache."""
    if _digest(path) == digest:
        return True
    if digest.startswith(_LINK) and (origin := Path(digest.removeprefix(_LINK))).is_file():
        digest = sha256(origin)
    return path.is_file() and sha256(path) == digest


def _digest(path: Path) -> str | None:
    if path.is_symlink():
        return f"{_LINK}{path.readlink()}"
    if path.is_dir():  # of parts, which are too large for one machine to read
        return f"{parts.size(path)} bytes in {parts.digest(path, reads_parts=False)}"
    return sha256(path) if path.is_file() else None


def _folders(names: Sequence[str] | dict[str, str]) -> set[PurePath]:
    return {inner for name in names for inner in PurePath(name).parents[:-1]}


def _is_inside(name: str) -> bool:
    return not PurePath(name).anchor and ".." not in PurePath(name).parts


def read_manifest(folder: Path) -> dict[str, str]:
    path = folder / EXPORT_MANIFEST
    if not path.exists():
        return {}
    try:
        listed = json.loads(path.read_bytes())["files"].items()
        return {name: digest for name, digest in listed if _is_inside(name)}
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise LedgerError(
            f"{path} is damaged, so the files of the last export are not known.",
            "Delete it along with those files, or export to another folder.",
        ) from error
