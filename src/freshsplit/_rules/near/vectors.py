"""Embeddings are as similar as their cosine, and pictures as the bits of their hashes."""

import math

import numpy as np
from numpy.typing import NDArray

from freshsplit._rules.near.bands import Banded, layout

_MOST_BANDS, _WIDEST, _BITS = 64, 32, 64


def banded_vectors(vectors: NDArray[np.float32], similarity: float) -> Banded:
    """A hash is the side of a random plane (Charikar, 2002). The vectors have length 1."""
    count, width = layout(1 - math.acos(similarity) / math.pi, _MOST_BANDS, _WIDEST)
    planes = _frozen().normal(size=(count, vectors.shape[1], width)).astype(np.float32)
    powers = 2 ** np.arange(width, dtype=np.uint32)
    bands = np.array([(vectors @ each > 0) @ powers for each in planes])
    least = similarity - 1e-6  # what single precision may lose
    return Banded(
        bands, lambda one, other: np.einsum("ij,ij->i", vectors[one], vectors[other]) >= least
    )


def banded_hashes(hashes: NDArray[np.uint64], similarity: float) -> Banded:
    """
    >>> from freshsplit._rules.near.bands import similar_pairs
    >>> similar_pairs(banded_hashes(np.array([0, 2**40 - 1, 7], np.uint64), 0.9)).tolist()
    [[0], [2]]
    """
    most, generator = int(_BITS * (1 - similarity)), _frozen()
    # A band's bits are drawn with replacement, so that they agree independently.
    count, width = layout(1 - most / _BITS, _MOST_BANDS, _WIDEST)
    bits = generator.randint(_BITS, size=(count, width)).astype(np.uint64)
    masks = np.bitwise_or.reduce(np.uint64(1) << bits, axis=1)
    return Banded(
        masks[:, None] & hashes,
        lambda one, other: np.bitwise_count(hashes[one] ^ hashes[other]) <= most,
    )


def _frozen() -> np.random.RandomState:
    """NumPy keeps this generator's numbers the same in every version."""
    return np.random.RandomState(0)
