"""sacrebleu's chrF (Popović, 2015) of each answer, from 0 to 1."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from freshsplit._model import extras
from freshsplit._scoring.grades import mean_grade
from freshsplit._scoring.metric import Metric


def metric(positive: str | None) -> Metric:
    return mean_grade("chrf", grade)


def grade(answer: str, references: Sequence[str]) -> float:
    return float(_scorer().sentence_score(answer, list(references)).score) / 100


@cache
def _scorer() -> Any:
    extras.require("chrf", "chrF")
    from sacrebleu.metrics import CHRF

    return CHRF()
