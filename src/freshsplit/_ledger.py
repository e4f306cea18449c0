"""The public face: `init`, `open` and `Ledger`."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypedDict, Unpack, overload

from freshsplit._model.results import Change, Diff, Export, Status, Tag, Why
from freshsplit._model.settings import Settings, TrickleArgument
from freshsplit._model.splits import SplitsArgument
from freshsplit._operations import add, diff, export, log, read, refresh, status, tag, why
from freshsplit._operations.init import init as init_ledger
from freshsplit._operations.set import set_settings
from freshsplit._store.history import At, read_history

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl
    import pyarrow as pa

PathLike: TypeAlias = "str | os.PathLike[str]"
_Source: TypeAlias = "PathLike | pd.DataFrame | pl.DataFrame | pl.LazyFrame | pa.Table"
Data: TypeAlias = "_Source | Sequence[_Source]"


class _InitOptions(TypedDict, total=False):
    name: str | None
    id: str | Sequence[str] | None
    label: str | None
    no_stratify: bool
    splits: SplitsArgument | None
    workflow: str | None
    dump_share: float | str | None
    trickle: TrickleArgument | None
    retire: str | None
    reserve: int | float | str | None
    tolerance: float | str | None
    seed: int | None


@overload
def init(
    data: Data,
    ledger: PathLike | None = None,
    *,
    dry_run: Literal[False] = False,
    **options: Unpack[_InitOptions],
) -> Ledger: ...
@overload
def init(
    data: Data,
    ledger: PathLike | None = None,
    *,
    dry_run: bool,
    **options: Unpack[_InitOptions],
) -> Ledger | Change: ...
def init(
    data: Data,
    ledger: PathLike | None = None,
    *,
    name: str | None = None,
    id: str | Sequence[str] | None = None,
    label: str | None = None,
    no_stratify: bool = False,
    splits: SplitsArgument | None = None,
    workflow: str | None = None,
    dump_share: float | str | None = None,
    trickle: TrickleArgument | None = None,
    retire: str | None = None,
    reserve: int | float | str | None = None,
    tolerance: float | str | None = None,
    seed: int | None = None,
    dry_run: bool = False,
) -> Ledger | Change:
    """Split the first batch, and start a ledger that records it.

    `data` is a file, a pandas, Polars or Arrow frame, or a list of those. Each setting takes what
    the flag of its name takes; None is its default. With `dry_run` nothing is written, and the
    result is the `Change` that would be made.
    """
    settings = Settings().updated(
        id=id,
        label=label,
        no_stratify=no_stratify,
        splits=splits,
        workflow=workflow,
        dump_share=dump_share,
        trickle=trickle,
        retire=retire,
        reserve=reserve,
        tolerance=tolerance,
        seed=seed,
    )
    change = init_ledger(_folder(ledger), settings, data, name, dry_run)
    return change if dry_run else Ledger(ledger)


def open(ledger: PathLike | None = None) -> Ledger:
    """Open a ledger: the folder given, or else `$FRESHSPLIT_LEDGER`, or else `./splits`."""
    return Ledger(ledger)


class Ledger:
    """A folder that records where every row is, and has been.

    Every call reads the folder afresh, so it sees what other processes have done. `at` is a
    version's number or tag, and the latest by default. `dry_run` writes nothing.
    """

    def __init__(self, ledger: PathLike | None = None) -> None:
        self._path = _folder(ledger)
        read_history(self._path)

    def __repr__(self) -> str:
        return f"Ledger({str(self._path)!r})"

    @property
    def path(self) -> Path:
        return self._path

    @property
    def version(self) -> int:
        """The number of the latest version."""
        return read_history(self._path).version

    def add(
        self,
        data: Data,
        *,
        name: str | None = None,
        targeted: bool = False,
        to: str | None = None,
        append: bool = False,
        dry_run: bool = False,
    ) -> Change:
        """Add a batch. Known rows are skipped, and with nothing new there is no new version.

        `targeted` marks rows collected where the model fails, which are split by themselves.
        `to="train"` is for rows that must never be held out. Where ids are generated, `append`
        keeps rows that equal known ones.
        """
        return add.add(read_history(self._path), data, name, targeted, to, append, dry_run)

    def refresh(self, *, rows: int | None = None, dry_run: bool = False) -> Change:
        """Replace rows of the highest split from the reserve; as many go on down to train."""
        return refresh.refresh(read_history(self._path), rows, dry_run)

    def set(
        self,
        *,
        splits: SplitsArgument | None = None,
        workflow: str | None = None,
        dump_share: float | str | None = None,
        trickle: TrickleArgument | None = None,
        retire: str | None = None,
        reserve: int | float | str | None = None,
        tolerance: float | str | None = None,
        dry_run: bool = False,
    ) -> Change:
        """Change settings for the batches and refreshes to come. No row moves now."""
        given = {
            "splits": splits,
            "workflow": workflow,
            "dump_share": dump_share,
            "trickle": trickle,
            "retire": retire,
            "reserve": reserve,
            "tolerance": tolerance,
        }
        return set_settings(read_history(self._path), given, dry_run)

    def tag(self, name: str, *, at: At = None, dry_run: bool = False) -> Tag:
        """Give a version a name, for good."""
        return tag.tag(read_history(self._path, at), str(name), dry_run)

    def status(self, *, at: At = None) -> Status:
        """The splits' sizes, classes and batches, and the settings."""
        return status.status(read_history(self._path, at))

    def log(self, *, at: At = None) -> list[Change]:
        """Every change, the oldest first."""
        return log.log(read_history(self._path, at))

    def diff(self, start: int | str, end: At = None) -> Diff:
        """What came in and what moved between two versions."""
        return diff.diff(read_history(self._path, start), read_history(self._path, end))

    def why(self, id: object, *, at: At = None) -> Why:
        """Where a row is, and how it got there. A composite id is a tuple."""
        return why.why(read_history(self._path, at), id)

    @overload
    def assignments(self, *, at: At = None, frame: Literal["pandas"] = ...) -> pd.DataFrame: ...
    @overload
    def assignments(self, *, at: At = None, frame: str) -> Any: ...
    def assignments(self, *, at: At = None, frame: str = "pandas") -> Any:
        """The `id` (as text), `split` and `batch` of every row."""
        return read.assignments(read_history(self._path, at), frame)

    @overload
    def read(
        self, split: str | Sequence[str], *, at: At = None, frame: Literal["pandas"] = ...
    ) -> pd.DataFrame: ...
    @overload
    def read(self, split: str | Sequence[str], *, at: At = None, frame: str) -> Any: ...
    def read(self, split: str | Sequence[str], *, at: At = None, frame: str = "pandas") -> Any:
        """The rows of a split, or of several, as a `pandas`, `polars` or `arrow` frame."""
        return read.read(read_history(self._path, at), split, frame)

    def export(self, folder: PathLike, *, format: str | None = None, at: At = None) -> Export:
        """Write a file for each split, in place of any earlier export to that folder.

        `format` is `csv`, `tsv`, `parquet` or `jsonl`; by default that of the first batch.
        """
        return export.export(read_history(self._path, at), Path(folder).expanduser(), format)


def _folder(ledger: PathLike | None) -> Path:
    return Path(ledger or os.environ.get("FRESHSPLIT_LEDGER") or "splits").expanduser().absolute()
