"""The root of the mean squared error."""

import numpy as np

from freshsplit._scoring.metric import Metric, mean


def metric(positive: str | None) -> Metric:
    return Metric(
        "rmse",
        lambda rows: np.sqrt(mean(np.square(rows.truth - rows.predicted), rows)),
        "positive",
        lower_is_better=True,
        by_row=lambda rows: np.square(rows.truth - rows.predicted),
        from_mean=np.sqrt,
    )
