"""Check that the labelled rows of a split are a sample of their batches, and correct it if not."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from freshsplit._keys import cohorts as stored
from freshsplit._keys.index import Index
from freshsplit._model.plan import Floats
from freshsplit._model.refusals import RefusedError
from freshsplit._model.settings import CLASSIFICATION, REGRESSION
from freshsplit._model.words import counted, listed
from freshsplit._scoring.late import signals
from freshsplit._scoring.late.cohorts import LABELLED, WAITING, Cohorts
from freshsplit._scoring.metric import Metric
from freshsplit._scoring.rows import LabelsAndPredictions
from freshsplit._values import answers

_MOST_CLASSES = 100

Outputs = Callable[[Sequence[str]], pd.DataFrame | None]
"""What the model has said of some rows, by id: `_batch.predictions` has the columns."""


class UnfairError(RefusedError):
    """No score on the split could be trusted."""

    def __init__(self, finding: str, cure: str, is_shown: bool) -> None:
        super().__init__(f"{finding} So there is no score, and no look was counted.", cure)
        self.finding, self.is_shown = finding, is_shown


class Correction(NamedTuple):
    weights: "pd.Series[float] | None" = None
    """By id. A row that is not there does not count."""
    notes: tuple[str, ...] = ()

    def applied(self, rows: LabelsAndPredictions) -> LabelsAndPredictions:
        if self.weights is None:
            return rows
        weight = np.asarray(self.weights.reindex(rows.ids, fill_value=0), dtype=np.float64)
        return replace(rows, weight=weight).only(weight > 0)


class Fairness:
    """Of one split of one version. The ledger's own models are fitted once, and only at need."""

    def __init__(self, index: Index, split: str) -> None:
        self._index, self._split = index, split
        self._own: Floats | None = None

    @cached_property
    def _cohorts(self) -> Cohorts | None:
        if not stored.may_be_unfair(self._index, self._split):
            return None
        lines = stored.lines(self._index, self._split)
        return Cohorts(lines) if lines["is_scored"].any() else None

    def correction(
        self, metric: Metric | None = None, outputs: Outputs | None = None
    ) -> Correction:
        """Raises `UnfairError` where one is needed and there is none."""
        # Grades cover a split's rows with a label and without, so only waiting rows are missed.
        is_whole = metric and metric.graded and not self._index.snapshot.head.unlabelled
        if is_whole or not (cohorts := self._cohorts):
            return Correction()
        gap, notes = cohorts.held - cohorts.due, self._diverted(cohorts)
        if not cohorts.matters(gap):
            return Correction(notes=notes)
        found = np.hstack([self._own_signals(cohorts), self._signals_of(cohorts, outputs)])
        is_one_sided = self._has_one_class(cohorts)
        if not is_one_sided and signals.differ(cohorts, gap, found) is False:
            return Correction(notes=notes)
        gap = cohorts.due_of_labelled - cohorts.due
        differs = cohorts.matters(gap) and (is_one_sided or signals.differ(cohorts, gap, found))
        weights = cohorts.weights(is_strict=differs is not False)
        if weights is None or (metric and metric.is_own):
            raise self._refusal(cohorts, differs is None, can_weigh=weights is not None)
        counts = weights > 0
        by_id = pd.Series(weights[counts], cohorts.lines["id"][counts])
        left = cohorts.size - len(by_id)
        note = (
            "Corrected for late labels: the rows that were labelled first may be no sample, so "
            "each counts by the rows that it speaks for."
            + f" Left out are {counted(left)} that speak for none."
            * bool(left)
        )
        return Correction(by_id, (note, *notes))

    def _refusal(self, cohorts: Cohorts, is_unchecked: bool, can_weigh: bool) -> UnfairError:
        lines, split = cohorts.lines, self._split
        waiting = lines[
            (lines["state"] == WAITING) & (cohorts.held.sum(axis=1) > 0)[cohorts.source]
        ]
        names = [self._index.snapshot.batches[at].name for at in sorted({*waiting["batch"]})]
        others = f"the unlabelled rows of {listed(names, most=3)}" if names else "their batches"
        cure = (
            "Add the other labels. Or label rows that the ledger draws, with `freshsplit pick N`: "
            f"the score is corrected once some 30 of them are in {split}, and nine in ten of the "
            "pick have a label. Remove the others only if the model will never meet their like."
        )
        if can_weigh:
            cure = "Choose a built-in --metric, which can weigh the rows to correct that."
        if self._index.snapshot.omitted and not self._index.source and is_unchecked:
            cure = f"Or give your table as --source, whose columns may show it. {cure}"
        if is_unchecked:
            return UnfairError(
                f"Nothing shows whether the labelled rows of {split} are like {others}.",
                "Have a model predict those too, best with probabilities; `freshsplit export DIR "
                f"--with-reserve` has them. {cure}",
                is_shown=False,
            )
        return UnfairError(
            f"The labelled rows of {split} are no sample: they differ from {others}, as "
            "when labels come sooner for one outcome, or for rows that a model chose.",
            cure,
            is_shown=True,
        )

    def _has_one_class(self, cohorts: Cohorts) -> bool:
        """As where only the frauds are reported. No model can be fitted to tell."""
        lines = cohorts.lines[(cohorts.lines["state"] == LABELLED) & ~cohorts.lines["is_scored"]]
        return self._index.settings.task == CLASSIFICATION and lines["class"].nunique() == 1

    def _diverted(self, cohorts: Cohorts) -> tuple[str, ...]:
        fates = (
            "were sent to training by hand. If a model chose them, this is the score on the rows "
            "that it left, which may be easier",
            "were removed while they waited for a label. This is the score on the rows that got "
            "one, which may be unlike those",
        )
        counts, total = stored.count_diverted(self._index, self._split), cohorts.lines["rows"].sum()
        return tuple(
            f"{counted(rows)} of these batches {fate}."
            for rows, fate in zip(counts, fates, strict=True)
            if cohorts.matters(np.array([2 * rows / total]))
        )

    def _own_signals(self, cohorts: Cohorts) -> Floats:
        if self._own is None:
            is_witness = cohorts.lines["is_witness"].to_numpy()
            found = _of_witnesses(self._index, cohorts.lines[is_witness])
            self._own = np.full((len(is_witness), found.shape[1]), np.nan)
            self._own[is_witness] = found
        return self._own

    def _signals_of(self, cohorts: Cohorts, outputs: Outputs | None) -> Floats:
        """A model is surer of the rows that it has met, so those tell nothing."""
        lines, places = cohorts.lines, self._index.settings.places
        is_met = lines["place"].isin(places[: places.index(self._split)])
        ids = lines["id"].where(lines["is_witness"] & ~is_met)
        if (table := outputs(ids.dropna().tolist()) if outputs else None) is None:
            return np.empty((len(lines), 0))
        table = table.dropna(subset="id").drop_duplicates("id").set_index("id").reindex(ids)
        numbers = table.filter(regex=r"^p\d+$")
        if not numbers.shape[1] and "number" in table and table["number"].nunique() > 1:
            numbers = table[["number"]]
        if numbers.count().any():
            return signals.of_outputs(numbers.to_numpy(float))
        if "text" not in table or not self._index.settings.has_classes:
            return np.empty((len(lines), 0))
        found = pd.get_dummies(table["text"].where(table["text"].isin(_commonest(table["text"]))))
        return np.where(table[["text"]].notna(), found, np.nan)


