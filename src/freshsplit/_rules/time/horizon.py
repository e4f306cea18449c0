"""How far in time the labels have come in."""

import math

import numpy as np
from scipy.special import xlogy

from freshsplit._model.plan import Floats, Ints

_BY_CHANCE = 20
"""A likelihood-ratio statistic that the best of all cuts in an even run seldom reaches."""
_SLIGHT = 0.995


def horizon(times: Floats, labelled: Ints, waiting: Ints) -> float:
    """The time from which fewer rows have a label than before, by more than chance.

    Some labels never come, so the share need not be 1. The latest part is cut off at the likeliest
    change point, until the share of the rest is even: binary segmentation.

    >>> days = np.arange(5.0)
    >>> horizon(days, np.array([98, 97, 98, 60, 5]), np.array([2, 3, 2, 40, 95]))
    3.0
    >>> horizon(days, np.array([11, 9, 10, 12, 8]), np.array([89, 91, 90, 88, 92]))
    inf
    """
    has, every, end = np.cumsum(labelled), np.cumsum(labelled + waiting), len(times)
    while end > 1:
        early, late = (has[: end - 1], every[: end - 1]), (has[end - 1], every[end - 1])
        after = late[0] - early[0], late[1] - early[1]
        gain = 2 * (_fit(*early) + _fit(*after) - _fit(*late))
        gain *= after[0] * early[1] < _SLIGHT * early[0] * after[1]
        if gain.max() < _BY_CHANCE:
            break
        end = int(gain.argmax()) + 1
    return float(times[end]) if end < len(times) else math.inf


def _fit(labelled: Ints, rows: Ints) -> Floats:
    """The binomial log likelihood."""
    found: Floats = xlogy(labelled, labelled / rows) + xlogy(rows - labelled, 1 - labelled / rows)
    return found
