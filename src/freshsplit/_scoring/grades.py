"""Metrics that are the mean of a grade for each row, and the grade of several samples."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import gammaln

from freshsplit._model.plan import Floats, Ints
from freshsplit._scoring.metric import Metric, Shares, mean


def mean_grade(name: str, grade: Callable[[str, Sequence[str]], float] | None = None) -> Metric:
    """Of grades from 0 to 1."""
    return Metric(
        name,
        lambda rows: mean(rows.predicted, rows),
        "share",
        by_row=lambda rows: rows.predicted,
        shares=lambda rows: Shares.of_rows(rows.predicted, rows.units),
        grade=grade,
    )


def on_scale_of(metric: Metric, *grades: Floats) -> Metric:
    """Grades that the ledger did not make may be on any scale."""
    if not metric.graded or all(((each >= 0) & (each <= 1)).all() for each in grades):
        return metric
    return replace(metric, range="any", shares=None)


def of_rows(grades: Floats, row: Ints, tries: int) -> Floats:
    """The mean of each row's samples; or the chance that one of so many `tries` is right.

    That is the unbiased pass@k of Chen et al. (2021).

    >>> grades, row = np.array([1.0, 0, 0, 0, 0, 0]), np.array([0, 0, 0, 0, 1, 1])
    >>> of_rows(grades, row, 0).tolist(), of_rows(grades, row, 2).tolist()
    ([0.25, 0.0], [0.5, 0.0])
    """
    samples = np.bincount(row)
    # A sum of floats depends on their order.
    order = np.lexsort((grades, row)) if len(samples) < len(row) else slice(None)
    sums = np.bincount(row[order], grades[order])
    if not tries:
        return sums / samples
    wrong = samples - sums
    ways = [
        gammaln(count + 1) - gammaln(np.maximum(count - tries, 0) + 1) for count in (wrong, samples)
    ]
    return np.where(wrong < tries, 1.0, np.round(1 - np.exp(ways[0] - ways[1]), 10))
