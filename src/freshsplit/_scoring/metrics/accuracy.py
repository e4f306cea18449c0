"""The share of rows that are right; with several labels, right in all of them."""

from freshsplit._scoring.metric import Metric, Shares, mean


def metric(positive: str | None) -> Metric:
    return Metric(
        "accuracy",
        lambda rows: mean(~rows.wrong, rows),
        "share",
        by_row=lambda rows: ~rows.wrong,
        shares=lambda rows: Shares.of_rows(~rows.wrong, rows.units),
    )
