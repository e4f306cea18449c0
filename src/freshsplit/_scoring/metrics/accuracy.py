"""The share of rows that are right; with several labels, right in all of them."""

from sklearn.metrics import accuracy_score

from freshsplit._scoring.metric import Metric, Shares


def metric(positive: str | None) -> Metric:
    return Metric(
        "accuracy",
        lambda rows: accuracy_score(rows.truth, rows.predicted, sample_weight=rows.weight),
        "share",
        by_row=lambda rows: ~rows.wrong,
        shares=lambda rows: Shares.of_rows(~rows.wrong, rows.units),
    )
