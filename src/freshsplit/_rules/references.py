"""Whether a column repeats each row's reference. A passage or a list of choices only holds it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from freshsplit._model.nested import parsed
from freshsplit._model.words import fold
from freshsplit._rules.profile import names

_MOST = 0.9

Pairs = Sequence[tuple[str, str]]
"""References beside the cells of their rows."""


def repeats_reference(name: str, pairs: Pairs) -> bool:
    """
    >>> pairs = [("12", "So it is 12."), ("7", "That leaves 7.")]
    >>> repeats_reference("solution", pairs), repeats_reference("passage", pairs)
    (True, False)
    """
    words = names.words(name)
    if words & names.ANSWER and not words & {"choices", "options", "candidates"}:
        return share_overlapping(pairs) > 0.5
    if len({reference for reference, _ in pairs}) < 2:
        return False
    found = (
        {path for path, text in _fields(parsed(cell) or cell) if fold(text) == fold(reference)}
        for reference, cell in pairs
    )
    return max(Counter(chain(*found)).values(), default=0) > _MOST * len(pairs)


def share_overlapping(pairs: Pairs) -> float:
    """Of the rows in which one text stands inside the other, as whole words."""
    worded = ([_worded(text) for text in pair] for pair in pairs)
    inside = (
        one.strip() and other.strip() and (one in other or other in one) for one, other in worded
    )
    return sum(map(bool, inside)) / max(len(pairs), 1)


def _worded(text: str) -> str:
    return " " + " ".join(re.findall(r"\w+", fold(text))) + " "


def _fields(value: Any, path: tuple[object, ...] = ()) -> Iterator[tuple[object, str]]:
    """Each plain value in a cell, and the way to it."""
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _fields(inner, (*path, key))
    else:
        yield path, str(value)
