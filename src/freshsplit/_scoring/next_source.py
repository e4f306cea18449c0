"""The score to expect on the next source, from scores on batches before they were trained on."""

import math
from collections.abc import Callable, Collection, Sequence

import numpy as np
from scipy.special import stdtrit

from freshsplit._model.looks import Trial
from freshsplit._model.scores import Interval, NextSource
from freshsplit._scoring.feedback import rounded
from freshsplit._scoring.intervals import Estimate, estimate
from freshsplit._scoring.jackknife import UPPER
from freshsplit._scoring.metric import Metric, Range
from freshsplit._scoring.rows import LabelsAndPredictions
from freshsplit._scoring.slices import FEWEST_SEALED_ROWS, large_enough

FEWEST_BATCHES, _LATEST = 2, 20
_LENT_BATCHES, _USUAL_ANGLE, _USUAL_RATIO = 3, 0.1, 0.2
"""Two or three scores say almost nothing of their spread, so a prior adds three batches' worth:
shares differ by about ten points around a half, and losses by about 40%."""

_Scale = Callable[[float], float]
_SCALES: dict[Range, tuple[_Scale, _Scale]] = {
    "share": (
        lambda x: math.asin(math.sqrt(min(max(x, 0), 1))),
        lambda y: math.sin(min(max(y, 0), math.pi / 2)) ** 2,
    ),
    "positive": (lambda x: math.sqrt(max(x, 0)), lambda y: max(y, 0) ** 2),
    "up to 1": (lambda x: -math.sqrt(max(1 - x, 0)), lambda y: 1 - min(y, 0) ** 2),
    "any": (float, float),
}
"""To a scale on which scores spread about evenly, and back."""


def trials(
    metric: Metric, scored: LabelsAndPredictions, untrained: Collection[int]
) -> tuple[Trial, ...]:
    """The scores on the latest of these batches that have rows enough, rounded as slices are."""
    batches, rows = (each.tolist() for each in np.unique(scored.batch, return_counts=True))
    sizes = dict(zip(batches, rows, strict=True))
    shown = [at for at in large_enough(sizes, FEWEST_SEALED_ROWS, len(scored)) if at in untrained]
    found = {at: estimate(metric, scored.only(scored.batch == at)) for at in shown[-_LATEST:]}
    return tuple(
        Trial(at, rounded(one, metric)[0], float(f"{one.error:.1g}"))
        for at, one in found.items()
        if not math.isnan(one.value)
    )


def next_source(metric: Metric, known: Sequence[Trial], today: Interval | None) -> NextSource:
    """A prediction interval: for one more batch, not for the mean of many.

    Of two trials on one batch the later counts, since its model is nearer to today's. The next
    source may be like those that the model has since learnt, so the interval takes in `today`.
    """
    by_batch = {trial.batch: trial for trial in known}
    latest = [by_batch[at] for at in sorted(by_batch)[-_LATEST:]]
    if (count := len(latest)) < FEWEST_BATCHES:
        return NextSource(None, None, count)
    there, back = _SCALES[metric.range]
    values = np.array([there(trial.value) for trial in latest])
    noise = [
        (there(each.value + each.error) - there(each.value - each.error)) / 2 for each in latest
    ]
    mean, centre = float(np.mean([trial.value for trial in latest])), float(values.mean())
    # A few scores can agree by chance, but they never spread less than their own noise.
    seen = max(values.var(ddof=1), np.square(noise).mean())
    usual = _USUAL_ANGLE if metric.range == "share" else _USUAL_RATIO * centre
    lent = _LENT_BATCHES * (not metric.is_own)
    freedom = count - 1 + lent
    pooled = ((count - 1) * seen + lent * max(usual**2, seen)) / freedom
    spread = math.sqrt(pooled * (1 + 1 / count))
    reach = float(stdtrit(freedom, UPPER)) * spread
    error = (back(centre + spread) - back(centre - spread)) / 2
    ends = back(centre - reach), back(centre + reach), *(today or ())
    found = Estimate(mean, error, (min(ends), max(ends)))
    return NextSource(*rounded(found, metric), count)
