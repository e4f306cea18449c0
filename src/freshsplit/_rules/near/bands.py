"""Find similar pairs without comparing all: locality-sensitive hashing (Indyk and Motwani, 1998).

A band is a few hashes that similar items tend to share. Items are sorted by each band in turn, and
only close neighbours with the same band are compared, so the work is in proportion to the items.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from freshsplit._model.plan import Flags, Ints
from freshsplit._rules.graphs import connected

_MISSED, _ODD = 0.01, 0x9E3779B97F4A7C15
_PAIRS_PER_BAND, _FEWEST_NEIGHBOURS, _MOST_NEIGHBOURS = 500_000, 4, 100
_ENOUGH_MATCHES, _CHUNK = 8, 5_000


class Banded(NamedTuple):
    bands: NDArray[Any]
    """A line for each band, and a column for each item."""
    is_similar: Callable[[Ints, Ints], Flags]

    def signatures(self) -> NDArray[np.uint32]:
        """A line for each item, none of it 0. Two can be a pair only if theirs share a number."""
        salts = np.arange(len(self.bands), dtype=np.uint64) * np.uint64(_ODD)
        mixed = (self.bands.T.astype(np.uint64) + salts) * np.uint64(_ODD)
        return (mixed >> np.uint64(32)).astype(np.uint32) | np.uint32(1)


def layout(agreement: float, most_bands: int, widest: int) -> tuple[int, int]:
    """The bands, and the hashes in each, that find 99% of pairs whose hashes agree this often.

    >>> layout(0.7, most_bands=32, widest=6)
    (26, 5)
    """
    for width in range(widest, 0, -1):
        bands = math.ceil(math.log(_MISSED) / math.log1p(-min(agreement**width, 0.999)))
        if bands <= most_bands:
            break
    return bands, width


def similar_pairs(banded: Banded) -> Ints:
    bands, is_similar = banded
    items = bands.shape[1]
    reach = min(max(_PAIRS_PER_BAND // max(items, 1), _FEWEST_NEIGHBOURS), _MOST_NEIGHBOURS)
    found, matches, cluster = np.empty(0, np.int64), np.zeros(items, np.int64), np.arange(items)
    for number, band in enumerate(bands):
        # In a crowded bucket, the next band brings the likeliest pairs side by side.
        order = np.lexsort((bands[(number + 1) % len(bands)], band))
        codes = np.setdiff1d(_neighbours(order, band[order], reach), found, assume_unique=True)
        one, other = np.divmod(codes, max(items, 1))
        is_crowded = np.minimum(matches[one], matches[other]) >= _ENOUGH_MATCHES
        untried = np.flatnonzero(~is_crowded | (cluster[one] != cluster[other]))
        chunks = np.split(untried, range(_CHUNK, len(untried), _CHUNK))
        new = np.concatenate([at[is_similar(one[at], other[at])] for at in chunks])
        if len(new):
            found = np.concatenate([found, codes[new]])
            matches += np.bincount(np.concatenate([one[new], other[new]]), minlength=items)
            cluster = connected(cluster[np.array([one[new], other[new]])], items)[cluster]
    return np.array(np.divmod(found, max(items, 1)))


def _neighbours(order: Ints, band: NDArray[Any], reach: int) -> Ints:
    """Each pair as one number."""
    codes = [np.empty(0, np.int64)]
    for step in range(1, reach + 1):
        if not len(at := np.flatnonzero(band[step:] == band[:-step])):
            break
        one, other = order[at], order[at + step]
        codes.append(np.minimum(one, other) * len(order) + np.maximum(one, other))
    return np.concatenate(codes)
