"""The mean squared error of the probabilities: of one class of two, else summed over all."""

import numpy as np

from freshsplit._model.plan import Floats
from freshsplit._scoring.metric import Metric
from freshsplit._scoring.rows import LabelsAndPredictions


def metric(positive: str | None) -> Metric:
    return Metric(
        "brier",
        lambda rows: np.average(_squared_error(rows), weights=rows.weight),
        "positive",
        lower_is_better=True,
        needs="probabilities",
        by_row=_squared_error,
    )


def _squared_error(rows: LabelsAndPredictions) -> Floats:
    errors = rows.scores_of(slice(None)).astype(float)
    errors[np.arange(len(rows)), rows.truth] -= 1
    total: Floats = np.square(errors).sum(axis=1)
    return total / 2 if len(rows.classes) == 2 else total
