"""A JSON file as one that has an object for each row, within the limits of size and depth."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from freshsplit._inputs.sources import Source
from freshsplit._inputs.unpacking import refuse_long_lines, too_long
from freshsplit._model.limits import DEEPEST_JSON, LARGEST_DOCUMENT
from freshsplit._model.words import fold, quoted_list
from freshsplit.errors import InputError

_CHUNK, _ENOUGH = 2**22, 4096
_NO_STRUCTURE = bytes(set(range(256)) - set(b'[]{}"'))
_STEPS = np.array([(byte in b"[{") - (byte in b"]}") for byte in range(256)], dtype=np.int8)


def as_records(source: Source, path: Path, scratch: Path) -> tuple[Path, bool]:
    """Also returns whether the objects stand in one array."""
    with path.open("rb") as text:
        is_array = text.read(_ENOUGH).lstrip().startswith(b"[")
    is_small = path.stat().st_size <= LARGEST_DOCUMENT
    if not is_array and not is_small:
        refuse_long_lines(source, path)
    is_lines = is_array or source.name.lower().endswith((".jsonl", ".ndjson"))
    if _count_values(source, path) == 1 and not is_lines:
        if not is_small:
            raise too_long(source)
        if (rows := _unwrapped(source, path)) is not None:
            with (path := scratch / "records").open("w", encoding="utf-8") as lines:
                lines.writelines(json.dumps(row) + "\n" for row in rows)
    if not is_array:
        refuse_long_lines(source, path)
    return path, is_array


def _count_values(source: Source, path: Path) -> int:
    """The outermost lists and objects. Parsers recurse, so the depth is checked before they run."""
    count = depth = quotes = 0
    with path.open("rb") as text:
        while chunk := text.read(_CHUNK):
            if (len(chunk) - len(chunk.rstrip(b"\\"))) % 2:
                chunk += text.read(1)
            bare = chunk.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _NO_STRUCTURE)
            if not len(marks := np.frombuffer(bare.replace(b'""', b""), np.uint8)):
                continue
            in_text = np.cumsum(marks == ord('"'), dtype=np.int32) + quotes
            steps = _STEPS[marks] * (in_text % 2 == 0)
            depths = np.cumsum(steps, dtype=np.int32) + depth
            if depths.max() > DEEPEST_JSON:
                raise InputError(
                    f"{source.name} is nested over {DEEPEST_JSON} deep, or has a stray quote or "
                    "bracket.",
                    "Write such a value as a string.",
                )
            count += int(((depths == 0) & (steps < 0)).sum())
            depth, quotes = int(depths[-1]), int(in_text[-1]) % 2
    return count


def _unwrapped(source: Source, path: Path) -> Iterable[Any] | None:
    """The rows that one object holds, as an API or pandas writes them. None if it is itself one."""
    try:
        document = json.loads(path.read_bytes())
    except ValueError:
        return None  # the reader names the line
    if not isinstance(document, dict):
        return None
    plain = {fold(name) for name, value in document.items() if not isinstance(value, list | dict)}
    if source.hints.needed and plain >= set(map(fold, source.hints.needed)):
        return None
    if {"columns", "data"} <= document.keys() <= {"columns", "data", "index"}:
        return (dict(zip(document["columns"], row, strict=False)) for row in document["data"])
    tables = [name for name, value in document.items() if _are(dict, value)]
    values = list(document.values())
    if len(tables) > 1:
        raise InputError(
            f"{source.name} holds several lists of objects: {quoted_list(tables)}.",
            "Save the one that has the rows as a file of its own.",
        )
    if _are(list, values) and len(set(map(len, values))) == 1 and len(values) > len(tables):
        return (dict(zip(document, row, strict=True)) for row in zip(*values, strict=True))
    if tables:
        return document[tables[0]]  # type: ignore[no-any-return]
    if _are(dict, values):
        if all(key.isdecimal() for key in values[0]):
            return ({name: cells.get(key) for name, cells in document.items()} for key in values[0])
        return ({"key": key, **row} for key, row in document.items())
    return None


def _are(kind: type, values: object) -> bool:
    return isinstance(values, list) and bool(values) and all(isinstance(v, kind) for v in values)
