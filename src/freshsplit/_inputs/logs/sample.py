"""What is read of a log."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class LoggedSample(NamedTuple):
    id: object
    """The harness's own, which may be no more than its place in the data set."""
    fields: Mapping[str, Any]
    """The columns of its row that the harness has kept."""
    texts: list[str]
    """All that tells which row it is."""
    scores: Mapping[str, Any]
    """By scorer. A sample that failed has none."""


class Log(NamedTuple):
    name: str
    samples: list[LoggedSample]
