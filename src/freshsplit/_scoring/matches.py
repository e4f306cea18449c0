"""How each object of a picture fared. A picture's records are bytes, so that they go by row."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from freshsplit._model.plan import Ints
from freshsplit._scoring.rows import LabelsAndPredictions

RECORD = np.dtype([
    ("class", "<u8"),
    ("score", "<f8"),  # a detection's confidence, NaN for a true object, or a class's overlap
    ("order", "<u4"),  # that of the picture, which decides between equal confidences
    ("hit", "<u2"),  # a bit for each threshold of overlap
    ("ignored", "<u2"),
])  # fmt: skip


class Shape(NamedTuple):
    name: str
    """Its class."""
    box: Sequence[float] | None
    runs: Any = None
    score: float | None = None
    is_crowd: bool = False


class Pair(NamedTuple):
    """A picture's objects beside those that a model found."""

    order: int
    true: Sequence[Shape]
    found: Sequence[Shape]
    void: Any = None
    """The runs of the pixels that count for nothing."""

    def by_class(self) -> dict[str, tuple[list[Shape], list[Shape]]]:
        classes = dict[str, tuple[list[Shape], list[Shape]]]()
        for side, shapes in enumerate((self.true, self.found)):
            for each in shapes:
                classes.setdefault(each.name, ([], []))[side].append(each)
        return dict(sorted(classes.items()))


def code_of(name: str) -> int:
    """The same whatever classes arrive later."""
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:8])


def packed(records: Sequence[tuple[Any, ...]]) -> bytes:
    return np.array(records, RECORD).tobytes()


def unpacked(rows: LabelsAndPredictions) -> tuple[NDArray[Any], Ints]:
    """All records, and the row of each."""
    assert rows.matches is not None
    counts = np.array([*map(len, rows.matches)], dtype=int) // RECORD.itemsize
    return np.frombuffer(b"".join(rows.matches), RECORD), np.repeat(np.arange(len(rows)), counts)


def of_class(rows: LabelsAndPredictions, name: str) -> LabelsAndPredictions:
    """With its records alone. A picture's grade is then the score of its last."""
    records, row = unpacked(rows)
    records, row = records[is_its := records["class"] == code_of(name)], row[is_its]
    grades = np.ones(len(rows))
    grades[row] = np.nan_to_num(records["score"])
    by_row = np.split(records, np.searchsorted(row, np.arange(1, len(rows))))
    matches = np.array([each.tobytes() for each in by_row], dtype=object)
    return replace(rows, matches=matches, predicted=grades)
