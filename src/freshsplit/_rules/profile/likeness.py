"""How much more alike some pairs of rows are than others, column by column."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from freshsplit._model.plan import Floats, Ints

NUMBER, CATEGORY, TIME = "number", "category", "time"
_MOST_PAIRS, _FEWEST_PAIRS, _SURE = 5000, 20, 4
_MOST_WITNESSES = 40


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    kind: str
    """Number, category or time; or text, picture or embedding."""
    codes: Ints
    """By row, the same for the same value; -1 for none."""
    numbers: Floats | None = None
    """By row, for a number or a time."""
    points: NDArray[Any] | None = None
    """By code, for an embedding."""

    @cached_property
    def sizes(self) -> Ints:
        """The rows of each value."""
        counts = np.bincount(self.codes[self.codes >= 0])
        return counts[counts > 0]

    @cached_property
    def ranks(self) -> Ints:
        """Numbers by how many rows are below them, which no outlier can sway; else the codes."""
        if self.numbers is None:
            return self.codes
        ranks = np.searchsorted(np.sort(self.numbers), self.numbers)
        return np.where(np.isnan(self.numbers), -1, ranks)

    @property
    def is_whole(self) -> bool:
        return self.numbers is not None and not (self.numbers % 1 > 0).any()

    def distances(self, pairs: Ints) -> Floats:
        """NaN where either row has no value."""
        one, other = self.ranks[pairs]
        if self.points is not None:
            apart = 1 - np.einsum("ij,ij->i", self.points[one], self.points[other])
        else:
            apart = one != other if self.numbers is None else np.square(one - other)
        return np.where((one < 0) | (other < 0), np.nan, apart)


def likeness(column: Column, close: Ints, far: Ints) -> float:
    """1 if the close pairs are equal; 0 if they are no nearer than the far, but for chance."""
    near, apart = (
        found[~np.isnan(found)] for found in map(column.distances, map(few, (close, far)))
    )
    if min(len(near), len(apart)) < _FEWEST_PAIRS:
        return 0.0
    noise = np.sqrt(max(near.var(), apart.var()) * (1 / len(near) + 1 / len(apart)))
    return (
        float(1 - near.mean() / apart.mean()) if apart.mean() - near.mean() > _SURE * noise else 0.0
    )


def witnesses(columns: Sequence[Column]) -> list[Column]:
    """Some of the columns in which a distance between rows means something."""
    able = [each for each in columns if each.kind in (NUMBER, CATEGORY) or each.points is not None]
    able = [each for each in able if len(each.sizes) > 1]
    return able[:: len(able) // _MOST_WITNESSES + 1]


def in_order(*keys: Ints) -> Ints:
    """The rows that have every key, sorted by the first and then the next. Ties go by lot."""
    rows = shuffled(len(keys[0]))
    rows = rows[np.min([key[rows] for key in keys], axis=0) >= 0]
    return np.take(rows, np.lexsort([key[rows] for key in reversed(keys)]))


def apart_by(order: Ints, lag: int) -> Ints:
    return np.array([order[:-lag], order[lag:]])


def at_random(rows: Ints) -> Ints:
    return np.array([rows, rows[shuffled(len(rows))]])


def shuffled(count: int) -> Ints:
    return np.random.RandomState(count).permutation(count)


def few(pairs: Ints) -> Ints:
    return pairs[:, :: pairs.shape[1] // _MOST_PAIRS + 1]
