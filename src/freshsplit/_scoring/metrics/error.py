"""The share of rows that are wrong; with several labels, wrong in any of them."""

import numpy as np
from sklearn.metrics import zero_one_loss

from freshsplit._scoring.metric import Metric, Shares
from freshsplit._scoring.rows import LabelsAndPredictions


def metric(positive: str | None) -> Metric:
    return Metric(
        "error",
        lambda rows: zero_one_loss(rows.truth, rows.predicted, sample_weight=rows.weight),
        "share",
        lower_is_better=True,
        by_row=lambda rows: rows.wrong,
        shares=_shares,
    )


def _shares(rows: LabelsAndPredictions) -> Shares:
    return Shares(np.array([np.mean(rows.wrong)]), np.array([len(rows)]), np.array([rows.units]))
