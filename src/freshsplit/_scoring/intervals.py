"""95% intervals, from a jackknife that leaves out whole units."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtrit

from freshsplit._model.plan import Floats
from freshsplit._model.scores import Interval
from freshsplit._scoring.metrics import Metric
from freshsplit._scoring.rows import LabelsAndPredictions

FEWEST_UNITS = 10
UPPER = 0.975
_PARTS, _FEWER_PARTS, _MANY_CELLS = 50, 30, 100_000


@dataclass(frozen=True)
class Estimate:
    value: float
    error: float
    """The standard error. With too few units for an interval, it is only a rough scale."""
    interval: Interval | None


def estimate(metric: Metric, sheet: LabelsAndPredictions, widen: float = 1) -> Estimate:
    """`widen` allows for an error in the sheet's weights, which no jackknife can see."""
    value, units = metric(sheet), len(np.unique(sheet.unit))
    is_plain = units == len(sheet) and sheet.weight is None and widen == 1
    if metric.by_row and metric.range == "share" and is_plain:
        low, high = _wilson(value, units, float(ndtri(UPPER)))
        return Estimate(value, (high - low) / 4, (low, high))
    error, quantile = _jackknife(_left_out(metric, sheet), metric.range == "positive")
    error *= widen
    if units < FEWEST_UNITS or not math.isfinite(value + error):
        return Estimate(value, error if math.isfinite(error) else 0.0, None)
    if metric.range == "share":
        # As many independent rows as would be this precise, after Korn and Graubard (1998).
        spread = value * (1 - value)
        rows = spread / error**2 if spread * error > 1e-12 else _fewest(sheet, units, metric)
        interval = _wilson(value, min(rows, len(sheet)) if metric.by_row else rows, quantile)
    elif metric.range == "positive":
        interval = _by_ratio(value, quantile * error)
    elif metric.range == "up to 1":
        low, high = _by_ratio(1 - value, quantile * error)
        interval = 1 - high, 1 - low
    else:
        interval = value - quantile * error, value + quantile * error
    return Estimate(value, error or (interval[1] - interval[0]) / 4, interval)


def difference(
    metric: Metric, first: LabelsAndPredictions, second: LabelsAndPredictions
) -> Estimate:
    """The same units are left out of both, so what is hard for both cancels."""
    value = metric(first) - metric(second)
    error, quantile = _jackknife(_left_out(metric, first) - _left_out(metric, second))
    if len(np.unique(first.unit)) < FEWEST_UNITS or not math.isfinite(value + error):
        return Estimate(value, error if math.isfinite(error) else 0.0, None)
    return Estimate(value, error, (value - quantile * error, value + quantile * error))


def _left_out(metric: Metric, sheet: LabelsAndPredictions) -> Floats:
    """The metric without each unit; or, if it has to be computed anew, each part of the units."""
    units, unit = np.unique(sheet.unit, return_inverse=True)
    if len(units) < 2:
        return np.array([])
    if metric.by_row:
        weight = np.ones(len(sheet)) if sheet.weight is None else sheet.weight
        sums, rows = np.bincount(unit, metric.by_row(sheet) * weight), np.bincount(unit, weight)
        means: Floats = np.maximum(sums.sum() - sums, 0) / (rows.sum() - rows)
        return np.sqrt(means) if metric.name == "rmse" else means
    cells = (sheet.truth if sheet.probabilities is None else sheet.probabilities).size
    parts = min(len(units), _PARTS if cells < _MANY_CELLS else _FEWER_PARTS)
    return np.array([metric(sheet.only(unit % parts != part)) for part in range(parts)])


def _jackknife(values: Floats, unbounded: bool = False) -> tuple[float, float]:
    """The standard error, and how many of them reach the end of an interval."""
    count = len(values)
    if count < 2:
        return math.nan, math.nan
    squares, freedom = np.square(values - values.mean()), count - 1.0
    if unbounded and squares.var() > 0:
        # Where a few units' losses make up the spread, it is less well known (Satterthwaite).
        freedom = min(freedom, 2 * count * float(squares.mean() ** 2 / squares.var()))
    return math.sqrt((count - 1) * float(squares.mean())), float(stdtrit(freedom, UPPER))


def _fewest(sheet: LabelsAndPredictions, units: int, metric: Metric) -> int:
    """The evidence behind a perfect score, which shows no spread."""
    if metric.by_row or sheet.truth.ndim > 1:
        return units
    return min(units, int(np.unique(sheet.truth, return_counts=True)[1].min()))


def _wilson(share: float, rows: float, quantile: float) -> Interval:
    """Wilson (1927).

    >>> [round(end, 3) for end in _wilson(0.9, 100, 1.96)]
    [0.826, 0.945]
    """
    pull = quantile * quantile / rows
    reach = math.sqrt(pull * share * (1 - share) + pull * pull / 4)
    low, high = ((share + pull / 2 + side * reach) / (1 + pull) for side in (-1, 1))
    return max(low, 0.0), min(high, 1.0)


def _by_ratio(value: float, reach: float) -> Interval:
    """An interval on the scale of logarithms, since losses are skewed."""
    ratio = math.exp(min(reach / value, 50)) if value > 0 else 1
    return value / ratio, value * ratio
