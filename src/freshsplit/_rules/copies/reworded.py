"""Find rewordings of known texts within any others."""

from collections.abc import Iterable

import numpy as np

from freshsplit._model.plan import Ints
from freshsplit._rules.copies.match import Match
from freshsplit._rules.copies.meaning import Meaning, Vectors, may_agree
from freshsplit._rules.copies.shortlist import Shortlist, Span
from freshsplit._rules.copies.sought import SEED, Sought
from freshsplit._rules.copies.words import LINE, SENTENCE, TEXT, Words

_LONGEST, _WARM, _ROUNDS = 400, 0.7, 3


class Reworded:
    def __init__(self, sought: Sought, meaning: Meaning, reads_all: bool) -> None:
        """With `reads_all`, every line and text of a fitting length goes to the model as well."""
        sizes, self._meaning, self._reads_all = sought.sizes, meaning, reads_all
        self._numbers = np.flatnonzero(sizes >= SEED)
        self._sizes = np.minimum(sizes[self._numbers], _LONGEST)
        self._texts = [*map(sought.own_text, self._numbers.tolist())]
        if self._texts:
            self._vectors = meaning.vectors(self._texts)
            self._shortlist = Shortlist(sought.words, sought.start[self._numbers], self._sizes)

    def find(self, words: Words) -> list[Match]:
        if not (self._texts and len(words)):
            return []
        read = _Read(words, self._meaning)
        spans = {
            span
            for known, span in self._shortlist.find(words)
            if may_agree(self._texts[known], words.written(*span))
        }
        if not (spans := spans.union(self._lines(words) if self._reads_all else ())):
            return []
        self._climb(read, sorted(spans))
        texts = [*read.places]
        pairs = self._meaning.pairs((self._texts, self._vectors), (texts, read.vectors(texts)))
        return [
            Match(int(self._numbers[one]), int(words.text_of[span[0]]), likeness, *span)
            for one, other, likeness in pairs
            for span in read.places[texts[other]]
        ]

    def _climb(self, read: "_Read", spans: list[Span]) -> None:
        """Where a rewording ends within a line is a guess. Try a sentence more, and one less."""
        breaks = read.words.breaks
        edges, warmth = np.flatnonzero(breaks >= SENTENCE), self._warmth(read, spans)
        spans = [s for s in spans if warmth[s] >= _WARM and min(breaks[[*s]]) < LINE]
        for _ in range(_ROUNDS):
            tried = {span: [*_beside(span, edges, read.words)] for span in spans}
            warmth |= self._warmth(read, [each for its in tried.values() for each in its])
            best = {span: max([span, *its], key=warmth.__getitem__) for span, its in tried.items()}
            spans = sorted({better for span, better in best.items() if better != span})

    def _warmth(self, read: "_Read", spans: list[Span]) -> dict[Span, float]:
        if not spans:
            return {}
        nearest = self._meaning.nearest(self._vectors, read.vectors([*map(read.text, spans)]))
        return dict(zip(spans, nearest, strict=True))

    def _lines(self, words: Words) -> list[Span]:
        low, high = max(self._sizes.min() / 2, SEED - 1), 3 * self._sizes.max()
        found: list[Span] = []
        for kind in (LINE, TEXT):
            edges = np.flatnonzero(words.breaks >= kind)
            fits = (np.diff(edges) >= low) & (np.diff(edges) <= high)
            found += zip(edges[:-1][fits].tolist(), edges[1:][fits].tolist(), strict=True)
        return found


class _Read:
    """What the model has read of some words. It reads a text once, wherever that stands."""

    def __init__(self, words: Words, meaning: Meaning) -> None:
        self.words, self._meaning = words, meaning
        self.places: dict[str, set[Span]] = {}
        self._vectors: dict[str, Vectors] = {}

    def text(self, span: Span) -> str:
        text = self.words.written(span[0], min(span[1], span[0] + 2 * _LONGEST))
        self.places.setdefault(text, set()).add(span)
        return text

    def vectors(self, texts: list[str]) -> Vectors:
        if new := [text for text in dict.fromkeys(texts) if text not in self._vectors]:
            self._vectors |= zip(new, self._meaning.vectors(new), strict=True)
        return np.array([self._vectors[text] for text in texts])


def _beside(span: Span, edges: Ints, words: Words) -> Iterable[Span]:
    first, last = np.searchsorted(edges, span).tolist()
    for low, high in ((first - 1, last), (first + 1, last), (first, last - 1), (first, last + 1)):
        if 0 <= low < high < len(edges):
            start, stop = int(edges[low]), int(edges[high])
            if words.text_of[start] == words.text_of[stop - 1]:
                yield start, stop
