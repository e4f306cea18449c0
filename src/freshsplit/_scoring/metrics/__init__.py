"""A file for each name in `METRICS`. Its `metric(positive)` equals scikit-learn's scorer."""

from importlib import import_module

from freshsplit._scoring.metric import Metric


def named(name: str, positive: str | None = None) -> Metric:
    """Without a positive class, a metric that takes one is averaged over the classes."""
    found: Metric = import_module(f"{__name__}.{name}").metric(positive)
    return found
