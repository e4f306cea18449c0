"""What the metrics of a ranking have in common: each class is taken against the rest."""

import math
from collections.abc import Callable, Iterable

import numpy as np

from freshsplit._model.scoring import Needs
from freshsplit._scoring.metric import Metric, Shares
from freshsplit._scoring.rows import LabelsAndPredictions

Chosen = Callable[[LabelsAndPredictions], Iterable[int]]


def ranking_metric(
    name: str, score: Callable[..., float], needs: Needs, positive: str | None, chosen: Chosen
) -> Metric:
    """The mean over those chosen classes that some rows have and some lack."""

    def by_class(rows: LabelsAndPredictions) -> dict[int, float]:
        return {
            index: score(has, rows.scores_of(index), sample_weight=rows.weight)
            for index in chosen(rows)
            if 0 < (has := rows.has(index)).sum() < len(rows)
        }

    def mean(rows: LabelsAndPredictions) -> float:
        return float(np.mean([*found.values()])) if (found := by_class(rows)) else math.nan

    def shares(rows: LabelsAndPredictions) -> Shares:
        found = by_class(rows)
        rarer = [min(has, ~has, key=np.count_nonzero) for has in map(rows.has, found)]
        counts = np.array([side.sum() for side in rarer])
        units = np.array([len(np.unique(rows.unit[side])) for side in rarer])
        return Shares(np.array([*found.values()]), counts, units)

    return Metric(name, mean, "share", needs=needs, positive=positive, shares=shares)


def positive_or_all(rows: LabelsAndPredictions, positive: str | None) -> Iterable[int]:
    return range(len(rows.classes)) if positive is None else [rows.classes.index(positive)]
