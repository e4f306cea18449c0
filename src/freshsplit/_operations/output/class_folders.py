"""Export the files of a ledger as a folder for each split, and in it one for each class."""

import csv
import json
import os
import shutil
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any, NamedTuple
from urllib.parse import quote

from freshsplit._inputs.folders import sha256
from freshsplit._inputs.memo import Memo
from freshsplit._model.commit import ROW_ID
from freshsplit._model.settings import (
    ANNOTATING,
    ANNOTATIONS,
    COMPANIONS,
    DETAILS,
    DIGEST,
    PATH,
    Settings,
)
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
    items, rows = [], rows.to_pylist()
    refuse_changed(place, rows)
    ways = [json.loads(row.get(COMPANIONS) or "{}") for row in rows]
    is_filed_apart = any("/" in way for each in ways for way in each)
    for row, its_ways in zip(rows, ways, strict=True):
        origin = Path(row[PATH])
        stem = first = _safe(row.get(ROW_ID) or row[DIGEST]) if is_sealed else origin.stem
        inner = "" if row.get(label) is None or ANNOTATIONS in row else _safe(str(row[label]))
        folder = PurePath(place, _MAIN * is_filed_apart, inner)
        # A companion takes the stem of its file, which must then be free whatever the suffix.
        while taken[key := str(folder / f"{stem}{'' if its_ways else origin.suffix}").casefold()]:
            taken[key] += 1
            stem = f"{first}-{taken[key]}"
        taken[key] += 1
        companions = {}
        for way, path in zip(its_ways, companions_of(row), strict=True):
            *steps, name = (step for step in way.split("/") if step != "..")
            beside = PurePath(place, steps[0], inner) if steps else folder
            companions[(beside / (stem + name.removeprefix(origin.stem))).as_posix()] = path
        items.append(Item((folder / f"{stem}{origin.suffix}").as_posix(), row, companions))
    return items


def companions_of(row: Mapping[str, Any]) -> dict[Path, str]:
    """With their digests."""
    ways = json.loads(row[COMPANIONS]) if row.get(COMPANIONS) else {}
    return {Path(os.path.normpath(Path(row[PATH]).parent / way)): ways[way] for way in ways}


def refuse_changed(place: str, rows: Sequence[Mapping[str, Any]]) -> None:
    expected = {row[PATH]: row[DIGEST] for row in rows}
    expected |= {str(path): each for row in rows for path, each in companions_of(row).items()}
    pairs = zip(expected, Memo().each(DIGEST, [*expected], sha256), strict=True)
    if changed := [path for path, digest in pairs if digest != expected[path]]:
        raise InputError(
            f"{counted(len(changed), 'file')} of {place} changed after being added, such as "
            f"{changed[0]}.",
            "Put back what was there, or take in the folder as it is with `freshsplit add --sync`.",
        )


def names_of(items: list[Item]) -> list[str]:
    return [name for item in items for name in (item.name, *item.companions)]


def write_files(staging: Path, items: list[Item], link: bool) -> None:
    for item in items:
        place_files(staging, {item.name: item.row[PATH], **item.companions}, link)


def place_files(
    staging: Path, origins: Mapping[str, Path | str], link: bool, is_hard: bool = False
) -> None:
    for folder in {name.rpartition("/")[0] for name in origins}:
        (staging / folder).mkdir(parents=True, exist_ok=True)
    for name, origin in origins.items():
        if link and is_hard:
            with suppress(OSError):  # as on another disk
                os.link(os.path.realpath(origin), f"{staging}/{name}")
                continue
        (os.symlink if link else shutil.copyfile)(origin, f"{staging}/{name}")


def write_ids(path: Path, columns: list[str], rows: Iterable[tuple[str, dict[str, Any]]]) -> None:
    """Each row comes with its file's new name."""
    unlisted = (*ANNOTATING, "label") if {ANNOTATIONS, DETAILS} <= {*columns} else [COMPANIONS]
    with path.open("w", encoding="utf-8", newline="") as file:
        names = [name for name in columns if name not in unlisted]
        writer = csv.DictWriter(file, names, extrasaction="ignore", lineterminator="\n")
        writer.writeheader()
        writer.writerows(row | {PATH: name} for name, row in rows)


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
