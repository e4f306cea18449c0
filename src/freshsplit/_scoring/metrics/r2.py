"""The share of the labels' variance that the predictions explain."""

from sklearn.metrics import r2_score

from freshsplit._scoring.metric import Metric
from freshsplit._scoring.rows import LabelsAndPredictions


def metric(positive: str | None) -> Metric:
    return Metric("r2", _explained, "up to 1")


def _explained(rows: LabelsAndPredictions) -> float:
    """Labels that are all alike have none, which scikit-learn would otherwise report as 0 or 1."""
    return float(
        r2_score(rows.truth, rows.predicted, sample_weight=rows.weight, force_finite=False)
    )
