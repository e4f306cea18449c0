"""Cross-validation: the folds of a version, as positions in a model's data."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from freshsplit._model.commit import History
from freshsplit._model.plan import Ints
from freshsplit._operations.cv.folds import make_folds
from freshsplit._operations.cv.matching import positions


def cross_validate(
    history: History, splits: tuple[str, ...], count: int | None, features: Any, target: Any
) -> Iterator[tuple[Ints, Ints]]:
    found, folds = positions(history, splits, features, target), make_folds(history, splits, count)
    return ((np.flatnonzero(train[found]), np.flatnonzero(held[found])) for train, held in folds)
