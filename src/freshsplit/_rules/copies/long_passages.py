"""Find passages within any text, by seeds of four words: as BLAST does (Altschul et al., 1990).

One rare seed tells where an exact copy would lie. Many seeds close together call for an alignment.
"""

from collections.abc import Iterator

import numpy as np

from freshsplit._model.plan import Ints
from freshsplit._rules.copies.edits import UNMISTAKABLE, align
from freshsplit._rules.copies.lookup import Lookup, holders, spread
from freshsplit._rules.copies.match import Likeness
from freshsplit._rules.copies.sought import SEED, Sought
from freshsplit._rules.copies.words import CAPITAL, Words, mixed

Found = tuple[int, int, int, Likeness | None]
"""A passage, its first word in the text and the one after its last. None for the same words."""

_FEWEST_FOR_EDITS, _MOST_HOLDERS, _WIDEST_GAP = 9, 20, 24
_SHARE_OF_SEEDS, _ENOUGH_SEEDS, _SLACK = 0.25, 20, 2


class LongPassages:
    def __init__(self, sought: Sought) -> None:
        self._sought, words = sought, sought.words
        start, stop, _, allows_edits = sought.passages
        self._sizes, self._sums = stop - start, words.sums[stop] - words.sums[start]
        passage, at = spread(start, (self._sizes - SEED + 1) * (self._sizes >= UNMISTAKABLE))
        keys = words.runs(SEED)[at]
        count, offset = holders(keys, passage), at - start[passage]

        order = np.lexsort((count, passage))
        rarest = order[np.diff(passage[order], prepend=-1) > 0]
        self._anchors = Lookup(keys[rarest]), passage[rarest], offset[rarest]

        is_own = np.logical_or.reduce([sought.is_own[at + step] for step in range(SEED)])
        is_open = allows_edits & (self._sizes >= _FEWEST_FOR_EDITS)
        used = is_own & (count <= _MOST_HOLDERS) & is_open[passage]
        # A run that a passage repeats is one seed.
        first = np.unique(keys + mixed(passage.astype(np.uint64)), return_index=True)[1]
        used &= np.bincount(first, minlength=len(keys)) > 0
        self._seeds = Lookup(keys[used]), passage[used], offset[used]
        seeds = np.bincount(passage[used], minlength=len(start))
        self._needed = np.minimum(_SHARE_OF_SEEDS * seeds, _ENOUGH_SEEDS)

    def find(self, words: Words) -> Iterator[Found]:
        if self._sizes.max(initial=0) < UNMISTAKABLE:
            return
        runs = words.runs(SEED)
        lookup, passages, offsets = self._anchors
        at, known = lookup.find(runs)
        passage, start = passages[known], at - offsets[known]
        stop = start + self._sizes[passage]
        same = np.flatnonzero((start >= 0) & (stop <= len(words)))
        same = same[words.sums[stop[same]] - words.sums[start[same]] == self._sums[passage[same]]]
        same = same[words.text_of[start[same]] == words.text_of[stop[same] - 1]]
        ends = self._sought.passages
        exact, reached = set(), dict[int, int]()
        for one, low, high in np.array([passage, start, stop]).T[same].tolist():
            is_apart = low >= reached.get(one, 0)
            if is_apart and words.spelled(low, high) == self._spelled(
                ends.start[one], ends.stop[one]
            ):
                exact.add((one, low))
                reached[one] = high
                yield one, low, high, None
        lookup, passages, offsets = self._seeds
        at, known = lookup.find(runs)
        for one, first, last in self._clusters(words, at, passages[known], offsets[known]):
            if (one, first[0] - first[1]) not in exact:
                yield from self._aligned(words, one, first, last)

    def _clusters(
        self, words: Words, at: Ints, passage: Ints, offset: Ints
    ) -> Iterator[tuple[int, list[int], list[int]]]:
        """With the place and the offset of the first seed and of the last."""
        few = np.bincount(passage, minlength=len(self._sizes)) < self._needed
        order = np.flatnonzero(~few[passage])
        if not len(order):
            return
        order = order[np.argsort(passage[order], kind="stable")]
        at, passage, offset = at[order], passage[order], offset[order]
        is_next = (np.diff(passage) != 0) | (np.diff(at) > _WIDEST_GAP)
        is_next |= np.diff(words.text_of[at]) != 0
        # A second copy may follow the first at once.
        is_next |= (np.diff(offset) < -self._sizes[passage[1:]] / 2) & (np.diff(at) >= SEED)
        edges = np.flatnonzero(np.concatenate([[True], is_next, [True]]))
        for number in np.flatnonzero(np.diff(edges) >= self._needed[passage[edges[:-1]]]):
            ends = edges[number], edges[number + 1] - 1
            first, last = ([int(at[each]), int(offset[each])] for each in ends)
            yield int(passage[ends[0]]), first, last

    def _aligned(
        self, words: Words, one: int, first: list[int], last: list[int]
    ) -> Iterator[Found]:
        start, stop = self._sought.passages.start[one], self._sought.passages.stop[one]
        text, size = words.text_of[first[0]], int(stop - start)
        low = max(first[0] - first[1] - _SLACK, words.first[text])
        high = min(last[0] - last[1] + size + _SLACK, words.first[text + 1], low + 2 * size)
        is_own = self._sought.is_own[start:stop].tolist()
        is_name = (self._sought.words.breaks[start:stop] == CAPITAL).tolist()
        if low < high and (
            found := align(self._spelled(start, stop), is_own, is_name, words.spelled(low, high))
        ):
            yield one, int(low + found.start), int(low + found.stop), found.likeness

    def _spelled(self, start: int, stop: int) -> list[bytes]:
        return self._sought.words.spelled(start, stop)
