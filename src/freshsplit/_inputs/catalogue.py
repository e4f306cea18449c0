"""A folder of pictures, sounds or any files, as a table with a row for each."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from freshsplit._inputs import dicom
from freshsplit._inputs.companions import MAIN_FOLDERS, find_companions
from freshsplit._inputs.folders import sha256
from freshsplit._inputs.memo import Memo
from freshsplit._model.settings import COMPANIONS, DIGEST, PATH
from freshsplit._model.splits import usual_level
from freshsplit._model.warnings import warn
from freshsplit._model.words import counted, quoted

LABEL, SPLIT = "label", "split"


def catalogue(folder: Path, files: Sequence[Path], memo: Memo) -> pa.Table:
    """The first subfolder is the class; or the split, if all have names such as `train`."""
    rows, strays = find_companions([path.relative_to(folder) for path in files])
    _note_skipped(strays, f"of {folder.name} with no single picture or recording to go with")
    if are_scans := dicom.are_scans([str(folder / path) for path in rows], memo):
        rows = _only_scans(folder, rows, memo)
    steps = {path: path.parts[:-1] for path in rows}
    if strays or any(rows.values()):
        steps = _without_kinds(steps)
    tops = {found[0] for found in steps.values() if found}
    if tops and not are_scans:
        _note_skipped([p for p in rows if not steps[p]], f"beside the subfolders of {folder.name}")
        rows = {path: others for path, others in rows.items() if steps[path]}
    has_splits = bool(tops) and all(usual_level(top) is not None for top in tops)
    paths = [str(folder / path) for path in rows]
    columns: dict[str, Sequence[str | None]] = {PATH: paths}
    for depth, name in enumerate([SPLIT, LABEL] if has_splits else [LABEL]):
        if any(cells := [next(iter(steps[path][depth:]), None) for path in rows]):
            columns[name] = cells
    columns[DIGEST] = memo.each(DIGEST, paths, sha256)
    if any(rows.values()):
        others = ([str(folder / other) for other in each] for each in rows.values())
        columns[COMPANIONS] = ways_to([*zip(paths, others, strict=True)], memo)
    if are_scans:
        columns |= (told := dicom.columns_of(paths, memo))
        if LABEL in columns and not dicom.are_classes(columns[LABEL], told):
            del columns[LABEL]
    return pa.table(columns, pa.schema(dict.fromkeys(columns, pa.string())))


def ways_to(companions: Sequence[tuple[str, Sequence[str]]], memo: Memo) -> list[str]:
    """For each file, the way from it to each of its companions, with that one's digest."""
    others = sorted({other for _, each in companions for other in each})
    digest = dict(zip(others, memo.each(DIGEST, others, sha256), strict=True))
    return [
        json.dumps({_way(Path(path), other): digest[other] for other in each})
        for path, each in companions
    ]


def _way(start: Path, end: str) -> str:
    return Path(os.path.relpath(end, start.parent)).as_posix()


def _only_scans(folder: Path, rows: dict[Path, list[Path]], memo: Memo) -> dict[Path, list[Path]]:
    """A disc has an index too, and often a viewer. A scan's suffix may be none, or digits."""
    are_scans = memo.each("is_scan", [str(folder / path) for path in rows], dicom.is_scan)
    is_kept = {
        path: (is_scan or not path.suffix[1:].isalpha()) and path.name.lower() != dicom.INDEX
        for path, is_scan in zip(rows, are_scans, strict=True)
    }
    _note_skipped([path for path in rows if not is_kept[path]], "beside the scans")
    return {path: others for path, others in rows.items() if is_kept[path]}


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
