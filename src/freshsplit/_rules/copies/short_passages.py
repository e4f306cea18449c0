"""Find short passages where they stand between two breaks, also with one edit.

Two that differ in one place are equal once a word or two are left out of each (Bocek, Hunt and
Stiller, 2007). So both sides are hashed with each such gap.
"""

from collections.abc import Iterator

import numpy as np

from freshsplit._model.plan import Ints
from freshsplit._rules.copies.edits import as_short_edit
from freshsplit._rules.copies.long_passages import Found
from freshsplit._rules.copies.lookup import Lookup, holders, spread
from freshsplit._rules.copies.sought import SEED, SHORT, Sought
from freshsplit._rules.copies.words import LINE, TEXT, Hashes, Words, mixed

_MOST_HOLDERS = 4
"""What more passages have left in common is a template, and the gap its slot."""


class ShortPassages:
    def __init__(self, sought: Sought) -> None:
        self._sought, words = sought, sought.words
        start, stop, _, allows_edits = sought.passages
        short = np.flatnonzero(stop - start <= SHORT)
        keys, which, gap = _with_gaps(words, start[short], stop[short])
        order = np.argsort(which, kind="stable")
        keys, passage, gap = keys[order], short[which[order]], gap[order]
        used = (gap == 0) | (allows_edits[passage] & (holders(keys, passage) <= _MOST_HOLDERS))
        self._keys, self._passage, self._gap = Lookup(keys[used]), passage[used], gap[used]
        self._letters = _letters(words, start, stop)
        self._ends = Lookup(np.concatenate(_ends(words, start[short], stop[short])))

    def find(self, words: Words) -> Iterator[Found]:
        if not len(self._passage):
            return
        start, stop = _between_breaks(words)
        edges = np.minimum(words.breaks[start], words.breaks[stop])
        is_known = np.logical_or.reduce([*map(self._ends.may_have, _ends(words, start, stop))])
        used = (edges >= LINE) | (is_known & (stop - start >= SEED))
        start, stop, edges = start[used], stop[used], edges[used]
        keys, which, gap = _with_gaps(words, start, stop)
        given, known = self._keys.find(keys)
        span, passage = which[given], self._passage[known]
        # A gap of two words is for a typo that joins or parts them.
        longer = np.abs(_letters(words, start, stop)[span] - self._letters[passage])
        used = (np.maximum(gap[given], self._gap[known]) < 2) | (longer <= 1)
        passages = self._sought.passages
        for code in np.unique(span[used] * len(self._letters) + passage[used]).tolist():
            at, one = divmod(code, len(self._letters))
            low, high = int(start[at]), int(stop[at])
            own = self._sought.words.spelled(passages.start[one], passages.stop[one])
            if own == (found := words.spelled(low, high)):
                yield one, low, high, None
            elif passages.allows_edits[one] and (edit := as_short_edit(own, found, edges[at])):
                yield one, low, high, edit


def _between_breaks(words: Words) -> tuple[Ints, Ints]:
    edges = np.flatnonzero(words.breaks)
    texts = np.flatnonzero(words.breaks[edges] == TEXT)
    following = np.arange(1, len(edges))
    last = np.minimum(
        np.searchsorted(edges, edges[:-1] + SHORT + 1, "right") - 1,
        texts[np.searchsorted(texts, following)],
    )
    first, other = spread(following, last - following + 1)
    return edges[first], edges[other]


def _ends(words: Words, start: Ints, stop: Ints) -> list[Hashes]:
    """One edit leaves the first two words as they are, or the last two, or the outer two."""
    first, last, hashes = words.hashes[start], words.hashes[stop - 1], words.hashes
    second, last_but_one = hashes[np.minimum(start + 1, stop - 1)], hashes[stop - 2 + (stop < 2)]
    return [mixed(first) + second, mixed(last) - last_but_one, mixed(first) ^ last]


def _with_gaps(words: Words, start: Ints, stop: Ints) -> tuple[Hashes, Ints, Ints]:
    """Each hash, the passage that it is of, and the words left out. One word at least stays."""
    whole, sizes = words.sums[stop] - words.sums[start], stop - start
    found = [(whole, np.arange(len(start)), np.zeros_like(start))]
    for gap in (1, 2):
        which, at = spread(start, (sizes - gap + 1) * (sizes > gap))
        found.append((whole[which] - words.sums[at + gap] + words.sums[at], which, 0 * at + gap))
    keys, which, gaps = map(np.concatenate, zip(*found, strict=True))
    return keys, which, gaps


def _letters(words: Words, start: Ints, stop: Ints) -> Ints:
    """With a space after each word."""
    sums = np.concatenate([[0], np.cumsum(words.letters + 1)])
    return sums[stop] - sums[start]  # type: ignore[no-any-return]
