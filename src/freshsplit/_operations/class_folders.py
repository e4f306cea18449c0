"""Export the files of a ledger as a folder for each split, and in it one for each class."""

import csv
import shutil
from collections import Counter
from pathlib import Path, PurePath
from typing import Any, NamedTuple
from urllib.parse import quote

from freshsplit._inputs.folders import digests
from freshsplit._model.commit import ROW_ID
from freshsplit._model.settings import DIGEST, PATH, Settings
from freshsplit._model.words import counted
from freshsplit.errors import InputError

_UNSAFE = '/\\:*?"<>|%'


class Item(NamedTuple):
    name: str
    """Where the file goes, from the export's folder."""
    row: dict[str, Any]


def lay_out(place: str, rows: Any, label: str | None, is_sealed: bool) -> list[Item]:
    """A file's name may tell its class, so a sealed one is named by its id."""
    taken: Counter[str] = Counter()
    items = []
    for row in rows.to_pylist():
        origin = PurePath(row[PATH])
        stem = _safe(row.get(ROW_ID) or row[DIGEST]) if is_sealed else origin.stem
        folder = PurePath(place, "" if row.get(label) is None else _safe(str(row[label])))
        name = folder / f"{stem}{origin.suffix}"
        while taken[key := str(name).casefold()]:
            taken[key] += 1
            name = folder / f"{stem}-{taken[key]}{origin.suffix}"
        taken[key] += 1
        items.append(Item(name.as_posix(), row))
    origins = [Path(item.row[PATH]) for item in items]
    pairs = zip(origins, digests(origins), items, strict=True)
    if changed := [path for path, digest, item in pairs if digest != item.row[DIGEST]]:
        raise InputError(
            f"{counted(len(changed), 'file')} of {place} changed after being added, such as "
            f"{changed[0]}.",
            "Put back what was there, or take in the folder as it is with `freshsplit add --sync`.",
        )
    return items


def write(staging: Path, place: str, columns: list[str], items: list[Item], link: bool) -> None:
    """The files, and a list of them that has their ids."""
    for name, row in items:
        (path := staging / name).parent.mkdir(parents=True, exist_ok=True)
        if link:
            path.symlink_to(row[PATH])
        else:
            shutil.copyfile(row[PATH], path)
    with (staging / f"{place}.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, columns, lineterminator="\n")
        writer.writeheader()
        writer.writerows(row | {PATH: name} for name, row in items)


def write_listing(path: Path, items: list[Item], settings: Settings) -> None:
    """For `load_dataset`, which needs the same columns in every split."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    columns: dict[str, list[str | None]] = {"file_name": [item.name for item in items]}
    for name in filter(None, [*(settings.id or [ROW_ID]), settings.label]):
        columns[name] = [None if row.get(name) is None else str(row[name]) for _, row in items]
    pq.write_table(pa.table(columns, pa.schema(dict.fromkeys(columns, pa.string()))), path)


def _safe(name: str) -> str:
    """
    >>> _safe("../a b"), _safe("..")
    ('%2E.%2Fa b', '%2E.')
    """
    text = "".join(quote(c, safe="") if c in _UNSAFE or c < " " else c for c in name)
    return "%2E" + text[1:] if text.startswith(".") else text
