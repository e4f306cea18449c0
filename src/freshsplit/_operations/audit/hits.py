"""Every row that a finding affects, as a CSV file or a workbook."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from freshsplit._inputs import formats
from freshsplit._operations.audit.subject import Fault, Subject
from freshsplit._store import files
from freshsplit.errors import LedgerError, UsageError

_OF_A_ROW = ("split", "file", "row", "id")
_HEADER = ("kind", "severity", *_OF_A_ROW, *(f"matched_{name}" for name in _OF_A_ROW))
OF_A_CORPUS = (*_HEADER, "why", "column", "text", "matched_column", "matched_text")
_LONGEST_TEXT = 2000


def check_replaceable(path: Path) -> None:
    is_csv = formats.by_name(path) == "csv" and not formats.is_packed(path)
    if not (_is_workbook(path) or (is_csv and not formats.foreign(path))):
        raise UsageError(
            f"A list of hits is CSV or a workbook, and {path.name} names another format.",
            "Name a file such as hits.csv or hits.xlsx.",
        )
    if path.exists() and not (path.is_file() and _lists_hits(path)):
        raise LedgerError(
            f"{path} exists, and freshsplit replaces only a list of hits that it wrote.",
            "Name another file, such as hits.csv.",
        )


def write(path: Path, subject: Subject, faults: Sequence[Fault], sources: Sequence[str]) -> None:
    write_lines(path, _HEADER, _hits(subject, faults, sources))


def write_lines(path: Path, header: Sequence[str], hits: Iterable[list[object]]) -> None:
    with files.writing_to(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with files.replacing(path) as draft:
            if _is_workbook(path):
                from freshsplit._store.workbooks import write_workbook

                columns = list(zip(*map(_cut, hits), strict=True)) or [()] * len(header)
                write_workbook(pa.table(columns, header), draft, "Name a CSV file for --hits.")
            else:
                with draft.open("w", encoding="utf-8", newline="") as file:
                    writer = csv.writer(file, lineterminator="\n")
                    writer.writerow(header)
                    writer.writerows(_as_texts(_cut(hit)) for hit in hits)


def place(subject: Subject, sources: Sequence[str], row: int) -> list[object]:
    """A ledger has no `sources`, and its rows have no numbers."""
    where = [sources[subject.profile.part[row]], subject.numbers[row]] if sources else [None] * 2
    return [subject.names[subject.level[row]], *where, subject.id_of(row)]


def _cut(hit: list[object]) -> list[object]:
    """What follows the places is there to be read, so it is kept short, and on one line."""
    texts = (" ".join(str(each)[:_LONGEST_TEXT].split()) for each in hit[len(_HEADER) :])
    return [*hit[: len(_HEADER)], *(each.encode(errors="replace").decode() for each in texts)]


def _as_texts(hit: list[object]) -> list[object]:
    """A spreadsheet would run a text from the corpus that starts like a formula. Ids stay exact."""
    is_free = (at >= len(_HEADER) or _HEADER[at].endswith("file") for at in range(len(hit)))
    return [
        f"'{cell}" if free and str(cell).startswith(("=", "+", "-", "@")) else cell
        for cell, free in zip(hit, is_free, strict=True)
    ]


def _hits(
    subject: Subject, faults: Sequence[Fault], sources: Sequence[str]
) -> Iterator[list[object]]:
    for fault in faults:
        if (partner := fault.partner) is None:
            continue
        for row in np.flatnonzero(partner >= 0).tolist():
            other = (
                [None] * 4 if partner[row] == row else place(subject, sources, int(partner[row]))
            )
            yield [fault.kind, fault.severity, *place(subject, sources, row), *other]


def _is_workbook(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"


def _lists_hits(path: Path) -> bool:
    if _is_workbook(path):
        from freshsplit._inputs.workbooks import first_row

        return first_row(path) in (_HEADER, OF_A_CORPUS)
    with path.open("rb") as file:
        return file.readline(300).strip().decode(errors="replace") in (
            "",
            *map(",".join, (_HEADER, OF_A_CORPUS)),
        )
