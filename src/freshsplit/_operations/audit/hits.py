"""Every row that a finding affects, as a CSV file."""

import csv
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from freshsplit._operations.audit.subject import Fault, Subject
from freshsplit._store import files
from freshsplit.errors import LedgerError

_OF_A_ROW = ("split", "file", "row", "id")
_HEADER = ("kind", "severity", *_OF_A_ROW, *(f"matched_{name}" for name in _OF_A_ROW))


def check_replaceable(path: Path) -> None:
    if path.is_file():
        with path.open("rb") as file:
            if file.readline(200).strip() in (b"", ",".join(_HEADER).encode()):
                return
    if path.exists():
        raise LedgerError(
            f"{path} exists, and freshsplit replaces only a list of hits that it wrote.",
            "Name another file, such as hits.csv.",
        )


def write(path: Path, subject: Subject, faults: Sequence[Fault], sources: Sequence[str]) -> None:
    """A ledger has no `sources`, and its rows have no numbers."""

    def place(row: int) -> list[object]:
        where = [sources[subject.profile.part[row]], subject.numbers[row]] if sources else ["", ""]
        return [subject.names[subject.level[row]], *where, subject.id_of(row)]

    with files.writing_to(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with files.replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(_HEADER)
            for fault in faults:
                if (partner := fault.partner) is None:
                    continue
                for row in np.flatnonzero(partner >= 0).tolist():
                    other = [""] * 4 if partner[row] == row else place(int(partner[row]))
                    writer.writerow([fault.kind, fault.severity, *place(row), *other])
