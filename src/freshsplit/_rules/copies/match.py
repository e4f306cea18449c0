"""What a search finds."""

from collections.abc import Iterable
from typing import NamedTuple


class Likeness(NamedTuple):
    kind: str
    is_certain: bool
    why: str
    strength: float
    """Up to 1, to compare two of a kind."""

    @property
    def rank(self) -> tuple[bool, bool, float]:
        return self.is_certain, self.kind != REWORDED, self.strength


class Match(NamedTuple):
    sought: int
    """Which of the known texts or pictures."""
    within: int
    """Which of those that were searched."""
    likeness: Likeness
    start: int = 0
    stop: int = 0
    """In a text, the words that match, numbered through all the texts searched."""


CONTAINED, REWORDED, REDRAWN = "contained", "reworded", "redrawn"


def best_of(matches: Iterable[Match]) -> list[Match]:
    """Of those that find the same thing in the same words, the best."""
    kept: list[Match] = []
    for match in sorted(matches, key=lambda each: (each.within, each.sought, each.start)):
        last = kept[-1] if kept else None
        if not last or last[:2] != match[:2] or match.start >= last.stop:
            kept.append(match)
        elif match.likeness.rank > last.likeness.rank:
            kept[-1] = match
    return kept
