"""The mean absolute error."""

import numpy as np
from sklearn.metrics import mean_absolute_error

from freshsplit._scoring.metric import Metric


def metric(positive: str | None) -> Metric:
    return Metric(
        "mae",
        lambda rows: mean_absolute_error(rows.truth, rows.predicted, sample_weight=rows.weight),
        "positive",
        lower_is_better=True,
        by_row=lambda rows: np.abs(rows.truth - rows.predicted),
    )
