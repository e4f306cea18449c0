"""sacrebleu's chrF (Popović, 2015) of each answer, from 0 to 1."""

from collections.abc import Sequence

from freshsplit._model import extras
from freshsplit._scoring.grades import mean_grade
from freshsplit._scoring.metric import Metric


def metric(positive: str | None) -> Metric:
    return mean_grade("chrf", grade)


def grade(answer: str, references: Sequence[str]) -> float:
    try:
        from sacrebleu import sentence_chrf
    except ImportError:  # only here, so that a client of a server can do without it
        extras.require("chrf", "chrF")
        raise
    return float(sentence_chrf(answer, list(references)).score) / 100
