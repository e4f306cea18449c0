"""A workbook's sheet as CSV, so that titles, empty rows and headers are found in one way.

It is read cell by cell, since readers that give whole columns round the numbers of a mixed one.
"""

import csv
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path
from typing import IO

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from freshsplit._inputs.delimited import HEADER_LINES, Dialect, find_dialect
from freshsplit._inputs.sheet_sizes import check_sheet, stray_cell
from freshsplit._inputs.sources import Source
from freshsplit._model.warnings import warn
from freshsplit._model.words import fold, quoted, quoted_list, suggestion
from freshsplit.errors import InputError

_Rows = Sequence[Sequence[object]]
_GAP = 20


def sheet_as_csv(source: Source, path: Path, out: Path) -> tuple[Dialect, dict[int, type]]:
    """Also returns the type of each column whose cells have only one."""
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            rows = _rows(source, book, path)
    except CalamineError as error:
        raise _unreadable(source.name) from error
    _refuse_stray(source, rows)
    with out.open("w", encoding="utf-8", newline="") as text:
        csv.writer(text).writerows(map(_text, row) for row in rows)
    reading = replace(source.reading, separator=",")
    dialect = find_dialect(replace(source, reading=reading), out)
    columns = zip(*rows[dialect.skip :], strict=True)
    types = [{type(cell) for cell in column if cell != ""} for column in columns]
    types = [found - {date} if datetime in found else found for found in types]
    return dialect, {at: found.pop() for at, found in enumerate(types) if len(found) == 1}


def all_sheets(name: str, stream: IO[bytes]) -> Iterator[tuple[str, _Rows]]:
    with tempfile.TemporaryDirectory() as scratch:
        (path := Path(scratch, "book")).write_bytes(stream.read())
        try:
            with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
                for sheet in book.sheets_metadata:
                    if sheet.typ == SheetTypeEnum.WorkSheet:
                        check_sheet(path, sheet.name, name)
                        yield sheet.name, book.get_sheet_by_name(sheet.name).to_python()
        except CalamineError as error:
            raise _unreadable(name) from error


def _unreadable(name: str) -> InputError:
    return InputError(
        f"{name} cannot be read as a workbook: it is damaged, locked, or none.",
        "Open it, and save it again as .xlsx, without a password.",
    )


def first_row(path: Path) -> tuple[object, ...]:
    """That of a workbook with one sheet. Any other file has none."""
    with suppress(CalamineError), CalamineWorkbook.from_path(path) as book:
        if len(book.sheet_names) == 1:
            check_sheet(path, book.sheet_names[0], path.name)
            return tuple(*book.get_sheet_by_index(0).to_python(nrows=1))
    return ()


def _rows(source: Source, book: CalamineWorkbook, path: Path) -> _Rows:
    def cells(name: str, most: int | None = None) -> _Rows:
        check_sheet(path, name, source.name)
        sheet = book.get_sheet_by_name(name)
        rows = sheet.to_python(skip_empty_area=False, nrows=most)
        # A cell that is merged down a column holds for each of its rows.
        for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
            for row in rows[top + 1 : bottom + 1] if rows and left < len(rows[0]) else ():
                row[left] = rows[top][left]
        return rows

    sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    if source.reading.sheet is not None:
        return cells(_named(source, [each.name for each in sheets], source.reading.sheet))
    names = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
    if len(names) == 1:
        return cells(names[0])
    tops = {name: cells(name, HEADER_LINES) for name in names}
    texts = {name: {fold(str(cell)) for row in tops[name] for cell in row} for name in names}
    filled = [name for name in names if texts[name] - {""}]
    fitting = [name for name in filled if set(map(fold, source.hints.needed)) <= texts[name]]
    if not filled:
        raise source.no_rows()
    if len(filled) > 1:
        if len(fitting) != 1:
            raise InputError(
                f"{source.name} has several sheets: {quoted_list(fitting or filled)}.",
                "Name one with --sheet.",
            )
        warn(f"Of the sheets of {source.name}, only {quoted(fitting[0])} has the columns needed.")
    return cells((fitting or filled)[0])


def _refuse_stray(source: Source, rows: _Rows) -> None:
    """A lone cell far below the table would become a row."""
    above = rows[-_GAP - 1 : -1]
    if len(above) == _GAP and not any(cell != "" for row in above for cell in row):
        filled = [at for at, cell in enumerate(rows[-1], start=1) if cell != ""]
        if len(filled) == 1:
            raise stray_cell(source.name, filled[0], len(rows))


def _named(source: Source, names: Sequence[str], sheet: str) -> str:
    """By its name, or else by its number from 1."""
    known = {str(number): name for number, name in enumerate(names, start=1)}
    known |= {fold(name): name for name in names}
    if fold(sheet) not in known:
        raise InputError(
            f"{source.name} has no sheet {quoted(sheet)}.", suggestion(sheet, names, "sheets")
        )
    return known[fold(sheet)]


def _text(cell: object) -> str:
    """A workbook holds every number as a float."""
    if isinstance(cell, bool):
        return str(cell).lower()
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
