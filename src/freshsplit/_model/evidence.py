"""What a report is made from, and what it concludes."""

from dataclasses import dataclass

from freshsplit._model.findings import Audit
from freshsplit._model.results import Change, Drift, Move, Status, Verification
from freshsplit._model.scores import Leaderboard
from freshsplit._model.shown import Shown

SOUND, CAUTION, UNSOUND = GRADES = ("sound", "caution", "unsound")


@dataclass(frozen=True)
class Reason:
    grade: str
    message: str


@dataclass(frozen=True)
class Report(Shown):
    version: int
    digest: str
    grade: str
    """The worst of its reasons: `sound`, `caution` or `unsound`."""
    verdict: str
    reasons: tuple[Reason, ...]
    file: str


@dataclass(frozen=True)
class Stage:
    version: int
    sizes: dict[str, int]
    moves: tuple[Move, ...]
    """Net, since the stage before."""
    unlabelled: int = 0


@dataclass(frozen=True)
class Evidence:
    name: str
    """Of the ledger's folder."""
    status: Status
    log: list[Change]
    digests: list[str]
    """Of each version."""
    stages: list[Stage]
    boards: list[Leaderboard]
    verification: Verification
    has_values: bool
    drift: dict[str, Drift | None]
    """Of the latest batches, by name."""
    audit: Audit | None
    late_labels: Reason | None = None
    """If the labelled rows of the highest split are no sample."""
    lacks_columns: bool = False
    """As a ledger of keys does, without a source."""
