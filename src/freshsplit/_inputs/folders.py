"""A folder of pictures, sounds or any files, as a table with a row for each."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

from freshsplit._model.settings import DIGEST, PATH
from freshsplit._model.splits import usual_level
from freshsplit._model.warnings import warn
from freshsplit._model.words import counted, quoted
from freshsplit.errors import InputError

if TYPE_CHECKING:
    import pyarrow as pa

LABEL, SPLIT = "label", "split"
EXPORT_MANIFEST = ".freshsplit-export.json"

_CLUTTER = ("thumbs.db", "desktop.ini", "__macosx", "_success", "_metadata", "_common_metadata")
_WRITERS_MARKS = ("_committed_", "_started_", "_temporary")


def parts_of(path: Path) -> list[Path]:
    """What the Spark engine writes in place of a file is a folder of parts."""
    return (
        sorted(part for part in path.iterdir() if not is_clutter(part.name))
        if path.is_dir()
        else [path]
    )


def is_clutter(name: str) -> bool:
    """What operating systems, and writers of Parquet, leave beside the data."""
    return name.startswith((".", *_WRITERS_MARKS)) or name.lower() in _CLUTTER


def files_in(folder: Path) -> list[Path]:
    """At any depth, in order. A ledger or an export inside the folder is no part of it."""

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename} cannot be listed: {error.strerror}.") from error

    found = []
    for root, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        is_ours = EXPORT_MANIFEST in names or {"versions", "moves"} <= set(folders)
        if is_ours and root != str(folder):
            folders.clear()
        else:
            folders[:] = [name for name in folders if not is_clutter(name)]
            found += [Path(root, name) for name in names if not is_clutter(name)]
    return sorted(found)


def catalogue(folder: Path, files: Sequence[Path]) -> pa.Table:
    """The first subfolder is the class; or the split, if all have names such as `train`."""
    import pyarrow as pa

    steps = {path: path.relative_to(folder).parts[:-1] for path in files}
    tops = {found[0] for found in steps.values() if found}
    if tops and (loose := [path for path in files if not steps[path]]):
        warn(
            f"Skipped {counted(len(loose), 'file')} beside the subfolders of {folder.name}, "
            f"such as {quoted(loose[0].name)}."
        )
        files = [path for path in files if steps[path]]
    if unspelled := [path for path in files if str(path).encode(errors="ignore") != bytes(path)]:
        raise InputError(f"The name of {bytes(unspelled[0])!r} is not UTF-8.", "Rename it.")
    has_splits = bool(tops) and all(usual_level(top) is not None for top in tops)
    columns: dict[str, Sequence[str | None]] = {PATH: list(map(str, files))}
    for depth, name in enumerate([SPLIT, LABEL] if has_splits else [LABEL]):
        if any(cells := [next(iter(steps[path][depth:]), None) for path in files]):
            columns[name] = cells
    return pa.table({**columns, DIGEST: digests(files)})


def digests(files: Sequence[Path]) -> list[str]:
    try:
        with ThreadPoolExecutor() as pool:
            return list(pool.map(sha256, files))
    except OSError as error:
        raise InputError(
            f"{error.filename} cannot be read: {error.strerror}.",
            "If a ledger's folder of files has moved, give its new place to `freshsplit restore`.",
        ) from error


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