def _of_witnesses(index: Index, lines: pd.DataFrame) -> Floats:
    """No sealed label is read."""
    settings, ids = index.settings, lines["id"].tolist()
    rows, is_labelled = (
        answers.described(index, ids).to_pandas(),
        lines["state"].to_numpy() == LABELLED,
    )
    if len(rows) and not is_labelled.all():  # such a column comes with the label
        rows = rows.loc[:, rows[~is_labelled].count() > 0]
    if rows.empty:
        return np.empty((len(ids), 0))
    cells = signals.of_cells(rows)
    if not (settings.has_classes or settings.task == REGRESSION):
        return cells
    may_fit = is_labelled & ~lines["place"].isin(index.snapshot.hidden).to_numpy()
    known = answers.labels_of(index, lines["id"][may_fit].tolist())
    labels = pd.Series(known, np.flatnonzero(may_fit), dtype=object)
    if settings.has_classes:
        each = labels.explode()
        targets = pd.get_dummies(each[each.isin(_commonest(each))]).groupby(level=0).max()
    else:
        targets = labels.to_frame()
    if len(targets.drop_duplicates()) < 2:
        return cells
    filled = targets.astype(float).reindex(range(len(ids)), fill_value=0).to_numpy()
    return np.hstack(
        [cells, signals.of_own_models(rows, filled, may_fit, lines["fold"].to_numpy())]
    )


def _commonest(values: "pd.Series[Any]") -> "pd.Index[Any]":
    return values.value_counts().index[:_MOST_CLASSES]
