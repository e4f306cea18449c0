"""The ladder of Blum and Hardt (2015): a score is reported only if it clearly beats the best."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from freshsplit._scoring.intervals import Estimate, difference
from freshsplit._scoring.metric import Metric
from freshsplit._scoring.rows import LabelsAndPredictions

Kept = dict[str, NDArray[Any]]
"""What is kept of the best model: no label, but its predictions and its exact score."""


@dataclass(frozen=True)
class Best:
    reported: float
    kept: Kept | None = None


def to_keep(metric: Metric, rows: LabelsAndPredictions) -> Kept:
    kept = {"ids": rows.ids.astype(str), "predicted": rows.predicted}
    kept |= {"classes": np.array(rows.classes, dtype=str), "value": np.array(metric(rows))}
    return kept if metric.needs == "labels" else kept | {"scores": rows.scores_of(slice(None))}


def climbs(found: Estimate, metric: Metric, rows: LabelsAndPredictions, best: Best) -> bool:
    """By a standard error of the difference, which is paired on the rows that both have met."""
    bar, step, kept = best.reported, found.error, best.kept
    if kept is not None and tuple(kept["classes"]) == rows.classes:
        bar = float(kept["value"])
        _, mine, theirs = np.intersect1d(rows.ids.astype(str), kept["ids"], return_indices=True)
        if len(mine) > 1:
            new = rows.only(np.isin(np.arange(len(rows)), mine))
            theirs = theirs[np.argsort(mine)]
            scores = kept["scores"][theirs] if "scores" in kept else None
            old = replace(new, predicted=kept["predicted"][theirs], scores=scores)
            paired, share = difference(metric, new, old), len(new) / len(rows)
            if paired.interval:
                step = math.hypot(share * paired.error, math.sqrt(1 - share) * found.error)
                if len(new) == len(rows) == len(kept["ids"]):  # labels may have been corrected
                    bar = found.value - paired.value
    gain = bar - found.value if metric.lower_is_better else found.value - bar
    return gain > step
