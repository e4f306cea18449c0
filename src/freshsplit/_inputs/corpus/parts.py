"""What the user gave as a corpus: files, folders, patterns, frames, or a stream of rows."""

import os
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from freshsplit._inputs import folders, hugging_face
from freshsplit._inputs.corpus import arrow_tables, shards
from freshsplit._inputs.corpus.records import File, Record
from freshsplit._inputs.frames import to_arrow
from freshsplit._inputs.sources import STDIN, matching, whole_path
from freshsplit._model.reading import Reading
from freshsplit._model.urls import as_typed
from freshsplit.errors import InputError

_LONGEST_NAME = 255


@dataclass
class Part:
    name: str
    content: Path | pa.Table | Iterable[Any]
    inside: Path
    """Where its copy goes, in the folder of a clean corpus."""
    is_inner: bool = False
    _stream: IO[bytes] | None = field(default=None, init=False)

    @cached_property
    def size(self) -> int:
        if isinstance(self.content, Path):
            return self.content.stat().st_size if self.is_lasting else 0
        return int(getattr(self.content, "nbytes", 0))

    @property
    def is_lasting(self) -> bool:
        """Whether it can be read again."""
        return isinstance(self.content, pa.Table) or (
            isinstance(self.content, Path) and self.content.is_file()
        )

    @property
    def folder(self) -> str | None:
        return str(self.content.parent) if isinstance(self.content, Path) else None

    def bytes_read(self) -> int:
        stream = self._stream
        return stream.tell() if stream and not stream.closed and stream.seekable() else 0

    def read(
        self, reading: Reading, with_pictures: bool
    ) -> Iterator[tuple[File, Iterator[Record]]]:
        if isinstance(self.content, Path):
            yield from shards.read(self._file, reading, with_pictures)
        elif isinstance(self.content, pa.Table):
            yield self._file, arrow_tables.records(self.content.to_batches())
        else:
            yield self._file, enumerate(self.content, start=1)

    def copy(self, reading: Reading, dropped: shards.Dropped, folder: Path) -> None:
        (out := folder / self.inside).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(self.content, pa.Table):
            with pq.ParquetWriter(out, self.content.schema) as writer:
                arrow_tables.write_without(writer, self.content.to_batches(), dropped.get((), ()))
        else:
            shards.copy(self._file, reading, dropped, out)

    @property
    def _file(self) -> File:
        return File(self.name, self._open, self.size, self.is_inner)

    def _open(self) -> IO[bytes]:
        assert isinstance(self.content, Path)
        self._stream = sys.stdin.buffer if self.name == STDIN else self.content.open("rb")
        return self._stream


def are_rows(given: object) -> bool:
    """Whether it is a list of dicts or of texts, and not of paths."""
    first = given[0] if isinstance(given, list | tuple) and given else None
    if not isinstance(first, str):
        return isinstance(first, dict)
    return not os.path.exists(first) and (  # noqa: PTH110 (a long name)
        len(first) > _LONGEST_NAME or len(first.split()) > 3
    )


def items_of(corpus: object) -> Sequence[Any]:
    if isinstance(corpus, Mapping):
        return [*corpus.values()]
    return corpus if isinstance(corpus, list | tuple) and not are_rows(corpus) else [corpus]


def find_parts(corpus: object, apart: Collection[Path]) -> tuple[list[Part], int]:
    """Also returns how many files of its folders were left out, as they lie in those `apart`."""
    parts, paths = [], []
    for number, item in enumerate(items := items_of(corpus), start=1):
        name = "corpus" if len(items) == 1 else f"corpus-{number}"
        if isinstance(item, str | Path) and str(item) == "-":
            parts.append(Part(STDIN, Path("-"), Path(name)))
        elif isinstance(item, str | os.PathLike):
            path = Path(item).expanduser()
            paths += [path] if path.exists() else matching(path)
        else:
            parts.append(Part(name, _rows(item), Path(f"{name}.parquet")))
    wholes = [*map(whole_path, paths)]
    base = os.path.commonpath([p if p.is_dir() else p.parent for p in wholes]) if wholes else ""
    own, seen, left_out = {path.resolve() for path in apart}, set(), 0
    for path, whole in zip(paths, wholes, strict=True):
        is_folder, named = path.is_dir(), path.resolve()
        for file in folders.files_in(path) if is_folder else [path]:
            inside, real = (whole / file.relative_to(path)).relative_to(base), file.resolve()
            is_beside = not named.is_relative_to(real) or len(paths) > 1
            if is_beside and not own.isdisjoint([real, *real.parents]):
                left_out += 1
            elif inside not in seen:
                seen.add(inside)
                parts.append(Part(as_typed(str(file)), file, inside, is_inner=is_folder))
    if not parts:
        raise InputError("The corpus has no file, apart from the test set.", "Check --against.")
    return parts, left_out


def _rows(item: Any) -> Any:
    """A frame as a table. A stream, such as an `IterableDataset` or a generator, stays one."""
    is_frame = hasattr(item, "schema") or hasattr(item, "iloc") or hugging_face.is_dataset(item)
    return to_arrow(item, is_stored=False) if is_frame or not isinstance(item, Iterable) else item
