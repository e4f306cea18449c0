"""The mean surprise at the true class."""

import numpy as np

from freshsplit._model.plan import Floats
from freshsplit._scoring.classes import in_order
from freshsplit._scoring.metric import Metric
from freshsplit._scoring.rows import LabelsAndPredictions


def metric(positive: str | None) -> Metric:
    return Metric(
        "log_loss",
        lambda rows: np.average(_surprise(rows), weights=rows.weight),
        "positive",
        lower_is_better=True,
        needs="probabilities",
        by_row=_surprise,
    )


def _surprise(rows: LabelsAndPredictions) -> Floats:
    """As scikit-learn's scorer does, it clips by the floats' width, and reads one class of two."""
    if len(rows.classes) == 2:
        second = rows.scores_of(index := in_order(rows.classes)[1])
        given = np.where(rows.has(index), second, 1 - second)
    else:
        given = rows.scores_of(slice(None))[np.arange(len(rows)), rows.truth]
    tiny = np.finfo(given.dtype).eps
    surprise: Floats = -np.log(np.clip(given, tiny, 1 - tiny), dtype=float)
    return surprise
