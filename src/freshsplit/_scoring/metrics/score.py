"""The mean of grades that the ledger did not make."""

from dataclasses import replace

from freshsplit._model.scoring import ELSEWHERE, SCORE
from freshsplit._scoring.grades import mean_grade
from freshsplit._scoring.metric import Metric


def metric(positive: str | None) -> Metric:
    return replace(mean_grade(SCORE), graded=ELSEWHERE)
