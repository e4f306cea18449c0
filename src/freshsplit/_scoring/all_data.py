"""The score on data like all that the ledger holds, from a split that favours some batches.

Each batch counts by its share of the ledger, as far as its rows show that it differs from the
others. That is the best linear predictor under a random effect for each batch. The strata then
get back their own shares.
"""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from itertools import groupby

import numpy as np

from freshsplit._model.plan import Floats, Ints
from freshsplit._model.scores import AllData
from freshsplit._scoring.feedback import allowing_for_looks, rounded
from freshsplit._scoring.intervals import Estimate, estimate
from freshsplit._scoring.metric import Metric
from freshsplit._scoring.rows import LabelsAndPredictions
from freshsplit._scoring.slices import FEWEST_SEALED_ROWS

_WORTH_WIDENING = 1.02
_EXPECTED_ROWS = 3
"""A fair sample lacks so many rows one time in twenty."""
MOST_UNSEEN = 0.25
Held = Mapping[tuple[int, str], int]
"""The ledger's rows by batch and stratum."""


def all_data(metric: Metric, scored: LabelsAndPredictions, held: Held) -> AllData | None:
    """None where the split cannot speak for the rows held."""
    if metric.is_own or not (weighed := reweighted(metric, scored, held)):
        return None
    found, rows = weighed
    # Further digits would tell of single rows, through the weights.
    return AllData(*rounded(found, metric), min(int(float(f"{rows:.2g}")), len(scored)))


def reweighted(
    metric: Metric, scored: LabelsAndPredictions, held: Held
) -> tuple[Estimate, float] | None:
    """The estimate, and the rows of equal weight that would be as precise (Kish, 1965)."""
    if unseen_share(scored, held) > MOST_UNSEEN:
        return None
    batches, index = np.unique([at for at, _ in held], return_inverse=True)
    batch = np.searchsorted(batches, scored.batch)
    shares = np.bincount(index, list(held.values())) / sum(held.values())
    rows = np.bincount(batch, minlength=len(shares))
    run = runs(rows)[batch]
    loss = metric.by_row(scored).astype(float) if metric.by_row else scored.loss
    if not run.any():
        is_alike = np.minimum(shares, rows / len(scored)).sum() >= 0.5
        return (_allowing(metric, scored), len(scored)) if is_alike else None
    within, between, doubt = _variances(loss, run, scored.unit)
    weight = np.full(len(scored), 1 / len(scored))
    if between:
        sizes = np.bincount(run)
        trust = between / (between + within / sizes)
        own = trust * np.bincount(run, shares[batch] / rows[batch])
        # What a run does not speak for, absent batches included, goes to the mean of all.
        weight = ((own + (1 - own.sum()) * trust / trust.sum()) / sizes)[run]
        weight = _remixed(weight, scored, held)
        scored = replace(scored, weight=weight)
    squares = np.square(weight).sum()
    missed = np.square(shares - np.bincount(batch, weight, len(shares))).sum()
    # Batches that show no difference may still have one, so the interval allows for more.
    seen = (within + between) * squares
    widen = math.sqrt((within * squares + (between + doubt) * missed) / seen) if seen else 1
    return _allowing(metric, scored, widen if widen > _WORTH_WIDENING else 1), round(1 / squares)


def unseen_share(scored: LabelsAndPredictions, held: Held) -> float:
    """The share of the ledger in batches that the split has no row of, and not by mere chance.

    Small batches count together with their neighbours, since a fair sample lacks many of them.
    """
    sizes: Counter[int] = Counter()
    for (batch, _), rows in held.items():
        sizes[batch] += rows
    seen = set(scored.batch.tolist())
    stretches = groupby(sorted(sizes), seen.__contains__)
    absent = (
        sum(sizes[at] for at in run) / sizes.total() for is_seen, run in stretches if not is_seen
    )
    return sum(share for share in absent if share * len(scored) >= _EXPECTED_ROWS)


def _allowing(metric: Metric, scored: LabelsAndPredictions, widen: float = 1) -> Estimate:
    return allowing_for_looks(estimate(metric, scored, widen), metric, scored)


def _remixed(weight: Floats, scored: LabelsAndPredictions, held: Held) -> Floats:
    """Give each stratum its share of the ledger; rare ones together keep that of the split.

    A split is balanced as a whole, so its rows of one batch do not have that batch's class mix.
    Weights by batch alone would therefore skew the classes.
    """
    if scored.stratum is None:
        return weight
    totals: Counter[str] = Counter()
    for (_, name), count in held.items():
        totals[name] += count
    names, stratum, rows = np.unique(scored.stratum, return_inverse=True, return_counts=True)
    is_common = rows >= FEWEST_SEALED_ROWS
    wanted, common = rows / len(scored), np.array([totals[name] for name in names[is_common]])
    wanted[is_common] = wanted[is_common].sum() * common / max(common.sum(), 1)
    pool = np.where(is_common, np.arange(len(names)), len(names))
    row = pool[stratum]
    return weight * np.bincount(pool, wanted)[row] / np.bincount(row, weight)[row]


def runs(rows: Ints, fewest: int = FEWEST_SEALED_ROWS) -> Ints:
    """Number some sets so that neighbours with few rows share a number, and so a weight.

    >>> runs(np.array([40, 0, 6, 6, 12, 3])).tolist()
    [0, 1, 1, 1, 2, 2]
    """
    numbers, complete, gathered = [], 0, 0
    for count in rows:
        numbers.append(complete)
        gathered += count
        if gathered >= fewest:
            complete, gathered = complete + 1, 0
    return np.minimum(numbers, max(complete - 1, 0))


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
