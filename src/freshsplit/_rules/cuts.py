"""From how many units of a line go to each level, to the draws at which the levels part.

Sorting all draws would be slow. The placer counts them in buckets, by their first bits, and sorts
only the buckets in which a level begins.
"""

import numpy as np

from freshsplit._model.plan import Ints, Units
from freshsplit._rules.chance import DRAW_DIGITS

_BITS = 4 * DRAW_DIGITS


class Ranks:
    """`lines` are those from which any unit moves. A draw's bucket is `draw >> shift`."""

    def __init__(self, units: Units, placed: Ints) -> None:
        staying = ((np.arange(placed.shape[1]) == units.level[:, None]) * placed).sum(axis=1)
        self.lines: Ints = np.flatnonzero(staying < units.count)
        self._counts = units.count[self.lines, None]
        self._starts = placed[self.lines].cumsum(axis=1)[:, :-1]
        self._is_inner = (self._starts > 0) & (self._starts < self._counts)
        self.shifts: Ints = _BITS - np.log2(self._counts[:, 0]).astype(np.int64) // 2

    def in_buckets(self, line: Ints, bucket: Ints, count: Ints) -> tuple[Ints, Ints, Ints]:
        """The line, bucket and rank in it of each draw to look up, from the counts in order."""
        before = self._counts.cumsum(axis=0) - self._counts
        ranks, ends = (before + self._starts)[self._is_inner], count.cumsum()
        at = np.searchsorted(ends, ranks, side="right")
        return line[at], bucket[at], ranks - (ends - count)[at]

    def cuts(self, draws: Ints) -> Ints:
        """By level above the lowest, and line. A unit's level is how many its draw reaches."""
        cuts = np.where(self._starts > 0, 2**_BITS, 0)
        cuts[self._is_inner] = draws
        return cuts.T
