"""The groups of keywords that public functions take."""

from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta
from os import PathLike
from typing import Any, TypedDict

from freshsplit._model.reading import FileArguments
from freshsplit._model.runner import RunArguments
from freshsplit._model.splits import SplitsArgument

Columns = str | Sequence[str]
Encoder = str | PathLike[str] | Callable[[list[str]], Any]
TrickleArgument = str | Mapping[str, float | str]


class ReadingArguments(TypedDict, total=False):
    """How a batch is read. A later batch may need another way than the first."""

    missing_group: str | None
    time_format: str | None
    missing_time: str | None
    path_pattern: str | None


class ChangeableArguments(ReadingArguments, total=False):
    """What can change without breaking a guarantee."""

    task: str | None
    splits: SplitsArgument | None
    workflow: str | None
    dump_share: float | str | None
    trickle: TrickleArgument | None
    retire: str | None
    reserve: int | float | str | None
    tolerance: float | str | None
    sealed: str | Sequence[str] | bool | None
    feedback: str | None
    metric: str | None
    positive: object
    pass_mark: float | str | Mapping[str, float] | None
    strict: bool | None
    refresh_on_look: bool | None


class AddArguments(ReadingArguments, FileArguments, total=False):
    pass


class Arguments(ChangeableArguments, FileArguments, total=False):
    id: Columns | None
    label: Columns | None
    label_separator: str | None
    no_stratify: bool
    stratify: Columns | None
    group: Columns | None
    time: str | None
    gap: str | float | timedelta | None
    cycle: str | None
    cuts: str | Sequence[int] | None
    content: Columns | None
    duplicates: str | None
    similarity: float | str | None
    encoder: Encoder | None
    keep: Columns | None
    seed: int | str | None
    split_column: str | None
    repair: bool


class SplitArguments(Arguments, RunArguments, total=False):
    pass


class ReplayArguments(FileArguments, total=False):
    """What bears on a comparison of the workflows."""

    id: Columns | None
    label: str | None
    task: str | None
    no_stratify: bool
    stratify: Columns | None
    group: Columns | None
    missing_group: str | None
    content: Columns | None
    duplicates: str | None
    similarity: float | str | None
    encoder: Encoder | None
    splits: SplitsArgument | None
    dump_share: float | str | None
    trickle: TrickleArgument | None
    retire: str | None
    tolerance: float | str | None
    seed: int | None


class AuditArguments(TypedDict, total=False):
    """Further columns to hold a ledger's splits to."""

    group: Columns | None
    time: str | None
    time_format: str | None
    content: Columns | None
    duplicates: str | None
    similarity: float | str | None
    encoder: Encoder | None


class ColumnArguments(AuditArguments, FileArguments, total=False):
    """What the columns of a file are, for `audit` and `advise`."""

    id: Columns | None
    label: Columns | None
    task: str | None
    label_separator: str | None
    path_pattern: str | None
