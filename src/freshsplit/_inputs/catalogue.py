"""A folder of pictures, sounds or any files, as a table with a row for each."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from freshsplit._inputs.companions import MAIN_FOLDERS, find_companions
from freshsplit._inputs.folders import digests
from freshsplit._model.settings import COMPANIONS, DIGEST, PATH
from freshsplit._model.splits import usual_level
from freshsplit._model.warnings import warn
from freshsplit._model.words import counted, quoted
from freshsplit.errors import InputError

LABEL, SPLIT = "label", "split"


def catalogue(folder: Path, files: Sequence[Path]) -> pa.Table:
    """The first subfolder is the class; or the split, if all have names such as `train`."""
    if unspelled := [path for path in files if str(path).encode(errors="ignore") != bytes(path)]:
        raise InputError(f"The name of {bytes(unspelled[0])!r} is not UTF-8.", "Rename it.")
    rows, strays = find_companions([path.relative_to(folder) for path in files])
    _note_skipped(strays, f"of {folder.name} with no single picture or recording to go with")
    steps = {path: path.parts[:-1] for path in rows}
    if strays or any(rows.values()):
        steps = _without_kinds(steps)
    tops = {found[0] for found in steps.values() if found}
    if tops:
        _note_skipped([p for p in rows if not steps[p]], f"beside the subfolders of {folder.name}")
        rows = {path: others for path, others in rows.items() if steps[path]}
    has_splits = bool(tops) and all(usual_level(top) is not None for top in tops)
    columns: dict[str, Sequence[str | None]] = {PATH: [str(folder / path) for path in rows]}
    for depth, name in enumerate([SPLIT, LABEL] if has_splits else [LABEL]):
        if any(cells := [next(iter(steps[path][depth:]), None) for path in rows]):
            columns[name] = cells
    columns[DIGEST] = digests([folder / path for path in rows])
    if others := sorted({other for each in rows.values() for other in each}):
        digest = dict(zip(others, digests([folder / other for other in others]), strict=True))
        columns[COMPANIONS] = [
            json.dumps({_way(folder / path, folder / other): digest[other] for other in each})
            for path, each in rows.items()
        ]
    return pa.table(columns)


def _way(start: Path, end: Path) -> str:
    return Path(os.path.relpath(end, start.parent)).as_posix()


def _without_kinds(steps: dict[Path, tuple[str, ...]]) -> dict[Path, tuple[str, ...]]:
    """Beside annotations, a folder such as `images` is no class, and nor is the only one."""
    steps = {
        path: tuple(step for step in found if step.lower() not in MAIN_FOLDERS)
        for path, found in steps.items()
    }
    if len({found[:1] for found in steps.values()}) == 1:
        return {path: found[1:] for path, found in steps.items()}
    return steps


def _note_skipped(paths: Sequence[Path], which: str) -> None:
    if paths:
        warn(f"Skipped {counted(len(paths), 'file')} {which}, such as {quoted(paths[0].name)}.")
