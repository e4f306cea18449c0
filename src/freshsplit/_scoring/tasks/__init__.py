"""A file for each task in `METRICS`, which knows how its labels and predictions are written."""

from importlib import import_module
from typing import Any, Protocol, cast

import pandas as pd

from freshsplit._model.settings import OPEN_ENDED
from freshsplit._scoring.classes import Classes
from freshsplit._scoring.metric import Metric
from freshsplit._scoring.predictions import Decoded, Predictions


class Task(Protocol):
    def positive(self, asked: str | None, classes: Classes) -> str | None:
        """The class that a metric is of, if it is of one."""

    def decode(
        self, labels: "pd.Series[Any]", given: Predictions, classes: Classes, metric: Metric
    ) -> Decoded:
        """Raises `InputError` where the predictions do not fit the task or the metric."""


def task_named(name: str | None) -> Task:
    """A ledger without a label is open-ended too."""
    return cast(Task, import_module(f"{__name__}.{(name or OPEN_ENDED).replace('-', '_')}"))
