"""The chance that a row of a class is ranked above a row of another."""

from collections.abc import Iterable

from sklearn.metrics import roc_auc_score

from freshsplit._scoring.classes import in_order
from freshsplit._scoring.metric import Metric
from freshsplit._scoring.metrics._by_rank import positive_or_all, ranking_metric
from freshsplit._scoring.rows import LabelsAndPredictions


def metric(positive: str | None) -> Metric:
    def chosen(rows: LabelsAndPredictions) -> Iterable[int]:
        # Two classes have one area, but for ties near 0 and 1. scikit-learn takes the second's.
        is_pair = len(rows.classes) == 2 and not rows.has_several
        return in_order(rows.classes)[1:] if is_pair else positive_or_all(rows, positive)

    return ranking_metric("roc_auc", roc_auc_score, "ranks", positive, chosen)
