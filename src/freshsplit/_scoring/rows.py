"""Labels beside predictions."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from freshsplit._model.plan import Flags, Floats, Ints
from freshsplit._model.scores import Mistake


@dataclass(frozen=True)
class LabelsAndPredictions:
    """A label is an index into `classes`, a quantity, or a flag for each class.

    Where each row has a grade, that is what is `predicted`, and the truth is 1: full marks.
    """

    classes: tuple[str, ...]
    ids: NDArray[Any]
    batch: Ints
    unit: Ints
    truth: NDArray[Any]
    predicted: NDArray[Any]
    probabilities: Floats | None = None
    """By row and class, scaled to add up to 1."""
    stratum: NDArray[Any] | None = None
    weight: Floats | None = None
    scores: NDArray[Any] | None = None
    """The probabilities or other scores as they were given: scaling would make and break ties."""
    time: Floats | None = None
    looks: Floats | None = None
    """The figures that have been told of each row before, if it is sealed."""
    references: NDArray[Any] | None = None
    answers: NDArray[Any] | None = None
    """What was graded, as text."""
    matches: NDArray[Any] | None = None
    """For pictures, what `matches` packs. Their `answers` are digests."""

    def __len__(self) -> int:
        return len(self.ids)

    def only(self, rows: Flags | Ints) -> "LabelsAndPredictions":
        arrays = {name: each for name, each in vars(self).items() if isinstance(each, np.ndarray)}
        kept: dict[str, Any] = {name: each[rows] for name, each in arrays.items()}
        return replace(self, **kept)

    @cached_property
    def units(self) -> int:
        """A sort is many times as quick as `np.unique`."""
        return int(np.count_nonzero(np.diff(np.sort(self.unit)))) + bool(len(self))

    @property
    def has_several(self) -> bool:
        """Whether a row can have several labels."""
        return self.truth.ndim > 1

    def has(self, index: int) -> Flags:
        """Which rows are of a class."""
        found: Flags = self.truth[:, index] if self.has_several else self.truth == index
        return found

    def scores_of(self, index: int | slice) -> NDArray[Any]:
        given = self.probabilities if self.scores is None else self.scores
        assert given is not None
        return given[:, index]

    @property
    def wrong(self) -> Flags:
        differs = self.truth != self.predicted
        return differs.any(axis=1) if differs.ndim > 1 else differs  # type: ignore[no-any-return]

    @property
    def loss(self) -> Floats:
        """How badly each row is predicted, whatever the metric."""
        if not self.classes:
            return np.abs(self.truth - self.predicted)  # type: ignore[no-any-return]
        differs: Floats = (self.truth != self.predicted).astype(float)
        return differs.sum(axis=1) if differs.ndim > 1 else differs

    def as_given(self) -> list[Any]:
        """The predictions as plain values, which a class that arrives later does not change."""
        if self.answers is not None:  # a repeat that was known by its grades would tell them free
            return [self.answers.tolist()]
        if self.references is not None:
            return [hashlib.sha256(self.predicted.astype("<f8").tobytes()).hexdigest()]
        given: list[Any] = [self.plain(self.predicted)]
        if self.probabilities is not None:
            given.append(self.probabilities[:, self.probabilities.any(axis=0)].tolist())
        return given

    def as_mistakes(self) -> list[Mistake]:
        labels = self.plain(self.truth) if self.references is None else self.references
        is_plain = self.answers is None or self.matches is not None
        given = self.plain(self.predicted) if is_plain else self.answers
        return list(map(Mistake, self.ids, labels, given))  # type: ignore[arg-type]

    def plain(self, labels: NDArray[Any]) -> list[Any]:
        """Labels or predictions as names, quantities, or lists of names."""
        names = np.array(self.classes, dtype=object)
        if labels.ndim > 1:
            return [names[flags].tolist() for flags in labels]
        return (names[labels] if self.classes else labels).tolist()  # type: ignore[no-any-return]
