"""Where the table is in a CSV or TSV file: its separator and its header.

DuckDB's own sniffer cannot be trusted with this: given one line with a cell too many, it takes
every row above that line for a title and drops them without a word.
"""

import csv
import io
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from freshsplit._inputs.sources import READABLE, Source
from freshsplit._model.words import counted, quoted, warn
from freshsplit.errors import InputError

_SEPARATORS = {"csv": ",;\t|", "tsv": "\t,;|"}
_SAMPLE = 130_000  # characters; under the csv module's limit for one cell, 131,072


@dataclass(frozen=True)
class Dialect:
    separator: str
    header: tuple[str, ...]
    skip: int
    """The lines before the first row, the header among them."""


def find_dialect(source: Source, path: Path) -> Dialect:
    """The separator is the one that cuts the most lines into the same number of cells."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            sample = file.read(_SAMPLE)
    except UnicodeDecodeError as error:
        raise not_utf8(source) from error
    if len(sample) == _SAMPLE:  # a line cut short must have no vote
        sample = sample.rpartition("\n")[0] or sample
    readings = {
        separator: list(csv.reader(io.StringIO(sample, newline=""), delimiter=separator))
        for separator in _SEPARATORS[source.format]
    }

    def merit(candidate: str) -> tuple[int, bool, int]:
        count, width = _agreement(readings[candidate])
        return count, bool(count) and candidate == "\t", width  # cells hold commas, seldom tabs

    separator = max(readings, key=merit)
    lines = readings[separator]
    filled = [index for index, line in enumerate(lines) if _has_text(line)]
    if not filled:
        raise source.no_rows()

    # A title has nothing beyond its first cell. In a file of one column, no line has.
    in_table = [index for index in filled if _has_text(lines[index][1:])]
    start = in_table[0] if _agreement(lines)[1] and in_table else filled[0]
    if titles := filled.index(start):
        warn(
            f"Skipped {counted(titles, 'line')} above the header of {source.name}, "
            f"starting with {quoted(lines[filled[0]][0])}."
        )
    header = lines[start]
    if _looks_like_values(header, lines[start + 1 :]):
        warn(
            f"The header of {source.name} looks like a row of values. "
            "If the file has no header, add one: its first line is not stored as a row. "
            "If the header is repeated further down, remove the repeats."
        )
    return Dialect(separator, tuple(header), skip=start + 1)


def not_utf8(source: Source) -> InputError:
    return InputError(
        f"{source.name} is not UTF-8 text: it has another encoding, or is an archive or workbook.",
        f"Save it again as UTF-8. {READABLE}",
    )


def _agreement(lines: list[list[str]]) -> tuple[int, int]:
    """How many lines share the commonest width, and that width; nothing if it is one cell."""
    widths = Counter(len(line) for line in lines if _has_text(line))
    count, width = max(((count, width) for width, count in widths.items()), default=(0, 0))
    return (count, width) if width > 1 else (0, 0)


def _looks_like_values(header: list[str], rows: list[list[str]]) -> bool:
    """Whether the names are mostly numbers, or one turns up again in its own column."""
    return 2 * sum(map(_is_number, header)) >= len(header) or any(
        name and name == cell for row in rows for name, cell in zip(header, row, strict=False)
    )


def _has_text(cells: list[str]) -> bool:
    return any(cell.strip() for cell in cells)


def _is_number(cell: str) -> bool:
    return cell.strip().removeprefix("-").replace(".", "", 1).isdecimal()
