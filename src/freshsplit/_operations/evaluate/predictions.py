"""Lay predictions beside a split's labels, or say why they do not fit. Neither costs a look."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from freshsplit._backends.protocol import Backend
from freshsplit._batch.predictions import predictions
from freshsplit._inputs import hugging_face, models
from freshsplit._inputs.frames import from_arrow
from freshsplit._inputs.models import Features
from freshsplit._inputs.sources import Hints, one_source
from freshsplit._model.commit import ROW_ID
from freshsplit._model.looks import Look
from freshsplit._model.plan import Floats, Ints
from freshsplit._model.reading import Reading
from freshsplit._model.scoring import PREDICTION, PROBABILITY
from freshsplit._model.settings import MULTILABEL
from freshsplit._model.warnings import warn
from freshsplit._model.words import counted, fold, listed, quoted, quoted_list
from freshsplit._operations.output import sealing
from freshsplit._scoring.classes import Classes
from freshsplit._scoring.metric import Metric
from freshsplit._scoring.predictions import Predictions
from freshsplit._scoring.rows import LabelsAndPredictions
from freshsplit._scoring.tasks import task_named
from freshsplit._store.snapshot import Snapshot
from freshsplit._values import answers
from freshsplit._values.output import Output
from freshsplit.errors import InputError, UsageError


class LackingRowsError(InputError):
    """The predictions leave out rows of the split."""


@dataclass(frozen=True)
class PredictionReader:
    """Reads predictions for one split of one version."""

    backend: Backend
    split: str
    classes: Classes
    metric: Metric
    reading: Reading

    @property
    def snapshot(self) -> Snapshot:
        return self.backend.index.snapshot

    @cached_property
    def _answers(self) -> pa.Table:
        return answers.of_split(self.backend.index, self.split)

    def read(
        self, given: object, features: Features, looks: Sequence[Look] = ()
    ) -> LabelsAndPredictions:
        """`looks` are the earlier ones at the split."""
        known, settings = self._answers, self.snapshot.head.settings
        ids, batch, unit, stratum, time, since = (
            known[name].to_numpy() for name in ("id", "batch", "unit", "stratum", "time", "since")
        )
        found = self._load(given, features)
        found = replace(found, table=self._for_ids(found.table, ids, found.source))
        labels = known["label"].to_pandas()
        decoded = task_named(settings.task).decode(labels, found, self.classes, self.metric)
        return LabelsAndPredictions(
            *(self.classes.names, ids, batch, unit),
            **decoded._asdict(),
            stratum=stratum,
            time=time if settings.time else None,
            looks=_figures_since(since, looks) if self.split in self.snapshot.hidden else None,
        )

    def _load(self, given: object, features: Features) -> Predictions:
        settings, is_model = self.snapshot.head.settings, models.is_model(given)
        ids, several = settings.id or (ROW_ID,), settings.task == MULTILABEL
        if self.split in models.refitted_on(given):
            raise UsageError(
                f"The search was refitted on {self.split} too, so a score there would flatter it.",
                "Read its best_score_, or score it on a split that its cv did not use.",
            )
        asked = models.Asked(ids, features, self.metric.needs, several)
        given = models.as_table(given, partial(self._unlabelled, features), asked)
        hints = Hints((*ids, PREDICTION), (*ids, PREDICTION) if several else ids)
        source = one_source(given, self.reading, hints)
        told = {str(settings.label): source.features.get(PREDICTION, {})}
        hugging_face.merged([*self.snapshot.features, told])
        loaded, called = self.backend.load(source), "the model" if is_model else source.name
        names = [field.name for field in loaded.fields]
        index = {fold(name): number for number, name in enumerate(names)}
        has_classes = task_named(settings.task).HAS_CLASSES
        columns = {
            number: names[number].strip()[len(PROBABILITY) :]
            for name, number in index.items()
            if name.startswith(PROBABILITY) and has_classes
        }
        if not columns and PREDICTION not in index:  # each label may have a column, as in the data
            own = settings.label_columns
            columns = {index[fold(name)]: name for name in own if {*map(fold, own)} <= {*index}}
        lacking = [quoted(name) for name in ids if fold(name) not in index]
        if PREDICTION not in index and not columns:
            lacking.append(quoted(PREDICTION))
        if lacking:
            others = f", or {PROBABILITY}<class> for each class" if has_classes else ""
            raise InputError(
                f"The predictions of {called} have no column {' or '.join(lacking)}; they have "
                f"{quoted_list(names)}.",
                f"Give {listed(ids)} and {listed(settings.label_columns or [PREDICTION])}{others}. "
                "If the file has no header, name its columns with --columns.",
            )
        key = [index[fold(name)] for name in ids]
        table = predictions(self.backend, loaded, key, index.get(PREDICTION), list(columns))
        return Predictions(table.to_pandas(), list(columns.values()), called)

    def _unlabelled(self, features: Features) -> Any:
        """A column that seems to spell out the label is given to a model only by name."""
        named = (
            [features] if isinstance(features, str) else [*(() if features is None else features)]
        )
        seal = sealing.seal_of(index := self.backend.index, [self.split], named)
        seal = sealing.with_files_at_hand(index, seal)
        return from_arrow(Output(index, [self.split], seal).read(), "pandas")

    def _for_ids(self, rows: pd.DataFrame, ids: NDArray[Any], source: str) -> pd.DataFrame:
        """Rows for other splits are welcome, so that one file serves them all."""
        given = rows["id"]
        if empty := int(given.isna().sum()):
            raise InputError(
                f"In the predictions of {source}, the id is empty in {counted(empty)}.",
                "Give every row its id, and remove any row of totals or notes.",
            )
        if len(twice := given[given.duplicated()].unique()):
            raise InputError(
                f"The predictions of {source} repeat {counted(len(twice), 'id')}: "
                f"{listed(list(twice), most=3)}.",
                "Give one prediction for each id.",
            )
        unknown, found = given[rows["place"].isna()], pd.Index(given).get_indexer(pd.Index(ids))
        strange = f"The ledger has no row for {counted(len(unknown), 'id')} in the predictions"
        strange += f", such as {quoted(unknown.iloc[0])}." if len(unknown) else ""
        places = set(rows["place"].dropna())
        if (
            len(ids)
            and (found < 0).all()
            and (others := places & {*self.snapshot.head.settings.held_out})
        ):
            raise LackingRowsError(
                f"The predictions of {source} lack all {counted(len(ids))} of {self.split}.",
                f"They have rows of {min(others)}. To score there, give --split {min(others)}.",
            )
        if len(missing := ids[found < 0]):
            raise LackingRowsError(
                f"The predictions of {source} lack {len(missing):,} of the {counted(len(ids))} of "
                f"{self.split}: {listed(list(missing), most=3)}."
                + f" {strange}"
                * (len(unknown) > 0),
                "Check --split. If rows have moved since the export, export again; "
                "--with-reserve makes predictions outlast refreshes.",
            )
        if len(unknown) and not self.snapshot.later:
            warn(f"{strange} They were left out.")
        return rows.take(found)


def _figures_since(since: Ints, looks: Sequence[Look]) -> Floats:
    """How many figures have been told of each row, from the version at which it came."""
    figures = np.array([look.times + len(look.slices) for look in looks] + [0], dtype=float)
    later = np.cumsum(figures[::-1])[::-1]
    return later[np.searchsorted([look.version for look in looks], since)]
