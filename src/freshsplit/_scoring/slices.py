"""Scores of parts of a split."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

from freshsplit._model.plan import Flags
from freshsplit._model.scores import Slice
from freshsplit._scoring.feedback import allowing_for_looks, rounded
from freshsplit._scoring.intervals import estimate
from freshsplit._scoring.metric import Metric
from freshsplit._scoring.metrics import named
from freshsplit._scoring.rows import LabelsAndPredictions

FEWEST_SEALED_ROWS = 10

_Name = TypeVar("_Name")


def sliced(
    by: str, parts: Mapping[str, Flags], scored: LabelsAndPredictions, metric: Metric, sealed: bool
) -> tuple[Slice, ...]:
    sizes = {name: int(part.sum()) for name, part in parts.items()}
    names = large_enough(
        sizes, FEWEST_SEALED_ROWS if sealed else 1, len(scored) * (by != "targeted")
    )
    return tuple(
        filter(None, (_slice(by, name, scored.only(parts[name]), metric) for name in names))
    )


def large_enough(sizes: Mapping[_Name, int], fewest: int, whole: int) -> list[_Name]:
    """No few rows get a score: not as a part, nor as what the parts leave of a scored whole."""
    large = {name: rows for name, rows in sizes.items() if rows >= fewest}
    if large and 0 < whole - sum(large.values()) < fewest:
        del large[min(large, key=large.__getitem__)]
    return list(large)


def by_class(scored: LabelsAndPredictions, sealed: bool) -> tuple[Slice, ...]:
    """The share of each class that was found, whatever the metric: most mean nothing there."""
    recall = replace(named("accuracy"), name="recall")
    if scored.truth.ndim == 1:
        parts = {name: scored.truth == index for index, name in enumerate(scored.classes)}
        return sliced("class", parts, scored, recall, sealed)
    found: list[Slice] = []
    for index, name in enumerate(scored.classes):
        one = replace(scored, truth=scored.truth[:, index], predicted=scored.predicted[:, index])
        found += sliced("class", {name: one.truth}, one, recall, sealed)
    return tuple(found)


def _slice(by: str, name: str, scored: LabelsAndPredictions, metric: Metric) -> Slice | None:
    found = estimate(metric, scored)
    if math.isnan(found.value):
        return None
    return Slice(
        by,
        name,
        metric.name,
        len(scored),
        *rounded(allowing_for_looks(found, metric, scored), metric),
    )
