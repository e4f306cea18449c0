"""Build a model at each step: fit on train, and choose its settings on validation."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import ParameterGrid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from freshsplit._model.plan import Flags, Floats, Ints

Grid = Mapping[str, Sequence[Any]] | Sequence[Mapping[str, Sequence[Any]]]


@dataclass(frozen=True)
class Learner:
    name: str
    estimator: Any
    grid: Grid
    is_regression: bool = False
    prepare: Any = FunctionTransformer()  # noqa: RUF009 (only ever cloned)
    """Turns columns into features, once for the whole grid."""

    def loss(self, labels: NDArray[Any], predicted: NDArray[Any]) -> Floats:
        differs = np.abs(labels - predicted) if self.is_regression else labels != predicted
        return np.asarray(differs, dtype=float)

    def fit(self, rows: Any, labels: NDArray[Any], train: Flags, tune: Flags, seed: int) -> Any:
        """The model that does best on `tune`; the first of the grid if there are no such rows."""
        if not self.is_regression and len(set(labels[train])) < 2:
            return DummyClassifier().fit(rows[train], labels[train])
        prepare = clone(self.prepare)
        features = prepare.fit_transform(rows[train])
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            models = [
                _seeded(clone(self.estimator).set_params(**settings), seed).fit(
                    features, labels[train]
                )
                for settings in list(ParameterGrid(self.grid))[: None if tune.any() else 1]
            ]
        if len(models) > 1:
            features = prepare.transform(rows[tune])
            models.sort(key=lambda model: self.loss(labels[tune], model.predict(features)).mean())
        return make_pipeline(prepare, models[0])

    def predictions(
        self, rows: Any, labels: NDArray[Any], levels: Ints, splits: int, seed: int
    ) -> Iterator[NDArray[Any]]:
        """For every row, by each step's model."""
        for step in levels:
            tune = (step == 1) & (splits > 2)
            yield self.fit(rows, labels, step == 0, tune, seed).predict(rows)

    def errors(
        self, rows: Any, labels: NDArray[Any], levels: Ints, splits: int, oracle: Flags, seed: int
    ) -> Floats:
        """By step: the error on train, on the highest split, and on the oracle."""
        found = []
        for step, predicted in zip(
            levels, self.predictions(rows, labels, levels, splits, seed), strict=True
        ):
            loss = self.loss(labels, predicted)
            found.append([loss[part].mean() for part in (step == 0, step == splits - 1, oracle)])
        return np.array(found)


def _seeded(estimator: Any, seed: int) -> Any:
    unset = [
        name
        for name, value in estimator.get_params().items()
        if name.endswith("random_state") and value is None
    ]
    return estimator.set_params(**dict.fromkeys(unset, seed))
