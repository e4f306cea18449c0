"""What every metric tells of itself."""

import math
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from freshsplit._model.plan import Flags, Floats, Ints
from freshsplit._model.scoring import Needs, is_of_pictures
from freshsplit._scoring.rows import LabelsAndPredictions

Range = Literal["share", "positive", "up to 1", "any"]


class Shares(NamedTuple):
    """The shares that a metric is the mean of, one a class, and what each rests on."""

    values: Floats
    rows: Ints
    units: Ints
    as_score: Callable[[Any], Any] = np.asarray

    @classmethod
    def of_rows(cls, flags: Flags | Floats, units: int) -> "Shares":
        """The one share of the rows that are flagged."""
        return cls(np.array([np.mean(flags)]), np.array([len(flags)]), np.array([units]))

    @property
    def evidence(self) -> float:
        """The rows behind a single share that would be as precise as the mean of these."""
        return _as_one(self.rows)

    @property
    def independent_evidence(self) -> float:
        return _as_one(self.units)


@dataclass(frozen=True)
class Metric:
    name: str
    function: Callable[[LabelsAndPredictions], float]
    range: Range
    lower_is_better: bool = False
    needs: Needs = "labels"
    positive: str | None = None
    by_row: Callable[[LabelsAndPredictions], NDArray[Any]] | None = None
    """What it is the mean of, if it is one."""
    from_mean: Callable[[Any], Any] = np.asarray
    shares: Callable[[LabelsAndPredictions], Shares] | None = None
    """Given for each metric whose range is `share`."""
    grade: Callable[[str, Sequence[str]], float] | None = None
    """From 0 to 1, for an answer and the references that it may match."""
    tries: int = 0
    """The k of pass@k. Otherwise the samples of a row are averaged."""
    graded: str | None = None
    """`grader` or `elsewhere`, if the grades are not the ledger's own."""
    flatters_few: bool = False
    """Whether it tends to be higher on fewer rows."""
    overlap: Callable[[int, int], float] | None = None
    """Of two masks, from the pixels that they share and the sum of the pixels of each."""

    def __call__(self, rows: LabelsAndPredictions) -> float:
        """NaN where these rows do not define it."""
        with warnings.catch_warnings(action="ignore"):
            value = float(self.function(rows))
        return value if math.isfinite(value) else math.nan

    @property
    def is_own(self) -> bool:
        return self.range == "any" and self.by_row is None

    @property
    def has_grades(self) -> bool:
        """Whether a row is scored by a grade, and not by a predicted label."""
        return bool(self.grade or self.graded) or is_of_pictures(self.name)

    def meets(self, value: float, mark: float) -> bool:
        slack = 1e-12 * abs(mark)  # an error of 1 - 0.7 meets a mark of 0.3
        return value <= mark + slack if self.lower_is_better else value >= mark - slack

    def counts_rows(self, rows: LabelsAndPredictions) -> bool:
        """Whether it is the share of some among independent rows, and so binomial."""
        is_plain = rows.weight is None and rows.time is None and rows.units == len(rows)
        return is_plain and self.range == "share" and self.is_right_or_wrong(rows)

    def is_right_or_wrong(self, rows: LabelsAndPredictions) -> bool:
        return self.by_row is not None and bool(np.isin(self.by_row(rows), (0, 1)).all())


def mean(values: NDArray[Any], rows: LabelsAndPredictions) -> float:
    """For the metrics that are no more than that. Importing scikit-learn takes a second."""
    return float(np.average(values, weights=rows.weight))


def _as_one(counts: Ints) -> float:
    """
    >>> _as_one(np.array([100, 100])), round(_as_one(np.array([5, 1000])))
    (200.0, 20)
    """
    return len(counts) ** 2 / float((1 / np.maximum(counts, 1)).sum()) if len(counts) else 1.0
