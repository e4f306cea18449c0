"""The record of one version, and the run of them that leads to a version."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Self

from freshsplit._model.plan import UNLABELLED, BatchKind, Carry
from freshsplit._model.reading import Reading
from freshsplit._model.results import Move
from freshsplit._model.settings import COMPANIONS, PATH, Settings
from freshsplit._model.splits import REMOVED

DATASET = "(dataset)"
"""Among a part's features, what a set of annotations says of itself."""
UUIDS = "(uuids)"
"""Among them, the `columns` that came as UUIDs, and are stored as text."""
ROW_ID, PICK_ID = "row_id", "pick_id"

Kind = Literal[
    "empty", "boolean", "integer", "long", "number", "time", "nested", "json", "other", "text"
]
"""What a column's values are. `long` is a whole number that a float cannot hold exactly."""
Comma = Literal["decimal", "thousands"]
"""What a comma marks, in a column of numbers that are stored as they were written."""
DatasetFeatures = Mapping[str, Any]
"""By column, what a Hugging Face dataset says of it, as JSON."""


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
    comma: Comma | None = None

    @property
    def has_path(self) -> bool:
        """As a picture or sound of a Hugging Face dataset has, beside its bytes."""
        return bool(re.fullmatch(r"struct<([^<]*, )?path: \w*string(, [^<]*)?>", self.type))

    @property
    def has_bytes(self) -> bool:
        return self.has_path and "bytes: binary" in self.type


@dataclass(frozen=True)
class Values:
    file: File
    digest: str
    """Of the rows, whatever bytes they are written in."""


@dataclass(frozen=True)
class Part:
    """The new and corrected rows of one file or frame that have the same columns."""

    source: str
    format: str
    reading: Reading
    columns: tuple[Column, ...]
    values: Values
    features: DatasetFeatures = field(default_factory=dict, hash=False)
    omitted: tuple[Column, ...] = ()
    """In a ledger of keys, the columns of which each row has only a `checksum`."""

    @property
    def all_columns(self) -> tuple[Column, ...]:
        return self.columns + self.omitted


@dataclass(frozen=True)
class Batch:
    name: str
    kind: BatchKind
    rows: int
    appended: bool = False
    dump_share: float | None = None
    """What `auto` chose."""
    held_out: bool = False
    """Whether all of it went to the highest split."""


@dataclass(frozen=True)
class Commit:
    """A row has an edition for each version that wrote its values."""

    version: int
    parent: str | None
    """The digest of the version before."""
    rules: int
    time: str
    operation: str
    settings: Settings
    columns: tuple[str, ...]
    sizes: dict[str, int]
    """Rows in each place, once the moves are made."""
    carry: Carry
    boundaries: tuple[float, ...]
    """In a split by time, where the held-out splits and then the reserve begin."""
    salt: str
    """Goes into every fingerprint, so that no two ledgers share one."""
    batch: Batch | None = None
    skipped: int = 0
    corrected: int = 0
    purged: int = 0
    moves: tuple[Move, ...] = ()
    parts: tuple[Part, ...] = ()
    moves_file: File | None = None
    ended_file: File | None = None
    """The editions that this version ends, and how low they had come."""
    spent: tuple[int, ...] = ()
    """The versions whose last standing edition it ends."""
    replaced: Mapping[str, Values | None] = field(default_factory=dict)
    """By the path of a values file, what a purge left of it."""
    merged: tuple[str, ...] = ()
    """The digests of the versions of a fork that it takes account of."""
    labelled: int = 0
    """Known rows that get their first label."""
    unlabelled: int = 0
    """Of the rows aside, those that wait for one."""
    picked: int = 0
    least: Mapping[str, int] = field(default_factory=dict)
    """The rows that picks have promised a split, where that is more than its share."""

    @property
    def removed(self) -> int:
        return sum(move.rows for move in self.moves if move.target == REMOVED)

    @property
    def readable(self) -> dict[str, int]:
        """The sizes of the splits and the reserve, and of the rows that wait for a label."""
        places = {place: self.sizes[place] for place in self.settings.places}
        return places | {UNLABELLED: places.get(UNLABELLED, self.unlabelled)}

    @property
    def has_companions(self) -> bool:
        return self.settings.files and COMPANIONS in self.columns

    @property
    def local_columns(self) -> list[int]:
        """Those that differ from copy to copy, and which no digest covers: where the files are."""
        return [self.columns.index(PATH)] if self.settings.files else []


