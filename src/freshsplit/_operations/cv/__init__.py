"""Cross-validation: the folds of a version, as positions in a model's data."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from freshsplit._model.plan import Ints
from freshsplit._operations.cv.folds import make_folds, open_splits
from freshsplit._operations.cv.matching import positions
from freshsplit._store.snapshot import Snapshot
from freshsplit.errors import LedgerError


def cross_validate(
    snapshot: Snapshot, splits: tuple[str, ...], count: int | None, features: Any, target: Any
) -> Iterator[tuple[Ints, Ints]]:
    if splits[-1] not in open_splits(snapshot):
        raise LedgerError(f"{splits[-1]} has been sealed since cv was called.", "Call it again.")
    folds = make_folds(snapshot, splits, count, positions(snapshot, splits, features, target))
    return ((np.flatnonzero(train), np.flatnonzero(held)) for train, held in folds)
