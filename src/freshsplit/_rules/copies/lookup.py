"""Look millions of hashes up at once, of which few are known."""

import numpy as np

from freshsplit._model.plan import Flags, Ints
from freshsplit._rules.copies.words import Hashes

_FEWEST_BITS, _SPARE_BITS, _MOST_BITS = 16, 5, 27


class Lookup:
    """
    >>> lookup = Lookup(np.array([7, 9, 7], np.uint64))
    >>> [each.tolist() for each in lookup.find(np.array([8, 7], np.uint64))]
    [[1, 1], [0, 2]]
    """

    def __init__(self, keys: Hashes) -> None:
        self._order = np.argsort(keys, kind="stable")
        self._keys, self._first, self._counts = np.unique(
            keys[self._order], return_index=True, return_counts=True
        )
        bits = min(max(len(self._keys).bit_length() + _SPARE_BITS, _FEWEST_BITS), _MOST_BITS)
        self._shift, self._sieve = np.uint64(64 - bits), np.zeros(2**bits, bool)
        self._sieve[self._keys >> self._shift] = True

    def may_have(self, keys: Hashes) -> Flags:
        return self._sieve[(keys >> self._shift).view(np.int64)]

    def find(self, keys: Hashes) -> tuple[Ints, Ints]:
        """Each pair of a given key and a known one that are equal, by their positions."""
        given = np.flatnonzero(self.may_have(keys))
        at = np.minimum(np.searchsorted(self._keys, keys[given]), len(self._keys) - 1)
        counts = np.where(self._keys[at] == keys[given], self._counts[at], 0)
        which, known = spread(self._first[at], counts)
        return given[which], self._order[known]


def spread(starts: Ints, sizes: Ints) -> tuple[Ints, Ints]:
    """Every member of some ranges, after the range that it is in.

    >>> [each.tolist() for each in spread(np.array([10, 20]), np.array([2, 1]))]
    [[0, 0, 1], [10, 11, 20]]
    """
    which = np.repeat(np.arange(len(sizes)), sizes)
    return which, np.arange(len(which)) + (starts - np.cumsum(sizes) + sizes)[which]


def holders(keys: Hashes, owners: Ints) -> Ints:
    """For each key, how many different owners have it. The owners are in order."""
    order = np.argsort(keys, kind="stable")
    keys, owners = keys[order], owners[order]
    is_next = np.ones(len(keys), bool)
    is_next[1:] = keys[1:] != keys[:-1]
    group, is_counted = np.cumsum(is_next) - 1, is_next | (np.diff(owners, prepend=-1) != 0)
    found = np.empty(len(keys), np.int64)
    found[order] = np.bincount(group, is_counted)[group]
    return found
