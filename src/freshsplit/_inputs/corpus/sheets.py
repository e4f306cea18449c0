"""Workbooks, of which every sheet is searched. The first line of the first is row 0."""

from collections.abc import Container, Iterator, Sequence
from datetime import date, datetime, time
from itertools import count
from typing import IO, Any

from freshsplit._inputs.corpus.records import Opened, Record
from freshsplit._inputs.workbooks import all_sheets
from freshsplit.errors import InputError

_STYLES = {datetime: "yyyy-mm-dd hh:mm:ss", date: "yyyy-mm-dd", time: "hh:mm:ss"}


def read(file: Opened) -> Iterator[Record]:
    numbers = count()
    for _, rows in all_sheets(file.name, file.stream):
        names = _names(rows[0]) if rows else []
        for row, number in zip(rows, numbers, strict=False):
            yield number, dict(zip(names, row, strict=True))


def copy(file: Opened, out: IO[bytes], dropped: Container[int]) -> None:
    """Its values, without formulas or styles."""
    import xlsxwriter

    if not file.name.lower().endswith(".xlsx"):
        raise InputError(f"{file.name} has hits, and cannot be written.", "Save it as .xlsx first.")
    numbers, as_texts = count(), {"strings_to_formulas": False, "strings_to_urls": False}
    with xlsxwriter.Workbook(out, as_texts) as book:
        styles = {kind: book.add_format({"num_format": form}) for kind, form in _STYLES.items()}
        for name, rows in all_sheets(file.name, file.stream):
            sheet = book.add_worksheet(name)
            kept = (row for row, at in zip(rows, numbers, strict=False) if at not in dropped)
            for line, row in enumerate(kept):
                for column, cell in enumerate(row):
                    write = sheet.write_string if isinstance(cell, str) and cell else sheet.write
                    write(line, column, cell, styles.get(type(cell)))


def _names(first: Sequence[Any]) -> list[str]:
    names = [*map(str, first)]
    return [n if n and names.index(n) == at else f"column {at + 1}" for at, n in enumerate(names)]
