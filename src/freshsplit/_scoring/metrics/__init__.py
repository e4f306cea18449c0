"""A file for each name in `METRICS`. Its `metric(positive)` equals any scorer of scikit-learn's."""

from dataclasses import replace
from importlib import import_module

from freshsplit._model.scoring import tries_in
from freshsplit._scoring.grades import mean_grade
from freshsplit._scoring.metric import Metric
from freshsplit._scoring.metrics.final_number import grade_as_written


def named(name: str, positive: str | None = None) -> Metric:
    """Without a positive class, a metric that takes one is averaged over the classes."""
    if tries := tries_in(name):
        return replace(mean_grade(name, grade_as_written), tries=tries)
    found: Metric = import_module(f"{__name__}.{name}").metric(positive)
    return found
