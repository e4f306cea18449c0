"""Share a budget of labels between the held-out splits and the lowest."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from freshsplit._model.splits import Splits
from freshsplit._rules.sizes import wanted_sizes, within_reach

SHARE, MARGIN, CLASSES = "share", "margin", "classes"
ROWS_OF_A_CLASS = 3
"""A split that can expect so many lacks the class one time in twenty."""


class Needs(NamedTuple):
    have: Mapping[str, int]
    """The labelled rows of each split."""
    owed: Mapping[str, int]
    for_margin: int
    """The rows that the highest split takes for the margin."""
    is_asked: bool
    """Whether that margin is the user's. Else it is one beyond which labels are wasted."""
    rarest: float
    """The share of the rarest class, or 1."""


class Budget(NamedTuple):
    growth: dict[str, int]
    """For each held-out split."""
    wanted: dict[str, int]
    causes: dict[str, str]
    turnover: int
    """Further rows for the highest split, which push out those that looks have worn."""
    least: dict[str, int]
    """The sizes that are above the splits' shares."""

    @property
    def held_out(self) -> int:
        return sum(self.growth.values()) + self.turnover


def share_out(labels: int, splits: Splits, needs: Needs) -> Budget:
    """Held-out splits grow to their sizes, on at most half of the labels unless more is asked.

    >>> from freshsplit._model.splits import parse_splits
    >>> have = {"train": 800, "validation": 100, "test": 100}
    >>> share_out(500, parse_splits("80/10/10"), Needs(have, {}, 9604, False, 1)).growth
    {'validation': 50, 'test': 50}
    >>> share_out(500, parse_splits("80/10/10"), Needs(have, {}, 385, True, 1)).growth
    {'validation': 50, 'test': 285}
    """
    _, *names = splits.names
    total, top = sum(needs.have.values()) + labels, names[-1]
    targets = dict(zip(names, wanted_sizes(splits, total, True, {})[1:], strict=True))
    wanted = {name: min(size, Fraction(needs.for_margin)) for name, size in targets.items()}
    causes = {name: SHARE if wanted[name] == targets[name] else MARGIN for name in names}
    for_classes = min(Fraction(math.ceil(ROWS_OF_A_CLASS / needs.rarest)), 2 * targets[top])
    if needs.is_asked:
        wanted[top], causes[top] = Fraction(needs.for_margin), MARGIN
    elif needs.rarest < 1 and for_classes > wanted[top]:
        wanted[top], causes[top] = for_classes, CLASSES
    usual = max(Fraction(1, 2), sum(targets.values(), Fraction()) / total)
    most = labels if needs.is_asked else math.floor(labels * usual)
    have = [needs.have[name] for name in names]
    sizes = within_reach([*map(max, wanted.values(), map(Fraction, have))], have, most)
    growth = {name: size - rows for name, size, rows in zip(names, sizes, have, strict=True)}
    # A row that is on its way to a lower split pays for a look at each that it leaves.
    unpaid = (
        needs.owed.get(name, 0) - sum(growth[lower] for lower in names[:at])
        for at, name in enumerate(names)
    )
    turnover = max(min(max(unpaid), most - sum(growth.values())), 0)
    least = {top: sizes[-1]} if sizes[-1] > targets[top] and wanted[top] > targets[top] else {}
    return Budget(growth, {n: round(size) for n, size in wanted.items()}, causes, turnover, least)
