"""How far earlier looks can have lifted a score. docs/freshness.md gives the reasons."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from freshsplit._model.scores import Interval

MEASURED, PROVED = "measured", "proved"
_ERRORS_BY_ROOT = 0.8
"""What a weighted vote gains for the root of each look, in standard errors: √(2/π)."""
_ROWS_BY_LOOK = 0.75
"""Where few rows are in doubt, a look can settle one or more of them, and half were right."""
_FIRST_TAIL, _LATER_TAILS = 0.025, 0.025


class Answer(NamedTuple):
    """What a look under `pass-fail` or `ladder` told."""

    passed: bool
    values: int = 1
    """If it told a score, how many it could have told."""


def standard_error(interval: Interval) -> float:
    """That which a 95% interval implies."""
    return (interval[1] - interval[0]) / (2 * 1.96)


def measured(interval: Interval, looks: float, step: float) -> float:
    """For exact feedback. `step` is what one more right row adds to the score.

    >>> round(measured((0.4804, 0.5196), 25, 1 / 2500), 3), measured((0.4, 0.6), 0, 0.01)
    (0.04, 0.0)
    """
    error = standard_error(interval)
    return max(_ERRORS_BY_ROOT * math.sqrt(looks) * error, _ROWS_BY_LOOK * looks * step)


def moved(interval: Interval, by: float, lower_is_better: bool, is_share: bool) -> Interval:
    """With its worse end further out.

    >>> moved((0.25, 0.5), 0.375, False, True), moved((0.25, 0.5), 0.375, True, True)
    ((0.0, 0.5), (0.25, 0.875))
    """
    low, high = interval
    low, high = (low, high + by) if lower_is_better else (low - by, high)
    return (max(low, 0.0), min(high, 1.0)) if is_share else (low, high)


def log_tail(answers: Sequence[Answer], is_ladder: bool) -> float:
    """The logarithm of the chance of error that the look after these answers may have.

    The answers so far fix the next model, so each sequence of them is one bet. Over all sequences
    the chances add up to under 5%: half for the first look, and the rest by length, by the number
    and the places of the passes and of the told scores, and by those scores.

    >>> [round(math.exp(log_tail([Answer(False)] * looks, False)), 4) for looks in (0, 1, 9)]
    [0.025, 0.0045, 0.0003]
    """
    if not (looks := len(answers)):
        return math.log(_FIRST_TAIL)
    found = math.log(_LATER_TAILS * (looks**-0.5 - (looks + 1) ** -0.5))
    found += _log_share(looks, sum(answer.passed for answer in answers))
    told = [answer.values for answer in answers if answer.values > 1]
    if is_ladder or told:
        found += _log_share(looks, len(told)) - sum(map(math.log, told))
    return found


def _log_share(looks: int, chosen: int) -> float:
    """For one way to choose some of the looks. All ways add up to at most 1, and few count most."""
    return math.log(6 / (math.pi * (chosen + 1)) ** 2) - math.log(math.comb(looks, chosen))
