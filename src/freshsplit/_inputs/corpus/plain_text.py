"""Prose, code or markup, in blocks that overlap. Its lines are its rows."""

from collections.abc import Container, Iterator
from functools import partial
from typing import IO

from freshsplit._inputs.corpus.records import Lines, Opened, Record

_BLOCK, _OVERLAP = 2**19, 2**14


def read(file: Opened) -> Iterator[Record]:
    number = 1
    with file.text() as text:
        held = text.read(_BLOCK)
        while more := text.read(_BLOCK):
            last = len(held) - _OVERLAP
            own = (
                held.rfind("\n", last - _OVERLAP, last) + 1 or held.rfind(" ", 0, last) + 1 or last
            )
            yield number, Lines(held, own)
            number, held = number + count_lines(held, own), held[own:] + more
        yield number, Lines(held, len(held))


def copy(file: Opened, out: IO[bytes], dropped: Container[int]) -> None:
    number = 1
    with file.texts(out) as (text, write):
        for piece in iter(partial(text.readline, _BLOCK), ""):
            if number not in dropped:
                write(piece)
            number += piece.endswith(("\n", "\r"))


def count_lines(text: str, end: int) -> int:
    """The ends of lines before a place."""
    return text.count("\n", 0, end) + text.count("\r", 0, end) - text.count("\r\n", 0, end)
