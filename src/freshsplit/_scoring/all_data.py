"""The score on data like all that the ledger holds, from a split that favours some batches.

Each batch counts by its share of the ledger, as far as its rows show that it differs from the
others. That is the best linear predictor under a random effect for each batch. The strata then
get back their own shares.
"""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from freshsplit._model.plan import Floats, Ints
from freshsplit._model.scores import AllData
from freshsplit._scoring.feedback import rounded
from freshsplit._scoring.intervals import Estimate, estimate
from freshsplit._scoring.metrics import Metric
from freshsplit._scoring.rows import LabelsAndPredictions
from freshsplit._scoring.slices import FEWEST_SEALED_ROWS

_WORTH_WIDENING = 1.02
Held = Mapping[tuple[int, str], int]
"""The ledger's rows by batch and stratum."""


def all_data(metric: Metric, sheet: LabelsAndPredictions, held: Held) -> AllData | None:
    """None where the split cannot speak for the rows held."""
    if metric.range == "any" or not (weighed := reweighted(metric, sheet, held)):
        return None
    found, rows = weighed
    # Further digits would tell of single rows, through the weights.
    return AllData(*rounded(found, metric), min(int(float(f"{rows:.2g}")), len(sheet)))


def reweighted(
    metric: Metric, sheet: LabelsAndPredictions, held: Held
) -> tuple[Estimate, float] | None:
    """The estimate, and the rows of equal weight that would be as precise (Kish, 1965)."""
    batches, index = np.unique([at for at, _ in held], return_inverse=True)
    batch = np.searchsorted(batches, sheet.batch)
    shares = np.bincount(index, list(held.values())) / sum(held.values())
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
        weight = _remixed(weight, sheet, held)
        sheet = replace(sheet, weight=weight)
    squares = np.square(weight).sum()
    missed = np.square(shares - np.bincount(batch, weight, len(shares))).sum()
    # Batches that show no difference may still have one, so the interval allows for more.
    seen = (within + between) * squares
    widen = math.sqrt((within * squares + (between + doubt) * missed) / seen) if seen else 1
    return estimate(metric, sheet, widen if widen > _WORTH_WIDENING else 1), round(1 / squares)


def _remixed(weight: Floats, sheet: LabelsAndPredictions, held: Held) -> Floats:
    """Give each stratum its share of the ledger; rare ones together keep that of the split.

    A split is balanced as a whole, so its rows of one batch do not have that batch's class mix.
    Weights by batch alone would therefore skew the classes.
    """
    if sheet.stratum is None:
        return weight
    totals: Counter[str] = Counter()
    for (_, name), count in held.items():
        totals[name] += count
    names, stratum, rows = np.unique(sheet.stratum, return_inverse=True, return_counts=True)
    is_common = rows >= FEWEST_SEALED_ROWS
    wanted, common = rows / len(sheet), np.array([totals[name] for name in names[is_common]])
    wanted[is_common] = wanted[is_common].sum() * common / max(common.sum(), 1)
    pool = np.where(is_common, np.arange(len(names)), len(names))
    row = pool[stratum]
    return weight * np.bincount(pool, wanted)[row] / np.bincount(row, weight)[row]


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
