"""The runs of sentences that are worth a language model's time.

It reads a thousand times more slowly than a search for words. So it gets the runs whose stems, by
their rarity, have some cosine with those of a known text.
"""

import numpy as np
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from freshsplit._model.plan import Ints
from freshsplit._rules.copies.lookup import Lookup, holders, spread
from freshsplit._rules.copies.words import LINE, SENTENCE, Words

Span = tuple[int, int]

_COMMON, _FEW, _LEAST_COSINE = 0.2, 10, 0.24
_MOST_SENTENCES, _SHORTEST, _STRETCH, _CELLS = 8, 0.45, 1.6, 2**22


class Shortlist:
    def __init__(self, words: Words, start: Ints, sizes: Ints) -> None:
        """The known texts are so many of the words, from each start on."""
        self._sizes, (text, at) = sizes, spread(start, sizes)
        stems, stops = words.stems[at], Words([" ".join(ENGLISH_STOP_WORDS)]).stems
        count = holders(stems, text)
        is_idle = (count > max(_COMMON * len(sizes), _FEW)) | np.isin(stems, stops)
        self._idle = Lookup(np.union1d(stops, stems[is_idle]))
        known, first, stem = np.unique(stems[~is_idle], return_index=True, return_inverse=True)
        self._stems, has = Lookup(known), _table(stem, text[~is_idle], (len(known), len(sizes)))
        self._rarity, self._rarest = (
            np.log1p(len(sizes) / count[~is_idle][first]),
            np.log1p(len(sizes)),
        )
        weights = has * self._rarity[:, None]
        self._weights = (weights / np.sqrt(np.maximum(weights.sum(axis=0), 1e-9))).tocsr()

    def find(self, words: Words) -> list[tuple[int, Span]]:
        """Of the runs that overlap and are like one known text, the most alike; after that text."""
        edges = np.flatnonzero(words.breaks >= SENTENCE)
        lines, spans = np.flatnonzero(words.breaks >= LINE), []
        taken: dict[int, set[int]] = {}
        for text, first, last in self._alike(words, edges).tolist():
            if (its := taken.setdefault(text, set())).isdisjoint(sentences := range(first, last)):
                its.update(sentences)
                spans.append((text, _widened(lines, edges[first], edges[last], self._sizes[text])))
        return [*dict.fromkeys(spans)]

    def _alike(self, words: Words, edges: Ints) -> Ints:
        """A line for each run, the most alike first: its known text, and its sentences."""
        stems, sentence = words.stems, np.repeat(np.arange(len(edges) - 1), np.diff(edges))
        at, stem = self._stems.find(stems)
        known = _table(sentence[at], stem, (len(edges) - 1, len(self._rarity)))
        is_new = np.ones(len(words), bool)
        is_new[at] = is_new[self._idle.find(stems)[0]] = False
        unknown = np.concatenate([[0], np.cumsum(is_new)])[edges] * self._rarest
        first, last = self._runs(words, edges)
        text, cosine = np.zeros_like(first), np.zeros(len(first))
        step = max(_CELLS // len(self._sizes), 1)
        for some in (slice(low, low + step) for low in range(0, len(first), step)):
            begin, end = first[some], last[some]
            has = (_table(*spread(begin, end - begin), (len(begin), len(edges) - 1)) @ known) > 0
            shared = (has @ self._weights).toarray()
            shared *= (edges[end] - edges[begin])[:, None] >= _SHORTEST * self._sizes
            weight = has @ self._rarity + unknown[end] - unknown[begin]
            text[some] = shared.argmax(axis=1)
            cosine[some] = shared.max(axis=1) / np.sqrt(np.maximum(weight, 1e-9))
        order = np.argsort(-cosine, kind="stable")[: (cosine >= _LEAST_COSINE).sum()]
        return np.array([text, first, last]).T[order]

    def _runs(self, words: Words, edges: Ints) -> tuple[Ints, Ints]:
        """Of sentences within one text: the first, and the one after the last."""
        first = np.arange(len(edges) - 1)
        end = words.first[words.text_of[edges[:-1]] + 1]
        end = np.minimum(end, edges[:-1] + int(_STRETCH * self._sizes.max()))
        count = np.clip(np.searchsorted(edges, end, "right") - 1 - first, 1, _MOST_SENTENCES)
        return spread(first + 1, count)


def _widened(lines: Ints, start: int, stop: int, size: int) -> Span:
    """To whole lines, if they fit: a sentence may have been reworded past recognition."""
    low, high = (
        lines[np.searchsorted(lines, start, "right") - 1],
        lines[np.searchsorted(lines, stop)],
    )
    return (int(low), int(high)) if high - low <= _STRETCH * size + 4 else (int(start), int(stop))


def _table(rows: Ints, columns: Ints, shape: tuple[int, int]) -> csr_array:
    return csr_array((np.ones(len(rows), bool), (rows, columns)), shape=shape).astype(np.float64)
