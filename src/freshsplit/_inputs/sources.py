"""What the user gave as a batch: files, folders, patterns, standard input, or frames."""

from __future__ import annotations

import glob
import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from freshsplit._inputs import folders, formats, hugging_face
from freshsplit._inputs.frames import to_arrow
from freshsplit._model.commit import Comma, DatasetFeatures
from freshsplit._model.reading import Reading
from freshsplit._model.runner import is_spark_frame
from freshsplit.errors import InputError, UsageError

if TYPE_CHECKING:
    import pyarrow as pa

FRAME, STDIN = "the frame", "standard input"


@dataclass(frozen=True)
class Hints:
    """What the settings tell about a file before it is read."""

    needed: tuple[str, ...] = ()
    """Columns that it should have. They point to its header and its sheet."""
    codes: tuple[str, ...] = ()
    """Columns in which a comma is never a decimal mark."""
    comma: Comma | None = None
    """What a comma has meant in the numbers of earlier batches."""


@dataclass(frozen=True)
class Source:
    name: str
    format: str
    """Frames count as Parquet, the one format that keeps their types."""
    content: Path | bytes | pa.Table
    """A path is a file, or a folder of Parquet parts. A Spark frame stays as it is."""
    reading: Reading = field(default_factory=Reading)
    hints: Hints = field(default_factory=Hints)
    split: str | None = None
    """Its key, if it came in a dict of splits."""

    @property
    def stem(self) -> str | None:
        return None if self.name in (FRAME, STDIN) or self.split else formats.stem(self.name)

    @cached_property
    def features(self) -> DatasetFeatures:
        has_schema = self.format == "parquet" and not is_spark_frame(self.content)
        return hugging_face.features_of(self.content) if has_schema else {}

    def no_rows(self) -> InputError:
        return InputError(f"{self.name} has no rows.", "Check what made it; nothing was changed.")


def resolve_sources(
    data: object, reading: Reading, hints: Hints, is_stored: bool = True
) -> list[Source]:
    """One source, or a list of them."""
    if isinstance(data, Mapping):
        raise UsageError(
            f"A {type(data).__name__} is a set of splits, which only init adopts.",
            "To take its rows as one batch, give list(data.values()).",
        )
    found = []
    for item in _items(data):
        if is_spark_frame(item):
            found.append(Source(FRAME, "parquet", item))
        elif not isinstance(item, str | os.PathLike):
            found.append(Source(FRAME, "parquet", to_arrow(item, is_stored)))
        elif os.fspath(item) == "-":
            content = sys.stdin.buffer.read()
            found.append(Source(STDIN, formats.by_content(content), content))
            if not content:
                raise found[-1].no_rows()
        else:
            found += [source for path in _paths(Path(item)) for source in _at(path)]
    if not found:
        raise InputError("No file or frame was given.")
    return [replace(source, reading=reading, hints=hints) for source in found]


def sources_by_split(
    data: Mapping[object, object], reading: Reading, hints: Hints, is_stored: bool
) -> list[Source]:
    return [
        replace(
            source, name=f"the {key} frame" if source.name == FRAME else source.name, split=str(key)
        )
        for key, item in data.items()
        for source in resolve_sources(item, reading, hints, is_stored)
    ]


def one_source(data: object, reading: Reading, hints: Hints, is_stored: bool = True) -> Source:
    first, *others = resolve_sources(data, reading, hints, is_stored)
    if others:
        raise InputError(f"{data} is {len(others) + 1} files, where one is needed.", "Name one.")
    return first


def paths_of(data: object) -> list[str] | None:
    """As they were typed; None unless all are files."""
    items = _items(data)
    paths = [os.fspath(each) for each in items if isinstance(each, str | os.PathLike)]
    return paths if len(paths) == len(items) else None


def _items(data: object) -> Sequence[object]:
    return data if isinstance(data, list | tuple) else [data]


def _paths(path: Path) -> list[Path]:
    """A name is a pattern only if nothing has that name."""
    path = path.expanduser()
    if path.exists():
        return [path]
    if not (found := sorted(glob.glob(str(path), recursive=True))):  # noqa: PTH207 (absolute)
        raise InputError(f"There is no file {path}.", "Check the path.")
    return list(map(Path, found))


def _at(path: Path) -> list[Source]:
    path = Path(os.path.normpath(path.absolute()))
    if path.is_dir():
        return _in_folder(path)
    # A pipe can be read only once.
    content = path if path.is_file() else path.read_bytes()
    format = formats.by_content(content) if isinstance(content, bytes) else formats.by_name(path)
    source = Source(path.name, format, content)
    if not content or (path.is_file() and not path.stat().st_size):
        raise source.no_rows()
    return [source]


def _in_folder(folder: Path) -> list[Source]:
    if (folder / "_delta_log").is_dir():
        raise InputError(
            f"{folder.name} is a Delta table, whose parts may hold deleted rows.",
            "Read it into a frame, or export it as Parquet.",
        )
    files = folders.files_in(folder)
    if not files:
        raise InputError(f"{folder.name} is an empty folder, with no rows.", "Check the path.")
    if all(formats.is_parquet(path) for path in files):
        return [Source(folder.name, "parquet", folder)]
    if all(path.parent == folder and formats.is_table(path) for path in files):
        return [source for path in files for source in _at(path)]
    return [Source(folder.name, formats.LINKS, folders.catalogue(folder, files))]
