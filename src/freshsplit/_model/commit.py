"""The record of one version, and the run of them that leads to a version."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from freshsplit._model.plan import BatchKind, Carry
from freshsplit._model.results import Move
from freshsplit._model.settings import Settings

ROW_ID = "row_id"

Kind = Literal["empty", "boolean", "integer", "long", "number", "time", "nested", "other", "text"]
"""What a column's values are. `long` is a whole number that a float cannot hold exactly."""


@dataclass(frozen=True)
class File:
    path: str
    """Relative to the ledger."""
    size: int
    sha256: str


@dataclass(frozen=True)
class Column:
    index: int
    """Its position among the ledger's columns."""
    type: str
    """The Arrow type that it is stored in: `string` for all that came from CSV."""
    kind: Kind
    decimal_comma: bool = False


@dataclass(frozen=True)
class Part:
    """The new rows of one file or frame."""

    source: str
    format: str
    columns: tuple[Column, ...]
    values: File


@dataclass(frozen=True)
class Batch:
    name: str
    kind: BatchKind
    rows: int
    skipped: int
    parts: tuple[Part, ...]
    dump_share: float | None = None
    """What `auto` chose."""


@dataclass(frozen=True)
class Commit:
    version: int
    parent: str | None
    """The digest of the version before."""
    rules: int
    time: str
    operation: str
    settings: Settings
    columns: tuple[str, ...]
    batch: Batch | None
    moves_file: File | None
    moves: tuple[Move, ...]
    sizes: dict[str, int]
    """Rows in each place, once the moves are made."""
    carry: Carry
    boundaries: tuple[float, ...]
    """In a split by time, where the held-out splits and then the reserve begin."""
    salt: str
    """Goes into every fingerprint, so that no two ledgers share one."""


@dataclass(frozen=True)
class History:
    """A ledger up to some version. Before `init` it has no commits."""

    folder: Path
    commits: tuple[Commit, ...] = ()
    digest: str | None = None
    """Of the last commit."""
    later: tuple[Commit, ...] = ()
    """The versions after it, where it is not the latest."""

    @property
    def head(self) -> Commit:
        return self.commits[-1]

    @property
    def version(self) -> int:
        return len(self.commits)

    @property
    def hidden(self) -> tuple[str, ...]:
        """Today's settings say what is sealed, whichever version is read."""
        return (self.commits + self.later)[-1].settings.hidden if self.commits else ()

    @cached_property
    def batches(self) -> dict[int, Batch]:
        """By the version at which each arrived."""
        return {commit.version: commit.batch for commit in self.commits if commit.batch}

    @property
    def kinds(self) -> dict[int, BatchKind]:
        return {version: batch.kind for version, batch in self.batches.items()}

    @property
    def parts(self) -> list[Part]:
        return [part for batch in self.batches.values() for part in batch.parts]

    @property
    def moves_files(self) -> list[File]:
        return [commit.moves_file for commit in self.commits if commit.moves_file]
