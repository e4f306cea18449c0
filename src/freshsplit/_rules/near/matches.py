"""Which rows match which, and the sets that chains of matches make."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from freshsplit._model.plan import Flags, Ints
from freshsplit._rules.graphs import connected

NO_MATCH = np.iinfo(np.int64).max


@dataclass(frozen=True)
class Matches:
    """Rows match if they hold the same item, or two items that are paired."""

    item: Ints
    """By row; -1 where it has none."""
    pairs: Ints = field(default_factory=lambda: np.empty((2, 0), dtype=np.int64))

    def lowest(self, values: Ints) -> Ints:
        """For each row, the lowest value of the rows that it matches, its own included.

        >>> matches = Matches(np.array([0, 1, 2, 2, -1]), np.array([[0, 1], [1, 2]]))
        >>> matches.lowest(np.array([1, 5, 7, 9, 3])).tolist()
        [1, 1, 5, 5, 3]
        """
        own = np.full(self.item.max(initial=-1) + 2, NO_MATCH)
        np.minimum.at(own, self.item, values)
        near = own.copy()
        np.minimum.at(near, self.pairs.ravel(), own[self.pairs[::-1].ravel()])
        return np.where(self.item < 0, values, near[self.item])


def lowest(matches: Sequence[Matches], values: Ints) -> Ints:
    return np.min([values, *(each.lowest(values) for each in matches)], axis=0)  # type: ignore[no-any-return]


def chained(matches: Sequence[Matches], among: Flags) -> Ints:
    """Number the sets that matches among some rows make. Each other row is a set of its own."""
    edges = [np.empty((2, 0), dtype=np.int64)]
    for each in matches:
        rows = np.flatnonzero(among & (each.item >= 0))
        head = np.full(each.item.max(initial=-1) + 1, -1)
        head[each.item[rows]] = rows
        ends = head[each.pairs]
        edges += [np.array([rows, head[each.item[rows]]]), ends[:, ends.min(axis=0) >= 0]]
    return connected(np.hstack(edges), len(among))
