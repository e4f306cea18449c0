"""The mean recall of the classes that the rows have."""

from dataclasses import replace

from sklearn.metrics import balanced_accuracy_score

from freshsplit._scoring.metric import Metric
from freshsplit._scoring.metrics._by_class import labelled, shares


def metric(positive: str | None) -> Metric:
    return Metric(
        "balanced_accuracy",
        lambda rows: balanced_accuracy_score(rows.truth, rows.predicted, sample_weight=rows.weight),
        "share",
        shares=lambda rows: shares(labelled(rows), replace(rows, predicted=rows.truth), None),
    )
