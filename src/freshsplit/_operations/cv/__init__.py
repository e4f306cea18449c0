"""Cross-validation: the folds of a version, as positions in a model's data."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from freshsplit._model.commit import History
from freshsplit._model.plan import Ints
from freshsplit._operations.cv.folds import make_folds, open_splits
from freshsplit._operations.cv.matching import positions
from freshsplit.errors import LedgerError


def cross_validate(
    history: History, splits: tuple[str, ...], count: int | None, features: Any, target: Any
) -> Iterator[tuple[Ints, Ints]]:
    if splits[-1] not in open_splits(history):
        raise LedgerError(f"{splits[-1]} has been sealed since cv was called.", "Call it again.")
    folds = make_folds(history, splits, count, positions(history, splits, features, target))
    return ((np.flatnonzero(train), np.flatnonzero(held)) for train, held in folds)
