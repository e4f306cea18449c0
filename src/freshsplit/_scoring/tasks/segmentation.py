"""Masks. A picture's grade is the mean overlap of the classes that either side has, or else 1."""

from typing import Any

import numpy as np
import pandas as pd

from freshsplit._scoring.classes import Classes
from freshsplit._scoring.matches import Pair, code_of, packed
from freshsplit._scoring.metric import Metric
from freshsplit._scoring.predictions import Decoded, Predictions
from freshsplit._scoring.tasks.detection import positive

__all__ = ["decode", "positive"]


def decode(
    labels: "pd.Series[Any]", given: Predictions, classes: Classes, metric: Metric
) -> Decoded:
    overlaps = [_overlaps(pair, metric) for pair in given.pairs]
    grades = [np.mean([*each.values()] or [1.0]) for each in overlaps]
    records = [packed([(code_of(name), its[name], 0, 0, 0) for name in its]) for its in overlaps]
    return given.of_pictures(labels, grades, records)


def _overlaps(pair: Pair, metric: Metric) -> dict[str, float]:
    from freshsplit._scoring.regions import pixels_of

    assert metric.overlap
    found, void = {}, [pair.void] if pair.void else []
    for name, sides in pair.by_class().items():
        true, given = ([each.runs for each in side] for side in sides)
        one, other, either = (
            pixels_of(runs + void) - pixels_of(void) for runs in (true, given, true + given)
        )
        if either:
            found[name] = metric.overlap(one + other - either, one + other)
    return found
