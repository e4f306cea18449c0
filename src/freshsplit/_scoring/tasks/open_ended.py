"""A reference for each row, by which any number of answers are graded."""

from typing import Any

import numpy as np
import pandas as pd

from freshsplit._model.nested import parsed
from freshsplit._model.warnings import warn
from freshsplit._model.words import counted
from freshsplit._scoring.classes import Classes
from freshsplit._scoring.metric import Metric
from freshsplit._scoring.predictions import Decoded, Predictions

HAS_CLASSES = False
_KEYS = ("text", "answer", "answers", "value", "aliases")
"""Under which SQuAD, TriviaQA and the like keep the right answers."""


def positive(asked: str | None, classes: Classes) -> None:
    return None


def decode(
    labels: "pd.Series[Any]", given: Predictions, classes: Classes, metric: Metric
) -> Decoded:
    assert metric.grade
    answers, references = given.answers, [references_in(str(label)) for label in labels]
    if empty := sum(not answer.strip() for answer in answers):
        warn(
            f"In {given.source}, {counted(empty, 'answer is', 'answers are')} empty, and so wrong."
        )
    pairs = zip(answers, given.rows.tolist(), strict=True)
    grades = np.array([metric.grade(answer, references[row]) for answer, row in pairs])
    return given.graded(grades, labels, metric)


def references_in(label: str) -> list[str]:
    """The label itself, and each text that it lists as right.

    >>> references_in('["Rome", "Roma"]')[1:], references_in('{"text": ["Rome"], "start": [9]}')[1:]
    (['Rome', 'Roma'], ['Rome'])
    """
    return [label, *_listed(parsed(label))]


def _listed(value: Any) -> list[str]:
    if isinstance(value, dict):
        return [text for key in _KEYS for text in _listed(value.get(key))]
    if isinstance(value, list):
        return [text for each in value if not isinstance(each, list) for text in _listed(each)]
    return [value] if isinstance(value, str) else []
