"""CSV and TSV. The header, and whatever is above it, is row 0, and is searched too."""

import csv
import tempfile
import warnings
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import IO, Any

from freshsplit._inputs.corpus.records import Opened, Record
from freshsplit._inputs.delimited import find_dialect, find_separator
from freshsplit._model.limits import LONGEST_CELL
from freshsplit.errors import FreshsplitWarning, InputError

_SAMPLE = 300_000


def read(file: Opened) -> Iterator[Record]:
    with file.text() as text:
        yield from ((number, cells) for number, cells, _ in _rows(file, text) if cells)


def copy(file: Opened, out: IO[bytes], dropped: Container[int]) -> None:
    with file.texts(out) as (text, write):
        for number, cells, lines in _rows(file, text):
            if not (cells and number in dropped):
                write("".join(lines))


def _rows(file: Opened, text: IO[str]) -> Iterator[tuple[int, dict[str, str], list[str]]]:
    """With the lines that each stands on. An empty one has no cells, and no number of its own."""
    lines, head, size = file.lines(text), [], 0
    while size < _SAMPLE and (line := next(lines, "")):
        head.append(line)
        size += len(line)
    dialect, header, skip = _layout(file, head)
    used: list[str] = []

    def noted(lines: Iterable[str]) -> Iterator[str]:
        for line in lines:
            used.append(line)
            yield line

    with ExitStack() as stack:
        stack.callback(csv.field_size_limit, csv.field_size_limit(LONGEST_CELL))
        number = 0
        try:
            for at, cells in enumerate(csv.reader(noted(chain(head, lines)), **dialect)):
                is_filled = any(map(str.strip, cells))
                number += is_filled and at >= skip
                names = chain(header, (f"column {n + 1}" for n in range(len(header), len(cells))))
                yield number, dict(zip(names, cells, strict=False)) if is_filled else {}, used[:]
                used.clear()
        except csv.Error as error:
            raise InputError(
                f"{file.name} cannot be read after row {number:,}: {error}.",
                "Check that it arrived whole, and that a quote in a quoted cell is doubled.",
            ) from error


def _layout(file: Opened, head: Sequence[str]) -> tuple[dict[str, Any], Sequence[str], int]:
    """The csv module's keywords; the columns' names; and the lines before the first row."""
    header: Sequence[str]
    with (
        tempfile.TemporaryDirectory() as scratch,
        warnings.catch_warnings(action="ignore", category=FreshsplitWarning),
    ):
        (sample := Path(scratch, "sample")).write_text("".join(head), "utf-8", newline="")
        try:
            found = find_dialect(file.source, sample)
            separator, header, skip = found.separator, found.header, found.skip
        except InputError:  # a corpus needs no header
            separator, header, skip = find_separator(file.source, sample)[0], (), 0
    header = [
        name if name.strip() and header.index(name) == at else f"column {at + 1}"
        for at, name in enumerate(header)
    ]
    is_bare = separator == "\t" and not _needs_quotes(head)
    return {"delimiter": separator, "quoting": csv.QUOTE_NONE if is_bare else 0}, header, skip


def _needs_quotes(head: Sequence[str]) -> bool:
    """Much TSV is written with no quoting, and a quote in it is then only a character."""
    if len({line.count("\t") for line in head if line.strip()}) == 1 and "\t" in head[0]:
        return False
    reader = csv.reader(head, delimiter="\t", strict=True)
    try:
        return any([*reader])
    except csv.Error:  # the head may end within a cell
        return reader.line_num == len(head) and sum(map(len, head)) >= _SAMPLE
