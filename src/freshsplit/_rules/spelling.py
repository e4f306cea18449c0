"""Whether a column spells out the label: it, or some part of each cell, is another name for it."""

import math
import re
from collections.abc import Iterator, Sequence

import numpy as np

from freshsplit._model.plan import Ints
from freshsplit._model.words import fold

_SLIPS = 0.04
"""Of the rows outside the largest class. A correction may have reached only one of two columns."""
_CHANCE = 0.01
_DEPTH = 4


class Labels:
    """Some rows' classes, as numbers from 0, and the names of those."""

    def __init__(self, codes: Ints, names: Sequence[str], columns: int) -> None:
        self.codes, self.names, self._columns = codes, [*map(fold, names)], columns

    def are_spelled_by(self, codes: Ints, texts: Sequence[str], is_harmless: bool) -> bool:
        """A cell is `texts[code]`, or empty at -1. Where it `is_harmless`, chance is no excuse."""
        for part in _parts([*map(fold, texts)], self.names):
            names, numbered = np.unique(part, return_inverse=True)
            cells = np.append(numbered, -1)[codes]
            is_named = set(names) <= set(self.names) and all(map(_is_word, names))
            if self.are_renamed_by(cells, is_harmless or is_named):
                return True
        return False

    def are_renamed_by(self, cells: Ints, despite_chance: bool = False) -> bool:
        """An empty cell may stand for a class, or for a batch that lacks the column."""
        filled = cells >= 0
        return any(
            _is_one_to_one(classes, values)
            and (despite_chance or _ways(classes) > math.log(self._columns / _CHANCE))
            for classes, values in ((self.codes, cells), (self.codes[filled], cells[filled]))
        )


def flags_class(has: Ints, cells: Ints, columns: int) -> bool:
    """Whether a column of two values says which rows are of one class."""
    return Labels(has, (), columns).are_renamed_by(cells)


def _is_one_to_one(classes: Ints, values: Ints) -> bool:
    if len(sizes := np.unique(classes, return_counts=True)[1]) < 2:
        return False
    width = values.max() + 2
    pairs, rows = np.unique(classes * width + values + 1, return_counts=True)
    commonest = np.argsort(-rows, kind="stable")
    usual = commonest[np.unique(pairs[commonest] // width, return_index=True)[1]]
    slips = len(classes) - rows[usual].sum()
    is_distinct = len(set(pairs[usual] % width)) == len(usual)
    return is_distinct and bool(slips <= _SLIPS * (len(classes) - sizes.max()))


def _ways(classes: Ints) -> float:
    """The logarithm of the number of ways to part the rows into sets of the classes' sizes."""
    sizes = np.unique(classes, return_counts=True)[1]
    alike = np.unique(sizes, return_counts=True)[1]
    return math.lgamma(len(classes) + 1) - sum(math.lgamma(count + 1) for count in (*sizes, *alike))


def _parts(texts: list[str], classes: Sequence[str]) -> Iterator[list[str]]:
    """The cells whole; and, of paths and codes, each folder and word by its position.

    >>> ["cat", "dog"] in _parts(["data/cat/1.png", "data/dog/2.png"], [])
    True
    """
    yield texts
    is_prose = (" " in text and not re.search(r"[/\\]|\.\w{2,4}$", text) for text in texts)
    if 2 * sum(is_prose) > len(texts):
        return
    steps = [re.split(r"[/\\]+", text) for text in texts]
    words = [re.findall(r"[^\W\d_]+|\d+", each[-1]) for each in steps]
    yield [re.sub(r"\d+|\.\w+$", "", each[-1]) for each in steps]
    for pieces in (steps, words):
        longest = min(max(map(len, pieces), default=0), _DEPTH)
        for at in range(-longest, longest):
            yield [each[at] if -len(each) <= at < len(each) else "" for each in pieces]
    if named := sorted(filter(_is_word, classes), key=len, reverse=True):
        pattern = re.compile(rf"(?<![^\W\d_])(?:{'|'.join(map(re.escape, named))})(?![^\W\d_])")
        yield ["".join(pattern.findall(text)[-1:]) for text in texts]


def _is_word(name: str) -> bool:
    """Many columns hold 0 and 1, or yes and no, that have nothing to do with the label."""
    is_answer = name in ("true", "false", "yes", "no")
    return len(name) > 1 and not is_answer and any(map(str.isalpha, name))
