"""A reference for each row, by which any number of answers are graded."""

from typing import Any

import numpy as np
import pandas as pd

from freshsplit._model import chats
from freshsplit._model.nested import parsed
from freshsplit._model.warnings import warn
from freshsplit._model.words import counted
from freshsplit._scoring.classes import Classes
from freshsplit._scoring.metric import Metric
from freshsplit._scoring.predictions import Decoded, Predictions
from freshsplit.errors import InputError

_KEYS = ("text", "answer", "answers", "value", "aliases")
"""Under which SQuAD, TriviaQA and the like keep the right answers."""


def positive(asked: str | None, classes: Classes) -> None:
    return None


def decode(
    labels: "pd.Series[Any]", given: Predictions, classes: Classes, metric: Metric
) -> Decoded:
    assert metric.grade
    answers, references = given.answers, [references_in(str(label)) for label in labels]
    _refuse_containers(given, references)
    if empty := sum(not answer.strip() for answer in answers):
        warn(
            f"In {given.source}, {counted(empty, 'answer is', 'answers are')} empty. That is "
            "wrong, unless a reference lists no answer."
        )
    pairs = (
        (answer, references[row]) for answer, row in zip(answers, given.rows.tolist(), strict=True)
    )
    grades = [metric.grade(answer, its) if answer.strip() else "" in its for answer, its in pairs]
    return given.graded(np.array(grades, dtype=float), labels, metric)


def references_in(label: str) -> list[str]:
    """The label itself, and each text that it lists as right. If it lists none, the empty one is.

    >>> references_in('["Rome", "Roma"]')[1:], references_in('{"text": [], "start": []}')[1:]
    (['Rome', 'Roma'], [''])
    """
    if reply := chats.reply(label):
        return [reply]
    return [label, *_listed(parsed(label))]


def _listed(value: Any) -> list[str]:
    if isinstance(value, dict):
        found = [value[key] for key in _KEYS if value.get(key) is not None]
        texts = [
            text
            for each in found
            for text in ([str(each)] if isinstance(each, int | float) else _listed(each))
        ]
        return [*filter(None, texts)] or texts
    if isinstance(value, list):
        # Objects with other keys, such as entities, are the parts of one answer.
        able = (
            each
            for each in value
            if isinstance(each, str)
            or (isinstance(each, dict) and all(k in _KEYS or "answer" in str(k) for k in each))
        )
        return [text for each in able for text in _listed(each)] if value else [""]
    return [value] if isinstance(value, str) else []


def _refuse_containers(given: Predictions, references: list[list[str]]) -> None:
    """Graded as text, a list of samples or a message would be wrong in every row."""
    takes_objects = any(its[0].startswith(("{", "[")) for its in references)
    values = [parsed(answer) for answer in given.answers]
    are_texts = (
        isinstance(v, list) and bool(v) and all(isinstance(e, str) for e in v) for v in values
    )
    are_odd = (not takes_objects and isinstance(value, list | dict) for value in values)
    if 2 * max(sum(are_texts), sum(are_odd)) > len(values):
        raise InputError(
            f"Most answers of {given.source} are lists or objects, where texts are wanted.",
            "Give the text alone; for several samples of a row, repeat its id. Other answers take "
            "a grader.",
        )
