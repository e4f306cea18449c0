"""Of the rows that a model is least sure of, choose some that are unlike each other."""

import math

import numpy as np
import pandas as pd

from freshsplit._model.plan import Ints

CANDIDATES = 3
"""For each row that is wanted."""
_AT_ONCE = 3000


def spread_out(rows: pd.DataFrame, count: int) -> Ints:
    """The positions of so many rows, which come with the least sure first.

    Each step takes the row that is worth most: by its rank, less its likeness to one that has
    been taken. That is maximal marginal relevance.

    >>> texts = [f"card {n} has not arrived yet at all" for n in "ab"] + ["how do I pay in cash"]
    >>> spread_out(pd.DataFrame({"text": [texts[0], texts[0], texts[2], texts[1]]}), 2).tolist()
    [0, 2]
    """
    from sklearn.metrics.pairwise import cosine_similarity

    from freshsplit._scoring.features import features_of

    matrix, taken = features_of(rows).matrix(), list[int]()
    blocks = math.ceil(len(rows) / _AT_ONCE)
    for block in range(blocks):
        own = np.arange(block, len(rows), blocks)
        worth = np.linspace(1, 0.5, len(own))
        unlike = 1 - np.square(cosine_similarity(matrix[own].astype(np.float32)).clip(0, 1))
        left = worth.copy()
        for _ in range(len(range(block, count, blocks))):
            taken.append(int(own[best := left.argmax()]))
            left = np.minimum(left, worth * unlike[best])
            left[best] = -1
    return np.sort(taken)
