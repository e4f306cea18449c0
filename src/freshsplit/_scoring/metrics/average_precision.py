"""The mean, over the rows of a class, of the precision at which each is reached."""

from functools import partial

from sklearn.metrics import average_precision_score

from freshsplit._scoring.metric import Metric
from freshsplit._scoring.metrics._by_rank import positive_or_all, ranking_metric


def metric(positive: str | None) -> Metric:
    chosen = partial(positive_or_all, positive=positive)
    return ranking_metric(
        "average_precision", average_precision_score, "decisions", positive, chosen
    )
