"""Find rewordings of known texts within any others.

A language model reads a thousand times more slowly than a search for words. So it gets only the
runs of sentences that share some telling words with a known text, and are about as long.
"""

import numpy as np
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from freshsplit._model.plan import Ints
from freshsplit._rules.copies.lookup import Lookup, holders, spread
from freshsplit._rules.copies.match import Match
from freshsplit._rules.copies.meaning import Meaning
from freshsplit._rules.copies.sought import SEED, Sought
from freshsplit._rules.copies.words import LINE, SENTENCE, TEXT, Words

_COMMON, _FEW, _LEAST_SHARED, _FEWEST_SHARED = 0.03, 10, 0.25, 2
_MOST_SENTENCES, _LONGEST, _STRETCH, _AT_ONCE = 8, 400, 1.6, 5000


class Reworded:
    def __init__(self, sought: Sought, meaning: Meaning, reads_all: bool) -> None:
        """With `reads_all`, every line and text of a fitting length goes to the model as well."""
        sizes, words = sought.stop - sought.start, sought.words
        self._meaning, self._reads_all = meaning, reads_all
        self._numbers = np.flatnonzero(sizes >= SEED)
        self._sizes = np.minimum(sizes[self._numbers], _LONGEST)
        self._texts = [*map(sought.own_text, self._numbers.tolist())]
        self._vectors = meaning.vectors(self._texts) if self._texts else None

        text, at = spread(sought.start[self._numbers], self._sizes)
        stems = words.stems[at]
        count = holders(stems, text)
        is_telling = count <= max(_COMMON * len(self._texts), _FEW)
        is_telling &= ~np.isin(stems, Words([" ".join(ENGLISH_STOP_WORDS)]).stems)
        known, first, stem = np.unique(stems[is_telling], return_index=True, return_inverse=True)
        self._stems, self._shape = Lookup(known), (len(known), len(self._texts))
        has = _table(stem, text[is_telling], self._shape)
        weights = has * np.log1p(len(self._texts) / count[is_telling][first])[:, None]
        # The whole part of a product counts the stems shared, and the rest is half their weight.
        self._weights = (has + weights / np.maximum(2 * weights.sum(axis=0), 1e-9)).tocsr()

    def find(self, words: Words) -> list[Match]:
        if self._vectors is None or not len(words):
            return []
        spans = {*self._promising(words), *(self._lines(words) if self._reads_all else ())}
        places: dict[str, list[tuple[int, int]]] = {}
        for span in sorted(spans):
            places.setdefault(words.written(*span), []).append(span)
        if not (texts := [*places]):
            return []
        given = texts, self._meaning.vectors(texts)
        return [
            Match(int(self._numbers[one]), int(words.text_of[span[0]]), likeness, *span)
            for one, other, likeness in self._meaning.pairs((self._texts, self._vectors), given)
            for span in places[texts[other]]
        ]

    def _lines(self, words: Words) -> list[tuple[int, int]]:
        low, high = max(self._sizes.min() / 2, SEED - 1), 3 * self._sizes.max()
        found: list[tuple[int, int]] = []
        for kind in (LINE, TEXT):
            edges = np.flatnonzero(words.breaks >= kind)
            fits = (np.diff(edges) >= low) & (np.diff(edges) <= high)
            found += zip(edges[:-1][fits].tolist(), edges[1:][fits].tolist(), strict=True)
        return found

    def _promising(self, words: Words) -> list[tuple[int, int]]:
        """Of the runs that overlap and are most like one known text, the best."""
        edges = np.flatnonzero(words.breaks >= SENTENCE)
        at, stem = self._stems.find(words.stems)
        shape = len(edges) - 1, self._shape[0]
        stems = _table(np.searchsorted(edges, at, "right") - 1, stem, shape)
        first, last = self._runs(words, edges)
        found = []
        for low in range(0, len(first), _AT_ONCE):
            begin, end = first[low : low + _AT_ONCE], last[low : low + _AT_ONCE]
            runs = _table(*spread(begin, end - begin), (len(begin), shape[0]))
            shared = (((runs @ stems) > 0) @ self._weights).tocoo()
            enough = (shared.data >= _FEWEST_SHARED) & (shared.data % 1 >= _LEAST_SHARED / 2)
            run, text, share = shared.row[enough], shared.col[enough], shared.data[enough] % 1 * 2
            start, stop = edges[begin[run]], edges[end[run]]
            ratio = (stop - start) / self._sizes[text]
            share *= np.minimum(ratio * _STRETCH, 1) / np.sqrt(np.maximum(ratio, 1))
            found.append(np.array([-share, text, start, stop]).T[share >= _LEAST_SHARED])
        taken: dict[int, set[int]] = {}
        lines, spans, read = np.flatnonzero(words.breaks >= LINE), [], set[int]()
        for _, text, start, stop in sorted(np.concatenate([np.empty((0, 4)), *found]).tolist()):
            sentences = range(*np.searchsorted(edges, (start, stop)))
            if (its := taken.setdefault(int(text), set())).isdisjoint(sentences):
                its.update(sentences)
                if not read.issuperset(sentences):
                    read.update(sentences)
                    spans.append(_widened(lines, int(start), int(stop), self._sizes[int(text)]))
        return spans

    def _runs(self, words: Words, edges: Ints) -> tuple[Ints, Ints]:
        """Of sentences within one text: the first, and the one after the last."""
        first = np.arange(len(edges) - 1)
        end = words.first[words.text_of[edges[:-1]] + 1]
        end = np.minimum(end, edges[:-1] + int(_STRETCH * self._sizes.max()))
        count = np.clip(np.searchsorted(edges, end, "right") - 1 - first, 1, _MOST_SENTENCES)
        return spread(first + 1, count)


def _widened(lines: Ints, start: int, stop: int, size: int) -> tuple[int, int]:
    """To whole lines, if they fit: a sentence may have been reworded past recognition."""
    low, high = (
        lines[np.searchsorted(lines, start, "right") - 1],
        lines[np.searchsorted(lines, stop)],
    )
    return (int(low), int(high)) if high - low <= _STRETCH * size + SEED else (start, stop)


def _table(rows: Ints, columns: Ints, shape: tuple[int, int]) -> csr_array:
    return csr_array((np.ones(len(rows), bool), (rows, columns)), shape=shape).astype(np.float64)
