"""A file for each name in `METRICS`. Its `metric(positive)` equals any scorer of scikit-learn's."""

from dataclasses import replace
from importlib import import_module

from freshsplit._model.scoring import tries_in
from freshsplit._scoring.metric import Metric


def named(name: str, positive: str | None = None) -> Metric:
    """Without a positive class, a metric that takes one is averaged over the classes."""
    if tries := tries_in(name):
        return replace(named("exact_match"), name=name, tries=tries)
    found: Metric = import_module(f"{__name__}.{name}").metric(positive)
    return found
