"""Find known texts inside others, word for word or lightly edited."""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

import numpy as np

from freshsplit._rules.copies.edits import as_exact
from freshsplit._rules.copies.long_passages import LongPassages
from freshsplit._rules.copies.match import Match, best_of
from freshsplit._rules.copies.short_passages import ShortPassages
from freshsplit._rules.copies.sought import Sought
from freshsplit._rules.copies.words import Words

BATCH = 2**19
"""The characters to search at once."""


class Contained:
    """
    >>> search = Contained(Sought(["Name three rivers that flow north through a desert"]))
    >>> words = Words(["No.", "Quiz: name three rivres that flow north through a desert. Quick!"])
    >>> [(match.within, match.likeness.why) for match in search.find(words)]
    [(1, 'with a typo')]
    """

    def __init__(self, sought: Sought) -> None:
        self._sought, self._searches = sought, (LongPassages(sought), ShortPassages(sought))

    def find_in(self, texts: Sequence[str]) -> Iterator[Match]:
        """A batch at a time, each of which numbers its own words."""
        batch = np.cumsum([0, *map(len, texts)])[:-1] // BATCH
        for low, high in pairwise([*np.unique(batch, return_index=True)[1].tolist(), len(texts)]):
            for match in self.find(Words(texts[low:high])):
                yield match._replace(within=low + match.within)

    def find(self, words: Words) -> list[Match]:
        known, passages, matches = self._sought.words, self._sought.passages, []
        for one, start, stop, edit in chain(*(each.find(words) for each in self._searches)):
            low, high = passages.start[one], passages.stop[one]
            own, given = known.punctuated(low, high), words.punctuated(start, stop)
            edges = min(words.breaks[start], words.breaks[stop])
            if likeness := edit or as_exact(own, given, stop - start, edges):
                if passages.is_part[one]:
                    why, strength = f"in part, {likeness.why}", likeness.strength / 2
                    likeness = likeness._replace(is_certain=False, why=why, strength=strength)
                texts = int(known.text_of[low]), int(words.text_of[start])
                matches.append(Match(*texts, likeness, start, stop))
        return best_of(matches)
