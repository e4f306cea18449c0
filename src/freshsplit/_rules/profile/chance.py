"""How many rows would repeat across splits if no row were a copy."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from freshsplit._model.plan import Ints
from freshsplit._rules.profile.likeness import Column

_COARSE, _MOST_STEPS = 5, 10


def is_chance(
    found: int, columns: Sequence[Column], level: Ints, count: Callable[[Sequence[Column]], int]
) -> bool:
    """`count` tells how many rows would be found in other columns."""
    expected = float(np.mean([count(each) for each in _without_copies(columns, level)] or [0]))
    return found <= 2 * expected + 3 * math.sqrt(expected)


def _without_copies(columns: Sequence[Column], level: Ints) -> Iterator[list[Column]]:
    """Move the finest number a few steps in the higher splits: copies part, but crowds stay.

    Without any number, shuffle each column, if all are coarse.
    """
    finest = max(columns, key=lambda each: (each.numbers is not None) * len(each.sizes))
    if (
        finest.numbers is not None
        and len(values := np.unique(finest.numbers[np.isfinite(finest.numbers)])) > 2
    ):
        steps = np.round((finest.numbers - values[0]) / np.diff(values).min())
        most = min(max(len(values) // 8, 1), _MOST_STEPS)
        for shift in (*range(-most, 0), *range(1, most + 1)):
            codes = np.unique(steps + shift * level, return_inverse=True)[1]
            yield [
                Column(each.name, each.kind, codes) if each is finest else each for each in columns
            ]
    elif all(_COARSE * len(each.sizes) <= len(level) for each in columns):
        generator = np.random.RandomState(0)
        yield [Column(each.name, each.kind, generator.permutation(each.codes)) for each in columns]
