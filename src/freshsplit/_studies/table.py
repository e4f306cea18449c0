"""A user's table, read and checked as `init` would, and cut into its batches."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from freshsplit._backends import open_backend
from freshsplit._batch.loaded import load
from freshsplit._inputs import frames
from freshsplit._inputs.columns import hints_for, lay_over
from freshsplit._inputs.sources import Source, resolve_sources
from freshsplit._model.arguments import updated
from freshsplit._model.keywords import ReplayArguments
from freshsplit._model.plan import Ints
from freshsplit._model.reading import parse_reading
from freshsplit._model.settings import MULTILABEL, OPEN_ENDED, REGRESSION, Settings
from freshsplit._model.splits import ASIDE
from freshsplit._model.warnings import warn
from freshsplit._model.words import counted, fold, quoted, suggestion
from freshsplit._operations.audit.profile import Profile
from freshsplit._operations.ingest.intake import place_first
from freshsplit._operations.ingest.request import BatchRequest
from freshsplit._store.snapshot import Snapshot
from freshsplit.errors import FreshsplitWarning, InputError, UsageError

_FEWEST_ROWS, _FEWEST_PER_BATCH = 50, 5


@dataclass(frozen=True)
class ReplayData:
    rows: pd.DataFrame
    labels: NDArray[Any]
    batch: Ints
    """Numbered in order of their first rows."""
    content: list[str]
    settings: Settings
    numbers: dict[str, dict[str, float]]
    """What the cells of a text column stand for, where they are dates or have decimal commas."""

    def understood(self, names: Sequence[str]) -> pd.DataFrame:
        """These columns, in an order and a form that do not depend on how the file was saved."""
        rows = self.rows[sorted(names, key=fold)]
        spelled = [name for name in names if name in self.numbers]
        return rows.assign(
            **{name: rows[name].map(_bare).map(self.numbers[name]) for name in spelled}
        )


def read_table(data: object, batch_by: str | None, given: Mapping[str, Any]) -> ReplayData:
    settings = updated(Settings(), given, ReplayArguments)
    if settings.label is None:
        raise UsageError("A replay fits models, so it needs a label.", "Name it with --label.")
    sources = resolve_sources(frames.in_memory(data), parse_reading(given), hints_for(settings))
    if batch_by is None and len(sources) < 2:
        raise UsageError(
            "One file is one batch, so there is nothing to replay.",
            "Name the column that tells batches apart with --batch-by, or give a file for each.",
        )
    with open_backend(Snapshot()) as backend:
        placed = place_first(backend, sources, BatchRequest(settings))
        settings, arrival = placed.commit.settings, placed.keyed.batch.arrival
        kept = np.logical_or.reduce([*map(placed.placement.is_in, (*settings.places, ASIDE))])
        rows = placed.keyed.rows(kept).frame("pandas")
    if settings.task == MULTILABEL:
        raise UsageError(
            "A replay cannot fit models for several labels a row.", "Give one of them as --label."
        )
    if settings.task == OPEN_ENDED:
        raise UsageError(
            "A replay cannot fit models to free text.", "For classes, give --task classification."
        )
    label = str(settings.label)
    column = None if batch_by is None else column_named(batch_by, rows, "--batch-by")
    if column == label:
        raise UsageError(f"{quoted(label)} cannot be both the label and the batch.")
    batch = _batches(rows[column]) if column else np.repeat(range(len(sources)), arrival.new)
    labels = _labels(rows[label], settings.task == REGRESSION)
    kept = labels.notna().to_numpy()
    if not kept.all():
        warn(f"Left out {counted(int((~kept).sum()))} without a label.")
    apart = {*settings.id, label, column, *settings.group}
    apart |= {*settings.counters}
    named = settings.content if given.get("content") else ()
    content = list(named) or [name for name in rows if name not in apart]
    rows = rows.assign(**{label: labels})[kept].reset_index(drop=True)
    labels = rows[label].infer_objects()
    batch, numbers = pd.factorize(batch[kept])[0], _numbers(sources, rows[content])
    table = ReplayData(rows, np.array(labels.tolist()), batch, content, settings, numbers)
    _refuse_misfits(table, quoted(column) if column else "the files")
    return table


def column_named(name: str, rows: pd.DataFrame, role: str) -> str:
    names = {fold(each): each for each in rows.columns}
    if fold(str(name)) not in names:
        raise InputError(
            f"The data has no column {quoted(str(name))} ({role}).",
            suggestion(str(name), rows.columns, "columns"),
        )
    return names[fold(str(name))]


def _numbers(sources: Sequence[Source], rows: pd.DataFrame) -> dict[str, dict[str, float]]:
    found = {}
    with open_backend(Snapshot()) as backend, warnings.catch_warnings():
        warnings.simplefilter("ignore", FreshsplitWarning)  # the first reading gave them
        loaded = load(backend, sources)
        layout = lay_over(loaded.headers, Settings())
        profile = Profile(loaded.cells(layout), layout, Settings(), sources, asks_near=False)
        for name in rows.select_dtypes(["string", "object"]).columns:
            if (numbers := profile.columns[name].numbers) is not None:
                cells = (_bare(cell) for cell in profile.written(name).to_pylist())
                found[name] = dict(zip(cells, numbers, strict=True))
    for name in (name for name in rows.columns if name in profile.unread):
        warn(f"{str(profile.unread[name]).splitlines()[0]} It is taken as text.")
    return found


def _bare(cell: object) -> str:
    return str(cell).strip()


def _batches(column: "pd.Series[Any]") -> Ints:
    names = column.astype(object).map(str, na_action="ignore").fillna("")
    names = names.str.normalize("NFKC").map(fold)
    if empty := int((names == "").sum()):
        raise InputError(
            f"The batch column {quoted(str(column.name))} is empty in {counted(empty)}.",
            "Fill it in, or drop those rows.",
        )
    return pd.factorize(names)[0]


def _labels(column: "pd.Series[Any]", is_regression: bool) -> "pd.Series[Any]":
    if is_regression:
        numbers = pd.to_numeric(column, errors="coerce").astype(float)
        return numbers.where(np.isfinite(numbers))
    if pd.api.types.is_bool_dtype(column) or pd.api.types.is_integer_dtype(column):
        return column
    text = column.astype(object).map(lambda value: str(value).strip(), na_action="ignore")
    return text.where(text != "")


def _refuse_misfits(table: ReplayData, source: str) -> None:
    rows, batches = len(table.rows), len(set(table.batch))
    if not table.content:
        raise InputError(
            "The data has no column to learn from, beside its id, label, batch and group.",
            "Name one with --content.",
        )
    if rows < _FEWEST_ROWS:
        raise InputError(f"A replay takes {_FEWEST_ROWS} labelled rows or more, not {rows}.")
    if batches < 2 or rows < _FEWEST_PER_BATCH * batches:
        raise InputError(
            f"By {source}, {counted(rows)} make {counted(batches, 'batch', 'batches')}.",
            f"A replay takes 2 or more, of {_FEWEST_PER_BATCH} rows on average. "
            "Give a column such as the site or the month to --batch-by.",
        )