@dataclass(frozen=True)
class History:
    """A ledger up to some version. Before `init` it has no commits."""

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
    def rows(self) -> int:
        return sum(self.head.sizes.values()) if self.commits else 0

    def at(self, version: int) -> Self:
        """As of an earlier version."""
        every = self.commits + self.later
        digest = every[version].parent if version < self.version else self.digest
        return replace(self, commits=every[:version], digest=digest, later=every[version:])

    def with_settings(self, settings: Settings) -> Self:
        """The same version, read as if it had these."""
        return replace(self, commits=(*self.commits[:-1], replace(self.head, settings=settings)))

    @property
    def latest(self) -> Self:
        """With the later versions too, and without a digest."""
        return replace(self, commits=self.commits + self.later, digest=None, later=())

    @property
    def latest_settings(self) -> Settings:
        """Today's, whichever version is read."""
        return (self.commits + self.later)[-1].settings

    @property
    def label_indexes(self) -> list[int]:
        """Where the label's columns are among the ledger's."""
        return [self.head.columns.index(name) for name in self.head.settings.labels]

    @property
    def hidden(self) -> tuple[str, ...]:
        """Today's settings say what is sealed, whichever version is read."""
        return self.latest_settings.hidden if self.commits else ()

    @cached_property
    def batches(self) -> dict[int, Batch]:
        """By the version at which each arrived."""
        return {commit.version: commit.batch for commit in self.commits if commit.batch}

    @property
    def has_waited(self) -> bool:
        """Whether any row has ever waited for its label."""
        return any(commit.unlabelled for commit in self.commits)

    @property
    def kinds(self) -> dict[int, BatchKind]:
        return {version: batch.kind for version, batch in self.batches.items()}

    @cached_property
    def written(self) -> dict[int, list[Part]]:
        """Each version's parts, as all purges have left them."""
        found = {commit.version: list(commit.parts) for commit in self.commits if commit.parts}
        for purge in (commit for commit in self.commits + self.later if commit.replaced):
            for parts in found.values():
                left = [purge.replaced.get(part.values.file.path, part.values) for part in parts]
                parts[:] = [replace(p, values=v) for p, v in zip(parts, left, strict=True) if v]
        return found

    @property
    def all_parts(self) -> list[Part]:
        """Also those that only earlier versions need."""
        return [part for parts in self.written.values() for part in parts]

    @cached_property
    def parts(self) -> list[Part]:
        """Those that may hold a row of this version."""
        return self.parts_after(0)

    def parts_after(self, version: int) -> list[Part]:
        spent = {at for commit in self.commits for at in commit.spent}
        standing = (parts for at, parts in self.written.items() if at > version and at not in spent)
        return [part for parts in standing for part in parts]

    @property
    def omitted(self) -> list[str]:
        """The columns that a ledger of keys has only checksums of."""
        indexes = {column.index for part in self.parts for column in part.omitted}
        return [self.head.columns[at] for at in sorted(indexes)]

    @property
    def features(self) -> list[DatasetFeatures]:
        return [part.features for commit in self.commits for part in commit.parts]

    @property
    def moves_files(self) -> list[File]:
        return [commit.moves_file for commit in self.commits if commit.moves_file]

    @property
    def ended_files(self) -> list[File]:
        return [commit.ended_file for commit in self.commits if commit.ended_file]
