"""Predictions for a split's rows, in their order, before a task has read them."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from freshsplit._model.plan import Flags, Floats
from freshsplit._model.scoring import POSITION, PREDICTION, PROBABILITY
from freshsplit._model.words import counted, quoted
from freshsplit._scoring.classes import Classes
from freshsplit._scoring.metric import Metric
from freshsplit.errors import InputError


class Decoded(NamedTuple):
    """As in `LabelsAndPredictions`."""

    truth: NDArray[Any]
    predicted: NDArray[Any]
    probabilities: Floats | None = None
    scores: NDArray[Any] | None = None


@dataclass(frozen=True)
class Predictions:
    table: pd.DataFrame
    """What `_batch.predictions` gives."""
    columns: list[str]
    """The class that each column of numbers is named after."""
    source: str

    @property
    def has_labels(self) -> bool:
        return PREDICTION in self.table

    def labels(self, classes: Classes) -> NDArray[Any]:
        self.refuse(self.table[PREDICTION].isna().to_numpy(), "no prediction")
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

    def refuse(self, faulty: Flags | np.bool, fault: str) -> None:
        if faulty.any():
            first = self.table[faulty].iloc[0]
            text = first.get("text") if "prediction" in fault else None
            raise InputError(
                f"In {counted(int(faulty.sum()))}, {self.source} has {fault} (id {first['id']}"
                + (f": {quoted(text)})." if isinstance(text, str) and text else ")."),
                "Correct the predictions; no look was counted.",
            )
