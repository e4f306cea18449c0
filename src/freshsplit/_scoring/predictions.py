"""Predictions for a split's rows, in their order, before a task has read them."""

import hashlib
import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from freshsplit._model.plan import Flags, Floats, Ints
from freshsplit._model.scoring import POSITION, PREDICTION, PROBABILITY
from freshsplit._model.words import counted, quoted
from freshsplit._scoring.classes import AS_WRONG, Classes
from freshsplit._scoring.grades import of_rows
from freshsplit._scoring.matches import Pair
from freshsplit._scoring.metric import Metric
from freshsplit.errors import InputError


class Decoded(NamedTuple):
    """As in `LabelsAndPredictions`."""

    truth: NDArray[Any]
    predicted: NDArray[Any]
    probabilities: Floats | None = None
    scores: NDArray[Any] | None = None
    references: NDArray[Any] | None = None
    answers: NDArray[Any] | None = None
    matches: NDArray[Any] | None = None


@dataclass(frozen=True)
class Predictions:
    table: pd.DataFrame
    """What `_batch.predictions` gives. Once they are matched, each sample has its `row` too."""
    columns: list[str]
    """The class that each column of numbers is named after."""
    source: str
    are_scores: bool = False
    """Whether each `number` is a grade."""
    places: Collection[str] = ()
    """Where its rows are, those that are not scored now included."""
    pairs: Iterable[Pair] = ()
    """For pictures, one for each row. They can be gone through once."""
    given: pd.DataFrame | None = None
    """Once they are matched, the `table` as it came."""

    @property
    def has_labels(self) -> bool:
        return PREDICTION in self.table

    @property
    def rows(self) -> Ints:
        return self.table["row"].to_numpy()

    @property
    def answers(self) -> list[str]:
        return self.table["text"].fillna("").tolist()

    def graded(self, grades: Floats, labels: "pd.Series[Any]", metric: Metric) -> Decoded:
        """With a grade for each row, from those of its samples."""
        rows, tries = self.rows, metric.tries
        if tries:
            self.refuse(~np.isin(grades, (0, 1)), f"a score other than 0 and 1, for {metric.name}")
            is_first = ~self.table["row"].duplicated().to_numpy()
            self.refuse(is_first & (np.bincount(rows)[rows] < tries), f"under {tries} samples")
        answers = None
        if not metric.graded:
            samples: list[list[str]] = [[] for _ in range(len(labels))]
            for row, answer in sorted(zip(rows.tolist(), self.answers, strict=True)):
                samples[row].append(answer)
            texts = [each[0] if len(each) == 1 else json.dumps(each) for each in samples]
            answers = np.array(texts, dtype=object)
        found = of_rows(grades, rows, tries)
        references = np.where(labels.isna(), np.array(None), labels.to_numpy(object))
        return Decoded(np.ones(len(found)), found, references=references, answers=answers)

    def of_pictures(
        self, labels: "pd.Series[Any]", grades: Sequence[Any], matches: Sequence[bytes]
    ) -> Decoded:
        digests = [hashlib.sha256(text.encode()).hexdigest() for text in self.answers]
        return Decoded(
            *(np.ones(len(grades)), np.array(grades, dtype=float), None, None),
            labels.map(list).to_numpy(),
            *(np.array(each, dtype=object) for each in (digests, matches)),
        )

    def labels(self, classes: Classes) -> NDArray[Any]:
        self.refuse(self.table[PREDICTION].isna().to_numpy(), "no prediction", AS_WRONG)
        return classes.encode(self.table[PREDICTION], self.source)

    def numbers(self, classes: Classes, metric: Metric) -> tuple[list[int], NDArray[Any]]:
        """The class of each column of numbers, and those numbers in their own width."""
        if not self.columns:
            raise InputError(
                f"{metric.name} needs probabilities, and {self.source} gives none.",
                f"Give a column {PROBABILITY}<class> for each class; one will do for two classes. "
                "A model needs predict_proba, or decision_function for a metric of ranks.",
            )
        given = self.table[[f"p{number}" for number in range(len(self.columns))]].to_numpy()
        self.refuse(np.isnan(given).any(axis=1), "a probability that is no number")
        if self.columns == [f"{POSITION}{number}" for number in range(len(self.columns))]:
            self.check_width(len(self.columns), classes)
            return classes.positions, given
        indexes = [classes.index(name, f"a column of {self.source}") for name in self.columns]
        if len(set(indexes)) < len(indexes):
            raise InputError(f"Two columns of {self.source} are for one class.", "Keep one.")
        return indexes, given

    def check_width(self, width: int, classes: Classes) -> None:
        if width != len(classes.positions):
            raise InputError(
                f"For each row, {self.source} gives {counted(width, 'number')}, and the ledger has "
                f"{counted(len(classes.positions), 'class', 'classes')}.",
                f"Give one for each, or name them, in columns {PROBABILITY}<class>.",
            )

    def check_range(self, given: NDArray[Any]) -> None:
        self.refuse(((given < 0) | (given > 1)).any(axis=1), "a probability outside 0 to 1")

    def refuse(self, faulty: Flags | np.bool, fault: str, cure: str = "") -> None:
        if faulty.any():
            first = self.table[faulty].iloc[0]
            text = first.get("text") if "prediction" in fault or "score" in fault else None
            raise InputError(
                f"In {counted(int(faulty.sum()))}, {self.source} has {fault} (id {first['id']}"
                + (f": {quoted(text)})." if isinstance(text, str) and text else ")."),
                f"Correct the predictions; no look was counted. {cure}".strip(),
            )
