"""Rows whose labels can be held back, and a model for them."""

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

FEATURES = [f"x{at}" for at in range(6)]


def points(count, start=0, seed=0, share=0.5):
    """A linear model gets about 93% of them right."""
    rng = np.random.default_rng([seed, start])
    is_yes = rng.random(count) < share
    cells = rng.normal(size=(count, len(FEATURES))) + 1.2 * is_yes[:, None]
    found = pd.DataFrame(cells.round(6), columns=FEATURES)
    found.insert(0, "id", range(start, start + count))
    return found.assign(label=np.where(is_yes, "yes", "no"))


def bare(data):
    return data.drop(columns="label")


def partly(data, labelled):
    """With the labels of the first so many."""
    return data.assign(label=data["label"].where(np.arange(len(data)) < labelled))


def labels(data, ids=None):
    chosen = data if ids is None else data[data["id"].astype(str).isin([*map(str, ids)])]
    return chosen[["id", "label"]]


def fitted(ledger):
    train = ledger.read("train").dropna()
    return LogisticRegression().fit(train[FEATURES], train["label"])


def least_sure(model, data, count):
    return data.iloc[np.argsort(np.abs(model.decision_function(data[FEATURES])))[:count]]


def predicted(model, data):
    return pd.DataFrame({"id": data["id"], "prediction": model.predict(data[FEATURES])})


def true_score(model, share=0.5):
    fresh = points(100_000, seed=99, share=share)
    return model.score(fresh[FEATURES], fresh["label"])
