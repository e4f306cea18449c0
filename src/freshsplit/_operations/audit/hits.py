"""Every row that a finding affects, as a CSV file or a workbook."""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from freshsplit._inputs import formats
from freshsplit._operations.audit.subject import Fault, Subject
from freshsplit._store import files
from freshsplit.errors import LedgerError, UsageError

_OF_A_ROW = ("split", "file", "row", "id")
_HEADER = ("kind", "severity", *_OF_A_ROW, *(f"matched_{name}" for name in _OF_A_ROW))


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
    """A ledger has no `sources`, and its rows have no numbers."""
    hits = _hits(subject, faults, sources)
    with files.writing_to(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with files.replacing(path) as draft:
            if _is_workbook(path):
                from freshsplit._store.workbooks import write_workbook

                columns = list(zip(*hits, strict=True)) or [()] * len(_HEADER)
                write_workbook(pa.table(columns, _HEADER), draft, "Name a CSV file for --hits.")
            else:
                with draft.open("w", encoding="utf-8", newline="") as file:
                    writer = csv.writer(file, lineterminator="\n")
                    writer.writerow(_HEADER)
                    writer.writerows(hits)


def _hits(
    subject: Subject, faults: Sequence[Fault], sources: Sequence[str]
) -> Iterator[list[object]]:
    def place(row: int) -> list[object]:
        where = (
            [sources[subject.profile.part[row]], subject.numbers[row]] if sources else [None] * 2
        )
        return [subject.names[subject.level[row]], *where, subject.id_of(row)]

    for fault in faults:
        if (partner := fault.partner) is None:
            continue
        for row in np.flatnonzero(partner >= 0).tolist():
            other = [None] * 4 if partner[row] == row else place(int(partner[row]))
            yield [fault.kind, fault.severity, *place(row), *other]


def _is_workbook(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"


def _lists_hits(path: Path) -> bool:
    if _is_workbook(path):
        from freshsplit._inputs.workbooks import first_row

        return first_row(path) == _HEADER
    with path.open("rb") as file:
        return file.readline(200).strip() in (b"", ",".join(_HEADER).encode())
