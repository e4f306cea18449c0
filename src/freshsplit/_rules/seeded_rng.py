"""Many lots at once, for rules that work on arrays.

Those rules give the same result on every platform because they add up only integers, or add in
a fixed order, and use no function but the four operations and the square root.
"""

import numpy as np

from freshsplit._model.plan import Floats
from freshsplit._rules.chance import draw


class SeededRng:
    """A SplitMix64 stream (Steele, Lea and Flood, 2014). NumPy may change its own."""

    def __init__(self, seed: int, key: str) -> None:
        self._next = draw(seed, key)

    def take(self, count: int) -> Floats:
        """Numbers from 0 up to 1.

        >>> SeededRng(0, "example").take(2).round(4).tolist()
        [0.1052, 0.4496]
        """
        mixed = np.arange(self._next, self._next + count, dtype=np.uint64)
        self._next += count
        mixed *= np.uint64(0x9E3779B97F4A7C15)
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
            mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
        return ((mixed ^ (mixed >> np.uint64(31))) >> np.uint64(11)) / 2.0**53

    def below(self, limit: int) -> int:
        return int(self.take(1)[0] * limit)
