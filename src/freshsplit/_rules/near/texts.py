"""Texts are as similar as their sets of four-letter runs (Jaccard), found by MinHash."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from datasketch import MinHash
from scipy.sparse import vstack
from sklearn.feature_extraction.text import HashingVectorizer

from freshsplit._model.plan import Flags, Ints
from freshsplit._rules.near.bands import Banded, layout

_RUN, _MOST_BANDS, _WIDEST, _CHUNK = 4, 32, 6, 20_000
_MARKS = re.compile(r"[\W_]+")


def bare(text: str) -> str:
    """Without its punctuation.

    >>> bare("where's my card?!")
    'where s my card'
    """
    return _MARKS.sub(" ", text).strip()


def banded_texts(texts: Sequence[str], similarity: float) -> Banded:
    """The texts are bare, and none is empty.

    >>> texts = ["my card has not arrived", "top up by cheque", "my card has not arrived yet"]
    >>> from freshsplit._rules.near.bands import similar_pairs
    >>> similar_pairs(banded_texts(texts, 0.7)).tolist()
    [[0], [2]]
    """
    hasher = HashingVectorizer(
        analyzer="char",
        ngram_range=(_RUN, _RUN),
        preprocessor=lambda text: f" {text} ".ljust(_RUN, "_"),
        n_features=2**31 - 2,
        binary=True,
        norm=None,
        alternate_sign=False,
        dtype=np.float32,
    )
    count, width = layout(similarity, _MOST_BANDS, _WIDEST)
    chunks, bands = [], []
    for start in range(0, len(texts), _CHUNK):
        chunks.append(chunk := hasher.transform(texts[start : start + _CHUNK]).astype(bool))
        sets = (chunk.indices[low:high].tolist() for low, high in pairwise(chunk.indptr))
        hashes = MinHash.generator(sets, num_perm=count * width, hashfunc=int)
        values = np.array([each.hashvalues for each in hashes]).reshape(-1, count, width)
        bands.append(values.sum(axis=2, dtype=np.uint32).T)
    runs = vstack(chunks, format="csr")
    del chunks
    sizes = np.diff(runs.indptr)

    def is_similar(one: Ints, other: Ints) -> Flags:
        shared = np.diff(runs[one].multiply(runs[other]).indptr)
        return shared / (sizes[one] + sizes[other] - shared) >= similarity  # type: ignore[no-any-return]

    return Banded(np.hstack(bands), is_similar)
