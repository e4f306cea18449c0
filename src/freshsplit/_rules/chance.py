"""The rules' only randomness: a stable hash."""

import hashlib

DRAW_DIGITS = 15
"""60 bits, which fit the signed 64-bit integers of any engine."""


def draw(seed: int, key: str) -> int:
    """A number fixed by the seed and a key. Engines compute the same from a row's id.

    >>> draw(0, "11") == int(hashlib.md5(b"0:11").hexdigest()[:15], 16)
    True
    """
    digest = hashlib.md5(f"{seed}:{key}".encode(), usedforsecurity=False)
    return int(digest.hexdigest()[:DRAW_DIGITS], 16)


def uniform(seed: int, key: str) -> float:
    """The draw as a number strictly between 0 and 1."""
    return ((draw(seed, key) >> 12) + 0.5) / 2**48
