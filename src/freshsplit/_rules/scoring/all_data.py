"""The score on data like all that the ledger holds, from a split that favours some batches.

Each batch counts by its share of the ledger, as far as its rows show that it differs from the
others. That is the best linear predictor under a random effect for each batch.
"""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from freshsplit._model.plan import Floats, Ints
from freshsplit._model.scores import AllData
from freshsplit._rules.scoring.feedback import rounded
from freshsplit._rules.scoring.intervals import Estimate, estimate
from freshsplit._rules.scoring.metrics import Metric
from freshsplit._rules.scoring.sheet import Sheet
from freshsplit._rules.scoring.slices import FEWEST_SEALED_ROWS

_WORTH_WIDENING = 1.02


def all_data(metric: Metric, sheet: Sheet, held: Mapping[int, int]) -> AllData | None:
    """`held` is the ledger's rows by batch. None where the split cannot speak for them."""
    if metric.range == "any" or not (weighed := reweighted(metric, sheet, held)):
        return None
    found, rows = weighed
    # Further digits would tell of single rows, through the weights.
    return AllData(*rounded(found, metric), min(int(float(f"{rows:.2g}")), len(sheet)))


def reweighted(
    metric: Metric, sheet: Sheet, held: Mapping[int, int]
) -> tuple[Estimate, float] | None:
    """The estimate, and the rows of equal weight that would be as precise (Kish, 1965)."""
    batch = np.searchsorted(sorted(held), sheet.batch)
    shares = np.array([held[at] for at in sorted(held)]) / sum(held.values())
    rows = np.bincount(batch, minlength=len(shares))
    run = _runs(rows)[batch]
    loss = metric.by_row(sheet).astype(float) if metric.by_row else sheet.loss
    if not run.any():
        is_alike = np.minimum(shares, rows / len(sheet)).sum() >= 0.5
        return (estimate(metric, sheet), len(sheet)) if is_alike else None
    within, between, doubt = _variances(loss, run, sheet.unit)
    weight = np.full(len(sheet), 1 / len(sheet))
    if between:
        sizes = np.bincount(run)
        trust = between / (between + within / sizes)
        own = trust * np.bincount(run, shares[batch] / rows[batch])
        # What a run does not speak for, absent batches included, goes to the mean of all.
        weight = ((own + (1 - own.sum()) * trust / trust.sum()) / sizes)[run]
        sheet = replace(sheet, weight=weight)
    squares = np.square(weight).sum()
    missed = np.square(shares - np.bincount(batch, weight, len(shares))).sum()
    # Batches that show no difference may still have one, so the interval allows for more.
    seen = (within + between) * squares
    widen = math.sqrt((within * squares + (between + doubt) * missed) / seen) if seen else 1
    return estimate(metric, sheet, widen if widen > _WORTH_WIDENING else 1), round(1 / squares)


def _runs(rows: Ints) -> Ints:
    """Number the batches so that neighbours with few rows share a number, and so a weight.

    >>> _runs(np.array([40, 0, 6, 6, 12, 3])).tolist()
    [0, 1, 1, 1, 2, 2]
    """
    runs, complete, gathered = [], 0, 0
    for count in rows:
        runs.append(complete)
        gathered += count
        if gathered >= FEWEST_SEALED_ROWS:
            complete, gathered = complete + 1, 0
    return np.minimum(runs, max(complete - 1, 0))


def _variances(loss: Floats, run: Ints, unit: Ints) -> tuple[float, float, float]:
    """By analysis of variance: that within runs, that between them, and its standard error."""
    sizes = np.bincount(run)
    means, freedom = np.bincount(run, loss) / sizes, len(sizes) - 1
    rest = loss - means[run]
    by_unit = np.bincount(np.unique(unit, return_inverse=True)[1], rest)
    within = float(max(rest @ rest, by_unit @ by_unit)) / (len(loss) - len(sizes))
    across = max(float(sizes @ np.square(means - loss.mean())) / freedom, within)
    usual_size = float(len(loss) - sizes @ sizes / len(loss)) / freedom
    return within, (across - within) / usual_size, math.sqrt(2 / freedom) * across / usual_size
