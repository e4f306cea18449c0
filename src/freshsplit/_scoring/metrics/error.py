"""The share of rows that are wrong; with several labels, wrong in any of them."""

from sklearn.metrics import zero_one_loss

from freshsplit._scoring.metric import Metric, Shares


def metric(positive: str | None) -> Metric:
    return Metric(
        "error",
        lambda rows: zero_one_loss(rows.truth, rows.predicted, sample_weight=rows.weight),
        "share",
        lower_is_better=True,
        by_row=lambda rows: rows.wrong,
        shares=lambda rows: Shares.of_rows(rows.wrong, rows.units),
    )
