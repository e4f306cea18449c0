"""The share of rows that are right; with several labels, right in all of them."""

import numpy as np
from sklearn.metrics import accuracy_score

from freshsplit._scoring.metric import Metric, Shares
from freshsplit._scoring.rows import LabelsAndPredictions


def metric(positive: str | None) -> Metric:
    return Metric(
        "accuracy",
        lambda rows: accuracy_score(rows.truth, rows.predicted, sample_weight=rows.weight),
        "share",
        by_row=lambda rows: ~rows.wrong,
        shares=_shares,
    )


def _shares(rows: LabelsAndPredictions) -> Shares:
    return Shares(np.array([np.mean(~rows.wrong)]), np.array([len(rows)]), np.array([rows.units]))
