"""The chances behind the size of a held-out set. The examples are those of Miziuła and Milczek."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.stats import binom

_Z = 1.959964
_NEGLIGIBLE = 1e-12


def margin(rows: int) -> float:
    """Half the 95% interval of an accuracy, at its widest."""
    return min(_Z / 2 / math.sqrt(rows), 1)


def rows_for(margin: float) -> int:
    """
    >>> rows_for(0.01), rows_for(0.05)
    (9604, 385)
    """
    return math.ceil((_Z / 2 / margin) ** 2)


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
