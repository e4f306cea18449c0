"""Of the rows of a class, the share that were predicted to be."""

from sklearn.metrics import recall_score

from freshsplit._scoring.metric import Metric
from freshsplit._scoring.metrics._by_class import averaged, labelled, shares


def metric(positive: str | None) -> Metric:
    return Metric(
        "recall",
        lambda rows: averaged(recall_score, rows, positive),
        "share",
        positive=positive,
        shares=lambda rows: shares(labelled(rows), rows, positive),
    )
