"""What a look may tell."""

import math
from dataclasses import replace

from freshsplit._model.scores import Interval, Score
from freshsplit._model.scoring import LADDER, PASS_FAIL
from freshsplit._scoring.intervals import Estimate
from freshsplit._scoring.metrics import Metric


def rounded(found: Estimate, metric: Metric) -> tuple[float, Interval | None]:
    """To the first digit of the standard error. Further ones would tell only of single rows.

    >>> from freshsplit._scoring.metrics import named
    >>> rounded(Estimate(1234.5, 31.0, (1175.2, 1296.9)), named("mae"))
    (1230.0, (1180.0, 1300.0))
    """
    scale = found.error or abs(found.value) / 100 or 1
    digits = -math.floor(math.log10(scale))
    digits = max(digits, 2) if metric.range in ("share", "up to 1") else digits

    def shown(number: float) -> float:
        return round(number, digits) + 0.0

    ends = found.interval
    return shown(found.value), ends and (shown(ends[0]), shown(ends[1]))


def reported(blank: Score, found: Estimate, metric: Metric, best: float | None) -> Score:
    """Fill in as much as the feedback allows. `best` is the best score told before."""
    mark = blank.pass_mark
    score = replace(blank, passed=None if mark is None else metric.meets(found.value, mark))
    value, interval = rounded(found, metric)
    if score.feedback == PASS_FAIL:
        return score
    if score.feedback == LADDER:
        if not climbs(found, metric, best):
            return replace(score, best=best)
        score = replace(score, best=value)
    return replace(score, value=value, interval=interval)


def climbs(found: Estimate, metric: Metric, best: float | None) -> bool:
    """The ladder of Blum and Hardt (2015), with a step of one standard error."""
    if best is None:
        return True
    return (best - found.value if metric.lower_is_better else found.value - best) > found.error
