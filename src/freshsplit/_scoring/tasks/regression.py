"""A quantity for each row."""

from typing import Any

import pandas as pd

from freshsplit._scoring.classes import Classes
from freshsplit._scoring.metric import Metric
from freshsplit._scoring.predictions import Decoded, Predictions


def positive(asked: str | None, classes: Classes) -> None:
    return None


def decode(
    labels: "pd.Series[Any]", given: Predictions, classes: Classes, metric: Metric
) -> Decoded:
    given.refuse(given.table["number"].isna().to_numpy(), "no number as its prediction")
    return Decoded(labels.to_numpy(), given.table["number"].to_numpy())
