"""The share of rows that are wrong; with several labels, wrong in any of them."""

from freshsplit._scoring.metric import Metric, Shares, mean


def metric(positive: str | None) -> Metric:
    return Metric(
        "error",
        lambda rows: 1 - mean(~rows.wrong, rows),
        "share",
        lower_is_better=True,
        by_row=lambda rows: rows.wrong,
        shares=lambda rows: Shares.of_rows(rows.wrong, rows.units),
    )
