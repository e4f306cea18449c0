"""Export the files of a ledger as a folder for each split, and in it one for each class."""

import csv
import json
import os
import shutil
from collections import Counter
from pathlib import Path, PurePath
from typing import Any, NamedTuple
from urllib.parse import quote

from freshsplit._inputs.folders import digests
from freshsplit._model.commit import ROW_ID
from freshsplit._model.settings import COMPANIONS, DIGEST, PATH, Settings
from freshsplit._model.words import counted
from freshsplit.errors import InputError

_MAIN = "images"
_UNSAFE = '/\\:*?"<>|%'


class Item(NamedTuple):
    name: str
    """Where the file goes, from the export's folder."""
    row: dict[str, Any]
    companions: dict[str, Path]
    """By where they go."""


def lay_out(place: str, rows: Any, label: str | None, is_sealed: bool) -> list[Item]:
    """A file's name may tell its class, so a sealed one is named by its id."""
    taken: Counter[str] = Counter()
    items, expected, rows = [], {}, rows.to_pylist()
    ways = [json.loads(row.get(COMPANIONS) or "{}") for row in rows]
    is_filed_apart = any("/" in way for each in ways for way in each)
    for row, its_ways in zip(rows, ways, strict=True):
        origin = Path(row[PATH])
        stem = first = _safe(row.get(ROW_ID) or row[DIGEST]) if is_sealed else origin.stem
        inner = "" if row.get(label) is None else _safe(str(row[label]))
        folder = PurePath(place, _MAIN * is_filed_apart, inner)
        # A companion takes the stem of its file, which must then be free whatever the suffix.
        while taken[key := str(folder / f"{stem}{'' if its_ways else origin.suffix}").casefold()]:
            taken[key] += 1
            stem = f"{first}-{taken[key]}"
        taken[key] += 1
        expected[origin], companions = row[DIGEST], {}
        for way, digest in its_ways.items():
            *steps, name = (step for step in way.split("/") if step != "..")
            beside = PurePath(place, steps[0], inner) if steps else folder
            expected[path := Path(os.path.normpath(origin.parent / way))] = digest
            companions[(beside / (stem + name.removeprefix(origin.stem))).as_posix()] = path
        items.append(Item((folder / f"{stem}{origin.suffix}").as_posix(), row, companions))
    pairs = zip(expected, digests(list(expected)), strict=True)
    if changed := [path for path, digest in pairs if digest != expected[path]]:
        raise InputError(
            f"{counted(len(changed), 'file')} of {place} changed after being added, such as "
            f"{changed[0]}.",
            "Put back what was there, or take in the folder as it is with `freshsplit add --sync`.",
        )
    return items


def names_of(items: list[Item]) -> list[str]:
    return [name for item in items for name in (item.name, *item.companions)]


def write_files(staging: Path, items: list[Item], link: bool) -> None:
    for item in items:
        for name, origin in {item.name: item.row[PATH], **item.companions}.items():
            (path := staging / name).parent.mkdir(parents=True, exist_ok=True)
            if link:
                path.symlink_to(origin)
            else:
                shutil.copyfile(origin, path)


def write_ids(path: Path, columns: list[str], items: list[Item]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        names = [name for name in columns if name != COMPANIONS]
        writer = csv.DictWriter(file, names, extrasaction="ignore", lineterminator="\n")
        writer.writeheader()
        writer.writerows(item.row | {PATH: item.name} for item in items)


def write_listing(path: Path, items: list[Item], settings: Settings) -> None:
    """For `load_dataset`, which needs the same columns in every split."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    columns: dict[str, list[str | None]] = {"file_name": [item.name for item in items]}
    for name in filter(None, [*(settings.id or [ROW_ID]), settings.label]):
        columns[name] = [None if row.get(name) is None else str(row[name]) for _, row, _ in items]
    pq.write_table(pa.table(columns, pa.schema(dict.fromkeys(columns, pa.string()))), path)


def _safe(name: str) -> str:
    """
    >>> _safe("../a b"), _safe("..")
    ('%2E.%2Fa b', '%2E.')
    """
    text = "".join(quote(c, safe="") if c in _UNSAFE or c < " " else c for c in name)
    return "%2E" + text[1:] if text.startswith(".") else text
