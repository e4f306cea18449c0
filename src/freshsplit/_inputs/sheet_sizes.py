"""Measure the sheets of an .xlsx file, since a reader makes room for every cell up to the last."""

import re
import zipfile
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

from freshsplit._model.limits import MOST_SHEET_CELLS
from freshsplit._model.words import quoted
from freshsplit.errors import InputError

_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?r="([A-Z]{1,3})(\d+)"[^>]*(?<!/)>(?!</)')
_DIMENSION = re.compile(rb'dimension ref="\w+:([A-Z]{1,3})(\d+)"')
_CHUNK, _BYTES_A_CELL = 2**22, 20
_LARGE, _SPARSE = 10**6, 100


def check_sheet(path: Path, sheet: str, file: str) -> None:
    """Other workbooks are left to the reader, which also names any damage."""
    try:
        with zipfile.ZipFile(path) as archive:
            _check(archive, _member(archive, sheet), f"Sheet {quoted(sheet)} of {file}")
    except (zipfile.BadZipFile, LookupError, ElementTree.ParseError):
        return


def stray_cell(where: str, column: int, row: int) -> InputError:
    """Both count from 1."""
    letters = ""
    while column:
        column, digit = divmod(column - 1, 26)
        letters = chr(ord("A") + digit) + letters
    return InputError(
        f"{where} has a stray cell at {letters}{row}, far from its table.",
        "Delete that cell's row and column, and save the workbook again.",
    )


def _member(archive: zipfile.ZipFile, sheet: str) -> str:
    book, links = (
        ElementTree.fromstring(archive.read(f"xl/{name}"))
        for name in ("workbook.xml", "_rels/workbook.xml.rels")
    )
    sheets = {each.get("name"): each.attrib for each in book.iterfind(".//{*}sheet")}
    (link,) = (value for key, value in sheets[sheet].items() if key.endswith("}id"))
    targets = {each.get("Id"): each.attrib["Target"] for each in links}
    return str(PurePosixPath("/xl", targets[link]))[1:]


def _check(archive: zipfile.ZipFile, member: str, where: str) -> None:
    too_many = InputError(
        f"{where} has over {MOST_SHEET_CELLS:,} cells.", "Save it as CSV, which has no such limit."
    )
    filled, rest, lowest, widest = 0, b"", (0, 0), (0, 0)
    with archive.open(member) as text:
        start = text.read(4096)
        text.seek(0)
        # The size that a sheet declares counts cells with only a format, so it cannot be trusted.
        if declared := _DIMENSION.search(start):
            room = archive.getinfo(member).file_size / _BYTES_A_CELL
            if min(_number(declared[1]) * int(declared[2]), room) > MOST_SHEET_CELLS:
                raise too_many
        while more := text.read(_CHUNK):
            rows, _, rest = (rest + more).rpartition(b"row>")
            if cells := _CELL.findall(rows):
                filled += len(cells)
                lowest = _number(cells[-1][0]), int(cells[-1][1])
                widest = max(widest, *((_number(c), int(r)) for c, r in dict(cells).items()))
    area = widest[0] * lowest[1]
    if area > max(_LARGE, _SPARSE * filled):
        raise stray_cell(where, *(lowest if lowest[1] > filled else widest))
    if area > MOST_SHEET_CELLS:
        raise too_many


def _number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))
