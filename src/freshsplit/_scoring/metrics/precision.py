"""Of the rows that were predicted to be of a class, the share that are."""

from sklearn.metrics import precision_score

from freshsplit._scoring.metric import Metric
from freshsplit._scoring.metrics._by_class import averaged, predicted, shares


def metric(positive: str | None) -> Metric:
    return Metric(
        "precision",
        lambda rows: averaged(precision_score, rows, positive),
        "share",
        positive=positive,
        shares=lambda rows: shares(predicted(rows), rows, positive),
    )
