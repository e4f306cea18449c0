"""The root of the mean squared error."""

import numpy as np
from sklearn.metrics import root_mean_squared_error

from freshsplit._scoring.metric import Metric


def metric(positive: str | None) -> Metric:
    return Metric(
        "rmse",
        lambda rows: root_mean_squared_error(rows.truth, rows.predicted, sample_weight=rows.weight),
        "positive",
        lower_is_better=True,
        by_row=lambda rows: np.square(rows.truth - rows.predicted),
        from_mean=np.sqrt,
    )
