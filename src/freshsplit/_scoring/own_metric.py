"""A user's function of labels and predictions, or a scikit-learn scorer, as a metric."""

import inspect
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import metrics
from sklearn.base import BaseEstimator, ClassifierMixin

from freshsplit._model.scoring import Needs
from freshsplit._scoring.classes import Classes, typed
from freshsplit._scoring.metric import Metric
from freshsplit._scoring.rows import LabelsAndPredictions

_NEEDS_BY_WORD: dict[str, Needs] = {
    "prob": "probabilities",
    "decision": "decisions",
    "score": "ranks",
}
"""By the name of a function's second parameter, such as scikit-learn's `y_score`."""


def own_metric(function: Callable[..., float], lower_is_better: bool, classes: Classes) -> Metric:
    """It gets labels as the user wrote them, as whole numbers if all are."""
    inner = getattr(function, "func", function)  # of a `functools.partial`
    name, parameters = getattr(inner, "__name__", None), _positional(function)
    is_scorer = len(parameters) == 3
    if is_scorer:
        needs = _asked_by(function)
        name = name or _scorer_name(function)
    elif inner is metrics.log_loss:
        needs = "probabilities"
    else:
        second = "".join(parameters[1:2]).lower()
        needs = next((need for word, need in _NEEDS_BY_WORD.items() if word in second), "labels")
    needs = needs if classes.names else "labels"

    def on_rows(rows: LabelsAndPredictions) -> float:
        replay = _Replay(rows, classes)
        if is_scorer:
            return function(replay, np.empty((len(rows), 0)), replay.truth)
        return function(replay.truth, replay.predict() if needs == "labels" else replay.scores())

    return Metric(name or "custom", on_rows, "any", lower_is_better, needs)


class _Replay(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """An estimator that gives predictions which were made before, laid out as scikit-learn does."""

    def __init__(self, rows: LabelsAndPredictions, classes: Classes) -> None:
        self.rows, self.classes = rows, classes
        order = classes.positions
        self.classes_ = np.arange(len(order)) if rows.has_several else typed(rows.classes)[order]

    @property
    def truth(self) -> NDArray[Any]:
        return self._as_written(self.rows.truth)

    def predict(self, *_: object) -> NDArray[Any]:
        return self._as_written(self.rows.predicted)

    def predict_proba(self, *_: object) -> NDArray[Any]:
        return self.rows.scores_of(slice(None))[:, self.classes.positions]

    def scores(self, *_: object) -> NDArray[Any]:
        """Of two classes, those of the second."""
        is_pair = len(self.classes_) == 2 and not self.rows.has_several
        return self.predict_proba()[:, 1] if is_pair else self.predict_proba()

    def decision_function(self, *_: object) -> NDArray[Any]:
        return self.scores()

    def _as_written(self, labels: NDArray[Any]) -> NDArray[Any]:
        if self.rows.has_several:
            return labels[:, self.classes.positions]
        return typed(self.rows.classes)[labels] if self.rows.classes else labels


class _AskedError(Exception):
    """With what a scorer asked an estimator for."""


class _Probe(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    classes_ = np.arange(3)  # a scorer checks its positive class against two only

    def predict(self, *_: object) -> None:
        raise _AskedError("labels")

    def predict_proba(self, *_: object) -> None:
        raise _AskedError("probabilities")

    def decision_function(self, *_: object) -> None:
        raise _AskedError("decisions")


def _asked_by(scorer: Callable[..., float]) -> Needs:
    """A scorer has no public way to say which method it calls."""
    needs: Needs = "labels"
    try:
        scorer(_Probe(), np.empty((3, 0)), _Probe.classes_)
    except _AskedError as asked:
        (needs,) = asked.args
    return needs


def _scorer_name(scorer: object) -> str | None:
    """
    >>> _scorer_name(metrics.get_scorer("neg_log_loss")), _scorer_name(metrics.get_scorer("f1"))
    ('neg_log_loss', 'f1_score')
    """
    found = re.match(r"make_scorer\((\w+)(, greater_is_better=False)?", repr(scorer))
    return found and (f"neg_{found[1]}" if found[2] else found[1])


def _positional(function: Callable[..., float]) -> list[str]:
    """The names of the arguments that it cannot do without."""
    with suppress(ValueError):  # some functions that are written in C do not tell
        return [
            each.name
            for number, each in enumerate(inspect.signature(function).parameters.values())
            if each.kind <= each.POSITIONAL_OR_KEYWORD
            and (each.default is each.empty or number < 2)
        ]
    return []
