"""What is kept of a score, to pair it with later ones: each row's prediction or grade."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from freshsplit._model.plan import Flags
from freshsplit._scoring.metric import Metric
from freshsplit._scoring.rows import LabelsAndPredictions


@dataclass(frozen=True)
class Results:
    """As in `LabelsAndPredictions`, without the labels."""

    value: float
    """The score, before rounding."""
    classes: tuple[str, ...]
    ids: NDArray[Any]
    predicted: NDArray[Any]
    scores: NDArray[Any] | None = None
    matches: NDArray[Any] | None = None

    @classmethod
    def of(cls, metric: Metric, rows: LabelsAndPredictions) -> "Results":
        scores = None if metric.needs == "labels" else rows.scores_of(slice(None))
        return cls(metric(rows), rows.classes, rows.ids, rows.predicted, scores, rows.matches)

    def has(self, ids: NDArray[Any]) -> Flags:
        return self._index.get_indexer(pd.Index(ids)) >= 0

    def beside(self, rows: LabelsAndPredictions) -> LabelsAndPredictions:
        """These rows, which it has, with its predictions. Their classes include its own."""
        own, number = self._index.get_indexer(pd.Index(rows.ids)), pd.Index(rows.classes)
        today = number.get_indexer(pd.Index(self.classes))

        def widened(by_class: NDArray[Any]) -> NDArray[Any]:
            found = np.zeros((len(own), len(number)), by_class.dtype)
            found[:, today] = by_class[own]
            return found

        if self.predicted.ndim > 1:
            predicted = widened(self.predicted)
        else:
            predicted = today[self.predicted[own]] if self.classes else self.predicted[own]
        scores = None if self.scores is None else widened(self.scores)
        rows = replace(rows, matches=None if self.matches is None else self.matches[own])
        return replace(rows, predicted=predicted, scores=scores, probabilities=scores, answers=None)

    @cached_property
    def _index(self) -> "pd.Index[Any]":
        found: pd.Index[Any] = pd.Index(self.ids)
        return found
