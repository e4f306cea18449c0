"""What precision, recall and F1 have in common: each is the share of hits among some events."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from freshsplit._model.plan import Flags, Ints
from freshsplit._scoring.metric import Shares
from freshsplit._scoring.rows import LabelsAndPredictions


class Events(NamedTuple):
    """Pairs of a row and a class, and whether its label and its prediction agree on that class."""

    row: Ints
    of_class: Ints
    is_hit: Flags


def averaged(
    score: Callable[..., float], rows: LabelsAndPredictions, positive: str | None
) -> float:
    return score(
        rows.truth,
        rows.predicted,
        labels=None if positive is None else [rows.classes.index(positive)],
        average="micro" if rows.has_several else "macro",
        zero_division=0,
        sample_weight=rows.weight,
    )


def labelled(rows: LabelsAndPredictions) -> Events:
    if rows.has_several:
        row, index = np.nonzero(rows.truth)
        return Events(row, index, rows.predicted[row, index])
    return Events(np.arange(len(rows)), rows.truth, ~rows.wrong)


def predicted(rows: LabelsAndPredictions) -> Events:
    if rows.has_several:
        row, index = np.nonzero(rows.predicted)
        return Events(row, index, rows.truth[row, index])
    return Events(np.arange(len(rows)), rows.predicted, ~rows.wrong)


def shares(events: Events, rows: LabelsAndPredictions, positive: str | None) -> Shares:
    """For the classes that `averaged` takes the mean of."""
    index, width = events.of_class, len(rows.classes)
    if positive is not None:
        chosen = np.array([rows.classes.index(positive)])
    elif rows.has_several:  # a micro average pools the labels
        index, chosen = np.zeros_like(index), np.array([0])
    else:
        chosen = np.union1d(rows.truth, rows.predicted)
    unit = np.unique(rows.unit, return_inverse=True)[1][events.row]
    units = np.bincount(np.unique(unit * width + index) % width, minlength=width)
    counts, hits = (np.bincount(each, minlength=width) for each in (index, index[events.is_hit]))
    return Shares((hits / np.maximum(counts, 1))[chosen], counts[chosen], units[chosen])
