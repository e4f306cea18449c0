"""What the user gave as a batch: files, or frames."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from freshsplit._inputs.frames import to_arrow
from freshsplit.errors import InputError

if TYPE_CHECKING:
    import pyarrow as pa

FORMATS = ("csv", "tsv", "parquet", "jsonl")
FRAME = "the frame"
READABLE = "freshsplit reads CSV, TSV and JSON Lines in UTF-8, and Parquet."

_BY_SUFFIX = {
    ".tsv": "tsv",
    ".tab": "tsv",
    ".parquet": "parquet",
    ".pq": "parquet",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
}


@dataclass(frozen=True)
class Source:
    name: str
    format: str
    """Frames count as Parquet, the one format that keeps their types."""
    content: Path | pa.Table

    def no_rows(self) -> InputError:
        return InputError(f"{self.name} has no rows.", "Check what made it; nothing was changed.")


def resolve_sources(data: object, is_stored: bool = True) -> list[Source]:
    """One source, or a list of them."""
    items = _items(data)
    if not items:
        raise InputError("No file or frame was given.")
    return [
        _file(Path(item))
        if isinstance(item, str | os.PathLike)
        else Source(FRAME, "parquet", to_arrow(item, is_stored))
        for item in items
    ]


def paths_of(data: object) -> list[str] | None:
    """As they were typed; None unless all are files."""
    items = _items(data)
    paths = [os.fspath(each) for each in items if isinstance(each, str | os.PathLike)]
    return paths if len(paths) == len(items) else None


def _items(data: object) -> Sequence[object]:
    return data if isinstance(data, list | tuple) else [data]


def _file(path: Path) -> Source:
    path = path.expanduser()
    if path.is_dir():
        problem = "is a folder" if any(path.iterdir()) else "is an empty folder, with no rows"
        raise InputError(f"{path} {problem}.", f"Name the files themselves. {READABLE}")
    if not path.is_file():
        raise InputError(f"There is no file {path}.", "Check the path.")
    source = Source(path.name, _BY_SUFFIX.get(path.suffix.lower(), "csv"), path.absolute())
    if not path.stat().st_size:
        raise source.no_rows()
    return source
