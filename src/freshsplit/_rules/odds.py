"""The chances behind the size of a held-out set. The examples are those of Miziuła and Milczek."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.stats import binom

from freshsplit._model.scores import Score
from freshsplit._model.scoring import METRICS
from freshsplit._model.settings import REGRESSION

_Z = 1.959964
_NO_SHARES = (*METRICS[REGRESSION], "log_loss")
_NEGLIGIBLE = 1e-12


class Spread(NamedTuple):
    """How much a score varies from row to row. By default the most that an accuracy can."""

    deviation: float = 0.5
    of: str = "an accuracy"


WIDEST = Spread()


def spread_of(score: Score) -> Spread | None:
    """As its interval tells, if it is a share. Where that is binomial, the score is more exact."""
    if not (score.sampling_interval and score.value is not None) or score.metric in _NO_SHARES:
        return None
    (low, high), rows = score.sampling_interval, score.rows
    if low < 0 or high > 1:
        return None
    share = (score.value * rows + 2) / (rows + 4)  # Agresti and Coull (1998)
    told, binomial = (high - low) / (2 * _Z) * math.sqrt(rows), math.sqrt(share * (1 - share))
    digits = max(len(repr(each).partition(".")[2]) for each in (low, high, score.value))
    is_binomial = abs(told - binomial) * 2 * _Z / math.sqrt(rows) <= 10 ** -max(digits, 2)
    return Spread(
        binomial if is_binomial else told,
        f"a score like the recorded {score.metric} of {score.value:g}",
    )


def margin(rows: int, spread: Spread = WIDEST) -> float:
    """Half the 95% interval."""
    return min(_Z * spread.deviation / math.sqrt(rows), 1)


def rows_for(margin: float, spread: Spread = WIDEST) -> int:
    """
    >>> rows_for(0.01), rows_for(0.05)
    (9604, 385)
    """
    return math.ceil((_Z * spread.deviation / margin) ** 2)


def missing_class(classes: Sequence[int], drawn: int) -> float:
    """The chance that so many rows, drawn at random, lack one of the classes of these sizes.

    Draw each row by a coin, so that classes are independent, and then ask for the right total.

    >>> round(missing_class([128] + [8] * 9, 50), 3)
    0.613
    """
    rows = sum(classes)
    share = drawn / rows
    absent = (1 - share) ** np.array(classes, dtype=float)
    if np.prod(1 - absent) < _NEGLIGIBLE or drawn < len(classes):
        return 1.0
    rare = [size for size, chance in zip(classes, absent, strict=True) if chance > _NEGLIGIBLE]
    ways = np.ones(1)
    for size in rare:
        counts = np.arange(min(size, drawn) + 1)
        ways = np.convolve(ways, np.trim_zeros(binom.pmf(counts, size, share) * (counts > 0), "b"))
        ways = ways[: drawn + 1]
    rest = binom.pmf(drawn - np.arange(len(ways)), rows - sum(rare), share)
    return float(np.clip(1 - ways @ rest / binom.pmf(drawn, rows, share), 0, 1))


def lucky_winner(models: int, classes: int) -> tuple[int, float]:
    """The most hard rows that some model is likely to guess all right, and the chance of that.

    >>> rows, chance = lucky_winner(1000, classes=10)
    >>> rows, round(chance, 3)
    (3, 0.632)
    """

    def chance(rows: int) -> float:
        return -math.expm1(models * math.log1p(-(classes**-rows)))

    rows = 1
    while chance(rows + 1) >= 0.5:
        rows += 1
    return rows, chance(rows)
