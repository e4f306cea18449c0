"""How much a metric would vary, from leaving out whole units or whole periods."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from scipy.special import stdtrit

from freshsplit._model.plan import Floats
from freshsplit._scoring.metric import Metric
from freshsplit._scoring.rows import LabelsAndPredictions

UPPER = 0.975
_PARTS, _FEWER_PARTS, _MANY_CELLS = 50, 30, 100_000
_PERIODS, _FEWEST_PERIODS = (8, 4), 3
"""Few and long, so that a run of errors mostly stays within one; longer still if there are runs."""
_SIGN_OF_RUNS = 1.25
_LITTLE_FREEDOM, _HALVINGS = 20, 5


def left_out(metric: Metric, rows: LabelsAndPredictions) -> Floats:
    """The metric without each unit; or, if it has to be computed anew, each part of the units."""
    units, unit = np.unique(rows.unit, return_inverse=True)
    if len(units) < 2:
        return np.array([])
    if metric.by_row:
        weight = np.ones(len(rows)) if rows.weight is None else rows.weight
        sums, sizes = np.bincount(unit, metric.by_row(rows) * weight), np.bincount(unit, weight)
        rest = np.maximum(sums.sum() - sums, -np.inf if metric.range == "any" else 0)
        means: Floats = metric.from_mean(rest / (sizes.sum() - sizes))
        return means
    cells = (rows.truth if rows.probabilities is None else rows.probabilities).size
    parts = min(len(units), _PARTS if cells < _MANY_CELLS else _FEWER_PARTS)
    try:
        return np.array([metric(rows.only(unit % parts != part)) for part in range(parts)])
    except ValueError:  # a user's function may refuse rows that lack a class
        return np.full(parts, math.nan)


def flattery(metric: Metric, rows: LabelsAndPredictions, value: float) -> float:
    """How far so few rows lift the metric's `value`, going by how much more their halves do.

    That lift falls a little faster than with the root of the rows, so it is about twice this.
    """
    unit = np.unique(rows.unit, return_inverse=True)[1]
    bits = range(min(int(unit.max()).bit_length() - 1, _HALVINGS))
    halves = [metric(rows.only((unit >> bit) % 2 == side)) for bit in bits for side in (0, 1)]
    found = [each for each in halves if math.isfinite(each)]
    return max(2 * (float(np.mean(found)) - value), 0.0) if found else 0.0


def spread(values: Floats, is_skewed: bool = False, has_tail: bool = False) -> tuple[float, float]:
    """The standard error, and how many of them reach the end of an interval.

    A sample that has seen little of a tail has too low a mean and too small a spread at once.
    Where few units make up the spread, the farthest therefore counts twice.
    """
    count = len(values)
    if count < 2:
        return math.nan, math.nan
    squares, freedom = np.square(values - values.mean()), count - 1.0
    if is_skewed and squares.var() > 0:
        # Where a few units make up the spread, it is less well known (Satterthwaite).
        freedom = min(freedom, 2 * count * float(squares.mean() ** 2 / squares.var()))
    total = squares.sum() + squares.max() * (has_tail and freedom < _LITTLE_FREEDOM)
    error = math.sqrt((count - 1) / count * float(total)) if np.ptp(values) else 0.0
    return error, float(stdtrit(freedom, UPPER))


def spreads_in_time(
    values: Callable[[int], Floats], rows: LabelsAndPredictions, error: float
) -> Iterator[tuple[float, float]]:
    """The `spread` of the `values` without each of so many periods. `error` is that by units."""
    for count in _PERIODS if rows.time is not None else ():
        if in_periods(rows, count).units < _FEWEST_PERIODS:
            return
        if math.isfinite((found := spread(values(count), has_tail=count < _PERIODS[0]))[0]):
            yield found
        if found[0] <= _SIGN_OF_RUNS * error:
            return


def in_periods(rows: LabelsAndPredictions, count: int) -> LabelsAndPredictions:
    """With consecutive periods of about equal size as the units."""
    assert rows.time is not None
    earlier = np.searchsorted(np.sort(rows.time), rows.time)
    return replace(rows, unit=earlier * count // len(rows), time=None)
