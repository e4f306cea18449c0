"""Grow a ledger from generated data, beside the usual habit of splitting again."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier

from freshsplit._ledger.functions import init
from freshsplit._model.demo import Demo, Outcome
from freshsplit._studies import gaussians

_FEATURES = ["x", "y"]
_FRESH_ROWS = 10_000  # of each cluster, to measure the true error


def demo(keep: Path | None, seed: int) -> Demo:
    generator = np.random.default_rng(seed)
    stream = gaussians.sample(generator)
    fresh = gaussians.sample(generator, _FRESH_ROWS)
    first, *later = gaussians.batches(stream)
    with tempfile.TemporaryDirectory(prefix="freshsplit-") as scratch:
        ledger = init(
            first,
            keep or scratch,
            name="start",
            id="id",
            label="label",
            splits="50/25/25",
            seed=seed,
        )
        trains = [ledger.read("train")]
        first_test = ledger.read("test")["id"]
        for number, batch in enumerate(later, start=1):
            ledger.add(batch, name=f"week-{number}")
            trains.append(ledger.read("train"))
        test = ledger.read("test", unseal=True)
        traveller = first_test[~first_test.isin(test["id"])].iloc[0]
        sizes = range(len(first), len(stream) + 1, gaussians.BATCH_ROWS)
        resplits = [
            train_test_split(stream.iloc[:rows], train_size=0.5, test_size=0.25, random_state=seed)
            for rows in sizes
        ]
        return Demo(
            changes=ledger.log(),
            overall=ledger.diff(1),
            example=ledger.why(traveller),
            resplit=_outcome([train for train, _ in resplits[:-1]], resplits[-1][1], fresh),
            freshsplit=_outcome(trains[:-1], test, fresh),
        )


def _outcome(earlier: list[pd.DataFrame], test: pd.DataFrame, fresh: pd.DataFrame) -> Outcome:
    model = KNeighborsClassifier(n_neighbors=1).fit(earlier[-1][_FEATURES], earlier[-1]["label"])
    return Outcome(
        test_rows=len(test),
        trained_on=int(test["id"].isin(pd.concat(earlier)["id"]).sum()),
        test_error=1 - float(model.score(test[_FEATURES], test["label"])),
        true_error=1 - float(model.score(fresh[_FEATURES], fresh["label"])),
    )
