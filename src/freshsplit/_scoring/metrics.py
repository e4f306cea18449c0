"""scikit-learn's metrics, and the user's own, on a sheet."""

import math
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from sklearn import metrics

from freshsplit._model.plan import Floats
from freshsplit._model.scoring import LOSSES
from freshsplit._scoring.rows import LabelsAndPredictions

_BY_CLASS = {
    "f1": metrics.f1_score,
    "precision": metrics.precision_score,
    "recall": metrics.recall_score,
}
_PLAIN = {
    "accuracy": metrics.accuracy_score,
    "error": metrics.zero_one_loss,
    "balanced_accuracy": metrics.balanced_accuracy_score,
    "mae": metrics.mean_absolute_error,
    "rmse": metrics.root_mean_squared_error,
    "r2": partial(metrics.r2_score, force_finite=False),
}
_TINY = float(np.finfo(float).eps)  # where scikit-learn clips a probability

Range = Literal["share", "positive", "up to 1", "any"]


@dataclass(frozen=True)
class Metric:
    name: str
    function: Callable[[LabelsAndPredictions], float]
    lower_is_better: bool
    range: Range
    positive: str | None = None
    by_row: Callable[[LabelsAndPredictions], NDArray[Any]] | None = None
    """What it is the mean of, if it is one; RMSE is the root of that."""

    def __call__(self, sheet: LabelsAndPredictions) -> float:
        """NaN where these rows do not define it."""
        with warnings.catch_warnings(action="ignore"):
            value = float(self.function(sheet))
        return value if math.isfinite(value) else math.nan

    def meets(self, value: float, mark: float) -> bool:
        slack = 1e-12 * abs(mark)  # an error of 1 - 0.7 meets a mark of 0.3
        return value <= mark + slack if self.lower_is_better else value >= mark - slack


def named(name: str, positive: str | None = None) -> Metric:
    """Without a positive class, F1, precision, recall and AUC are averaged over the classes."""
    function: Callable[[LabelsAndPredictions], float]
    if name in _BY_CLASS:
        function = partial(_by_class, _BY_CLASS[name], positive)
    elif name == "roc_auc":
        function = partial(_roc_auc, positive)
    else:
        function, positive = _log_loss if name == "log_loss" else partial(_plain, name), None
    range: Range = "positive" if name in ("log_loss", "mae", "rmse") else "share"
    range = "up to 1" if name == "r2" else range
    return Metric(name, function, name in LOSSES, range, positive, _BY_ROW.get(name))


def own(function: Callable[[Any, Any], float], lower_is_better: bool) -> Metric:
    """The function gets labels as the user wrote them, as whole numbers if all are."""

    def on_sheet(sheet: LabelsAndPredictions) -> float:
        if sheet.truth.ndim > 1 or not sheet.classes:
            return function(sheet.truth, sheet.predicted)
        classes = typed(sheet.classes)
        return function(classes[sheet.truth], classes[sheet.predicted])

    return Metric(getattr(function, "__name__", "custom"), on_sheet, lower_is_better, "any")


def typed(classes: Sequence[str]) -> NDArray[Any]:
    if set(classes) <= {"false", "true"}:
        return np.array([name == "true" for name in classes])
    if all(name.removeprefix("-").isdecimal() and str(int(name)) == name for name in classes):
        return np.array(list(map(int, classes)))
    return np.array(classes, dtype=object)


def usual_positive(classes: Sequence[str]) -> str | None:
    """The positive class, where the names of two say which it is.

    >>> usual_positive(["0", "1"]), usual_positive(["ham", "spam"])
    ('1', None)
    """
    pairs = (["0", "1"], ["-1", "1"], ["false", "true"], ["no", "yes"])
    return classes[1] if [name.lower() for name in classes] in pairs else None


def _plain(name: str, sheet: LabelsAndPredictions) -> float:
    return float(_PLAIN[name](sheet.truth, sheet.predicted, sample_weight=sheet.weight))


def _by_class(
    score: Callable[..., float], positive: str | None, sheet: LabelsAndPredictions
) -> float:
    labels = None if positive is None else [sheet.classes.index(positive)]
    average = "micro" if sheet.truth.ndim > 1 else "macro"
    how = {"labels": labels, "average": average, "zero_division": 0, "sample_weight": sheet.weight}
    return score(sheet.truth, sheet.predicted, **how)


def _roc_auc(positive: str | None, sheet: LabelsAndPredictions) -> float:
    """Each class against the rest, for those classes that some rows have and some lack."""
    assert sheet.probabilities is not None
    areas = []
    for index in range(len(sheet.classes)) if positive is None else [sheet.classes.index(positive)]:
        has = sheet.truth[:, index] if sheet.truth.ndim > 1 else sheet.truth == index
        if 0 < has.sum() < len(has):
            given = sheet.probabilities[:, index]
            areas.append(metrics.roc_auc_score(has, given, sample_weight=sheet.weight))
    return float(np.mean(areas)) if areas else math.nan


def _log_loss(sheet: LabelsAndPredictions) -> float:
    how = {"labels": range(len(sheet.classes)), "sample_weight": sheet.weight}
    return float(metrics.log_loss(sheet.truth, sheet.probabilities, **how))


def _surprise(sheet: LabelsAndPredictions) -> Floats:
    assert sheet.probabilities is not None
    given = sheet.probabilities[np.arange(len(sheet)), sheet.truth]
    return -np.log(np.clip(given, _TINY, 1 - _TINY))  # type: ignore[no-any-return]


_BY_ROW: dict[str, Callable[[LabelsAndPredictions], NDArray[Any]]] = {
    "accuracy": lambda sheet: ~sheet.wrong,
    "error": lambda sheet: sheet.wrong,
    "log_loss": _surprise,
    "mae": lambda sheet: np.abs(sheet.truth - sheet.predicted),
    "rmse": lambda sheet: np.square(sheet.truth - sheet.predicted),
}
