"""Twice the pixels that two masks share, over the pixels of both."""

from dataclasses import replace

from freshsplit._scoring.grades import mean_grade
from freshsplit._scoring.metric import Metric


def metric(positive: str | None) -> Metric:
    return replace(mean_grade("dice"), positive=positive, overlap=_overlap)


def _overlap(shared: int, both: int) -> float:
    return 2 * shared / both
