"""The record of one use of a held-out split. It holds nothing that the feedback withholds."""

from dataclasses import dataclass
from typing import Literal

from freshsplit._model.scores import Score


@dataclass(frozen=True)
class Trial:
    """A model's score on a batch that it was not trained on."""

    batch: int
    value: float
    error: float


@dataclass(frozen=True)
class Look:
    kind: Literal["score", "unseal", "declared"]
    split: str
    version: int
    digest: str
    """Of that version."""
    time: str
    times: int
    rows: int
    """The split's sample rows."""
    owes: int
    """The rows that it adds to the split's debt."""
    score: Score | None = None
    rows_digest: str | None = None
    """Equal where two scores are of the same rows."""
    fingerprint: str | None = None
    """Of the name, the metric, and the rows with their predictions."""
    trials: tuple[Trial, ...] = ()
    slices: tuple[str, ...] = ()
    """A key for each further figure that was told with the score."""
    again: str | None = None
    """When it was last repeated, if another score had come under its name meanwhile."""

    @property
    def last_time(self) -> str:
        return self.again or self.time
