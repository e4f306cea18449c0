"""What the formats of a corpus have in common."""

import io
import json
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple, Protocol

from freshsplit._inputs.sources import Source
from freshsplit._inputs.unpacking import too_long, wrong_encoding
from freshsplit._model.limits import LONGEST_CELL
from freshsplit._model.nested import parsed
from freshsplit._model.reading import Reading
from freshsplit._rules.near.kinds import is_media

Record = tuple[int, Any]
"""A row's number, from 1, and its values: texts and bytes, in any lists and dicts."""


Members = tuple[str, ...]
"""The names that lead to a file through archives."""


class File(NamedTuple):
    name: str
    open: Callable[[], IO[bytes]]
    size: int
    is_inner: bool
    """Whether it lies in a folder or an archive, and was not named."""
    members: Members = ()


class Lines(NamedTuple):
    """The value of a row of a text file, which goes on for many lines."""

    text: str
    own: int
    """The characters after these come again in the next."""


class Unread(NamedTuple):
    """The value of a file in which nothing can be searched."""

    what: str


_WHOLE, _LISTS = (bytes, Lines, Unread), (list, tuple)
_NESTED = frozenset(("[{", '{"', "{'", '["', "['", "[\n", "{\n", "[ ", "{ "))


@dataclass(frozen=True)
class Opened:
    name: str
    """As it is shown."""
    stream: "io.BufferedReader[Any]"
    reading: Reading
    format: str
    is_document: bool
    """Whether it is one of many small files, so that a hit in it is a hit of the whole."""

    @property
    def source(self) -> Source:
        return Source(self.name, self.format, Path(self.name), self.reading)

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        """Without --encoding, it is in UTF-8, or in what its byte-order mark says."""
        encoding = self.reading.encoding or json.detect_encoding(self.stream.peek(4)[:4])
        text = io.TextIOWrapper(self.stream, encoding, newline="")
        try:
            yield text
        except UnicodeError as error:
            raise wrong_encoding(self.source) from error
        finally:
            text.detach()

    @contextmanager
    def texts(self, out: IO[bytes]) -> Iterator[tuple[IO[str], Callable[[str], object]]]:
        """Its text, and a way to write text in the same encoding."""
        with self.text() as text, io.TextIOWrapper(out, text.encoding, newline="") as copy:  # type: ignore[attr-defined]
            yield text, copy.write

    def lines(self, text: IO[str]) -> Iterator[str]:
        for line in iter(partial(text.readline, LONGEST_CELL + 1), ""):
            if len(line) > LONGEST_CELL:
                raise too_long(replace(self.source, format="csv"))
            yield line


class Format(Protocol):
    def read(self, file: Opened) -> Iterator[Record]: ...

    def copy(self, file: Opened, out: IO[bytes], dropped: Container[int]) -> None:
        """All rows but some, as nearly as they were as can be."""


def cells_in(value: Any, found: list[Any]) -> None:
    """Add each text and file in a row. A cell that holds JSON, as a chat in CSV does, is opened."""
    if isinstance(value, str):
        if value[:2] in _NESTED and (inner := parsed(value)) is not None:
            cells_in(inner, found)
        elif len(value) > 1:
            found.append(value)
    elif isinstance(value, dict):
        for each in value.values():
            cells_in(each, found)
    elif isinstance(value, _WHOLE):
        found.append(value)
    elif isinstance(value, _LISTS):
        for each in [" ".join(value)] if are_tokens(value) else value:
            cells_in(each, found)


def are_tokens(values: Sequence[Any]) -> bool:
    """Whether they are the words of one text, and no paths."""
    is_word = (type(each) is str and " " not in each for each in values)
    return len(values) > 3 and all(is_word) and not is_media(values[0])


def column_of(value: Any, cell: object) -> str:
    """
    >>> column_of({"id": 1, "chat": [{"content": "Hello"}]}, "Hello")
    'chat'
    """
    for name, each in value.items() if isinstance(value, Mapping) else ():
        cells_in(each, found := list[Any]())
        if cell in found:
            return str(name)
    return ""
