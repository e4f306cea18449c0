"""Any number of labels for each row."""

from typing import Any

import numpy as np
import pandas as pd

from freshsplit._model.plan import Floats
from freshsplit._scoring.classes import Classes, typed
from freshsplit._scoring.metric import Metric
from freshsplit._scoring.predictions import Decoded, Predictions


def positive(asked: str | None, classes: Classes) -> str | None:
    return None if asked is None else classes.names[classes.index(asked, "--positive")]


def decode(
    labels: "pd.Series[Any]", given: Predictions, classes: Classes, metric: Metric
) -> Decoded:
    truth, vectors = classes.encode(labels), _vectors(given, classes)
    has_names = given.has_labels and vectors is None
    if metric.needs == "labels" and has_names:
        return Decoded(truth, given.labels(classes))
    is_soft = vectors is not None and not np.isin(vectors, (0, 1)).all()
    if vectors is not None and (metric.needs == "labels" or (is_soft and not given.columns)):
        indexes, numbers = classes.positions, vectors
    else:
        indexes, numbers = given.numbers(classes, metric)
    if metric.needs in ("labels", "probabilities"):
        given.check_range(numbers)
    scores = np.zeros(truth.shape)
    scores[:, indexes] = numbers
    if metric.needs == "labels" and np.isin(scores, (0, 1)).all():
        return Decoded(truth, scores > 0.5)
    return Decoded(truth, given.labels(classes) if has_names else scores > 0.5, scores)


def _vectors(given: Predictions, classes: Classes) -> Floats | None:
    """The predictions, if each has a number for every label instead of a list of some."""
    if not given.has_labels or given.table["vector"].isna().any():
        return None
    cells = given.table["vector"]
    if len({len(cell) for cell in cells}) > 1 or not len(cells) or len(cells.iloc[0]) < 2:
        return None
    vectors: Floats = np.stack(cells.tolist())
    is_whole = (vectors == np.round(vectors)).all()
    names_are_numbers = typed(classes.names).dtype != object
    could_be_names = names_are_numbers and is_whole and np.diff(np.sort(vectors)).all()
    is_pair_of_flags = classes.is_vector and len(classes.names) == 2
    if could_be_names and not is_pair_of_flags:
        return None
    given.check_width(vectors.shape[1], classes)
    return vectors
