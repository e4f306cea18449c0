"""What is read of a log."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple


class Sample(NamedTuple):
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
    samples: list[Sample]


def texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from texts_in(inner)
