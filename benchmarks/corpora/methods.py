"""Each method gives the numbers of the test texts that it finds in a corpus."""

import tempfile
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd

import freshsplit
from benchmarks.corpora.thirteen_grams import by_13_grams

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
COSINE = 0.83
"""It flags 1% of the first 400 test questions of GSM8K in its training set."""


def hits(test, corpus, **flags) -> pd.DataFrame:
    """With `row` and `matched_row` from 0."""
    with tempfile.TemporaryDirectory() as scratch:
        freshsplit.audit(test, against=corpus, hits=(path := Path(scratch, "hits.csv")), **flags)
        found = pd.read_csv(path)
    return found.assign(row=found["row"] - 1, matched_row=found["matched_row"] - 1)


def ours(test, corpus, **flags) -> set[int]:
    corpus = pd.DataFrame(corpus if isinstance(corpus[0], dict) else {"text": corpus})
    return {*hits(pd.DataFrame({"question": test}), corpus, **flags)["row"]}


class Remembering:
    """The model, which reads each text once for all the peers."""

    def __init__(self) -> None:
        from sentence_transformers import SentenceTransformer

        self.model, self.known = SentenceTransformer(MODEL), {}

    def encode(self, texts, **_):
        if new := [text for text in dict.fromkeys(texts) if text not in self.known]:
            self.known |= zip(new, self.model.encode(new, normalize_embeddings=True), strict=True)
        return np.array([self.known[text] for text in texts])


model = cache(Remembering)


def by_cosine(test, corpus) -> set[int]:
    cosines = model().encode(test) @ model().encode(corpus).T
    return {*np.flatnonzero(cosines.max(axis=1) >= COSINE).tolist()}


def by_semhash(test, corpus) -> set[int]:
    """At its usual threshold, with the same model."""
    from semhash import SemHash

    kept = {*SemHash.from_records(corpus, model=model()).deduplicate(test).selected}
    return {at for at, text in enumerate(test) if text not in kept}


PEERS = {"13-grams": by_13_grams, "cosine": by_cosine}
PEERS |= {"SemHash": by_semhash} if find_spec("semhash") else {}


def tell(name: str, found: dict[str, set[int]], among) -> None:
    among = {*among}
    shares = (f"{method} {len(its & among) / len(among):.1%}" for method, its in found.items())
    print(f"{name:<46} of {len(among):<5}", *shares, sep="  ", flush=True)
