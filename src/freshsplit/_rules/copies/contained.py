"""Find known texts inside others, word for word or lightly edited."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

import numpy as np

from freshsplit._rules.copies.edits import as_exact
from freshsplit._rules.copies.long_passages import LongPassages
from freshsplit._rules.copies.lookup import holders
from freshsplit._rules.copies.match import CONTAINED, Likeness, Match, best_of
from freshsplit._rules.copies.short_passages import ShortPassages
from freshsplit._rules.copies.sought import SEED, TELLING, Sought
from freshsplit._rules.copies.words import LINE, Words

BATCH = 2**19
"""The characters to search at once."""
_LONG_STOCK = 20
"""So many words tell a row, though each run of them is in many."""
_SYMBOL = re.compile(rb"[][(){}<>=+*/^~&|\\]")
_LETTER_AS_WORD = re.compile(rb"[\xe3-\xe9]")
"""The first byte of a Chinese or Japanese one, which says about half as much as a word."""


class Contained:
    """
    >>> search = Contained(Sought(["Name three rivers that flow north through a desert"]))
    >>> words = Words(["No.", "Quiz: name three rivres that flow north through a desert. Quick!"])
    >>> [(match.within, match.likeness.why) for match in search.find(words)]
    [(1, 'with a typo')]
    """

    def __init__(self, sought: Sought) -> None:
        self._sought, self._searches = sought, (LongPassages(sought), ShortPassages(sought))
        known = sought.words
        self._has_twin = holders(np.diff(known.sums[known.first]), np.arange(len(known.texts))) > 1
        """By text, whether only its symbols tell it from another."""
        for at in np.flatnonzero(self._has_twin).tolist():
            self._has_twin[at] = len(_SYMBOL.findall(known.texts[at].encode(errors="ignore"))) >= 2

    def find_in(self, texts: Sequence[str]) -> Iterator[Match]:
        """A batch at a time, each of which numbers its own words."""
        batch = np.cumsum([0, *map(len, texts)])[:-1] // BATCH
        for low, high in pairwise([*np.unique(batch, return_index=True)[1].tolist(), len(texts)]):
            for match in self.find(Words(texts[low:high])):
                yield match._replace(within=low + match.within)

    def find(self, words: Words) -> list[Match]:
        matches = []
        for one, start, stop, edit in chain(*(each.find(words) for each in self._searches)):
            text = int(self._sought.words.text_of[self._sought.passages.start[one]])
            if likeness := self._graded(text, one, edit, words, start, stop):
                matches.append(Match(text, int(words.text_of[start]), likeness, start, stop))
        return best_of(matches)

    def _graded(
        self, text: int, one: int, edit: Likeness | None, words: Words, start: int, stop: int
    ) -> Likeness | None:
        sought, known = self._sought, self._sought.words
        low, high = int(sought.passages.start[one]), int(sought.passages.stop[one])
        own, edges = known.punctuated(low, high), min(words.breaks[start], words.breaks[stop])
        size = high - low - len(_LETTER_AS_WORD.findall(own)) // 2
        if not (found := edit or as_exact(own, words.punctuated(start, stop), size, edges)):
            return None
        if sought.passages.is_part[one]:
            return Likeness(CONTAINED, False, f"in part, {found.why}", found.strength / 2)
        if self._has_twin[text] or len(_SYMBOL.findall(own)) >= max(SEED, size / 4):
            formula = _SYMBOL.findall(known.with_marks(low, high))
            given = _SYMBOL.findall(words.with_marks(start, stop, 4 * len(formula)))
            if formula != given[: len(formula)]:
                why = f"{found.why}, apart from its symbols"
                return None if self._has_twin[text] else Likeness(CONTAINED, False, why, 0.8)
        # A few words on a line of their own are a row, unless that row has many more.
        is_little = size < TELLING and (
            edit or np.ptp(known.first[text : text + 2]) > 2 * (high - low)
        )
        is_stock = size < _LONG_STOCK and edges < LINE and not sought.is_own[low:high].any()
        return found._replace(is_certain=False) if is_little or is_stock else found
