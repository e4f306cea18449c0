"""One class for each row."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from freshsplit._model.plan import Floats
from freshsplit._scoring.classes import Classes, usual_positive
from freshsplit._scoring.metric import Metric
from freshsplit._scoring.predictions import Decoded, Predictions
from freshsplit.errors import InputError

_SUM_SLACK = 0.02
"""Probabilities are often written with two decimals."""


def positive(asked: str | None, classes: Classes) -> str | None:
    if asked is None:
        return usual_positive(classes.names)
    return classes.names[classes.index(asked, "--positive")]


def decode(
    labels: "pd.Series[Any]", given: Predictions, classes: Classes, metric: Metric
) -> Decoded:
    truth = classes.encode(labels)
    if metric.needs == "labels" and given.has_labels:
        return Decoded(truth, given.labels(classes))
    indexes, numbers = _with_bare_numbers(given, classes, metric).numbers(classes, metric)
    scores = np.zeros((len(truth), len(classes.names)), numbers.dtype)
    scores[:, indexes] = numbers
    only_ranks = metric.needs in ("ranks", "decisions")
    if not only_ranks:
        given.check_range(numbers)
    probabilities = _as_written(scores)
    if len(classes.names) == 2 and len(indexes) == 1:
        (own,) = indexes
        probabilities[:, 1 - own] = 1 - probabilities[:, own]
        is_odds = only_ranks and not (metric.is_own and 0 <= scores.min() <= scores.max() <= 1)
        # Taken from 1, numbers near 0 would lose their order.
        scores[:, 1 - own] = -scores[:, own] if is_odds else 1 - scores[:, own]
    else:
        sums = probabilities.sum(axis=1)
        is_off = np.abs(sums - 1) > max(_SUM_SLACK, 0.005 * len(indexes) ** 0.5)
        if not only_ranks:
            given.refuse(is_off, "probabilities that do not add up to 1")
        if not is_off.any():
            probabilities /= sums[:, None]
        if not only_ranks and np.abs(sums - 1).max() > np.finfo(scores.dtype).eps ** 0.5:
            scores = probabilities
    names_them = given.has_labels and given.columns
    predicted = given.labels(classes) if names_them else probabilities.argmax(axis=1)
    return Decoded(truth, predicted, probabilities, scores)


def _with_bare_numbers(given: Predictions, classes: Classes, metric: Metric) -> Predictions:
    """Of two classes, numbers in place of the predictions are the positive one's probabilities."""
    name = metric.positive or usual_positive(classes.names)
    if given.columns or len(classes.names) != 2 or not name or given.table["number"].isna().all():
        return given
    try:
        given.labels(classes)
    except InputError:
        return replace(given, table=given.table.assign(p0=given.table["number"]), columns=[name])
    return given  # they are classes, which would pass for very sure probabilities


def _as_written(scores: NDArray[Any]) -> Floats:
    """A narrow float as the short decimal that a text file has for it, so both make one look."""
    return (scores if scores.dtype == np.float64 else scores.astype(str)).astype(float)
