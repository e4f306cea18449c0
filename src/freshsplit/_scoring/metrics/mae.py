"""The mean absolute error."""

import numpy as np

from freshsplit._scoring.metric import Metric, mean


def metric(positive: str | None) -> Metric:
    return Metric(
        "mae",
        lambda rows: mean(np.abs(rows.truth - rows.predicted), rows),
        "positive",
        lower_is_better=True,
        by_row=lambda rows: np.abs(rows.truth - rows.predicted),
    )
