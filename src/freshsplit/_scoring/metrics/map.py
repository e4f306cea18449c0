"""COCO's mean average precision of boxes, over the classes and the overlaps from 0.5 to 0.95."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from freshsplit._model.plan import Floats, Ints
from freshsplit._scoring.matches import unpacked
from freshsplit._scoring.metric import Metric, Shares
from freshsplit._scoring.rows import LabelsAndPredictions

BITS = 1 << np.arange(10, dtype=np.uint16)[:, None]
_RECALLS = np.linspace(0, 1, 101)


def metric(positive: str | None) -> Metric:
    return Metric("map", _mean, "share", positive=positive, shares=_shares, flatters_few=True)


def average_precision(records: NDArray[Any], weights: Floats) -> float:
    """Of one class, with its detections from the surest down, as pycocotools adds them up.

    Its own sum takes no weights, and is too slow to be repeated for an interval.
    """
    is_true = np.isnan(records["score"])
    found, weight = records[~is_true], weights[~is_true]
    counted = weight * ((found["ignored"] & BITS) == 0)
    hits = np.cumsum(counted * ((found["hit"] & BITS) > 0), axis=1)
    precision = hits / (np.cumsum(counted, axis=1) + np.spacing(1))
    best = np.zeros((len(BITS), len(found) + 1))
    best[:, :-1] = np.maximum.accumulate(precision[:, ::-1], axis=1)[:, ::-1]
    recalls = hits / weights[is_true].sum()
    recalls += 1e-12 * (weights != 1).any()  # sums of weights fall short of their total
    reached = [np.searchsorted(each, _RECALLS) for each in recalls]
    return float(np.take_along_axis(best, np.array(reached), axis=1).mean())


def _by_class(rows: LabelsAndPredictions) -> Iterator[tuple[float, Ints]]:
    """For each class that has a true object, its precision and the rows of those objects."""
    records, row = unpacked(rows)
    order = np.lexsort((records["order"], -records["score"], records["class"]))
    records, row = records[order], row[order]
    weights = np.ones(len(row)) if rows.weight is None else rows.weight[row]
    starts = np.flatnonzero(np.diff(records["class"])) + 1
    parts = (np.split(each, starts) for each in (records, weights, row))
    for its, its_weights, its_rows in zip(*parts, strict=True):
        if (is_true := np.isnan(its["score"])).any():
            yield average_precision(its, its_weights), its_rows[is_true]


def _mean(rows: LabelsAndPredictions) -> float:
    found = [value for value, _ in _by_class(rows)]
    return float(np.mean(found)) if found else math.nan


def _shares(rows: LabelsAndPredictions) -> Shares:
    found = [(value, len(its), len({*rows.unit[its]})) for value, its in _by_class(rows)]
    return Shares(*map(np.array, zip(*found, strict=True)))  # type: ignore[arg-type]
