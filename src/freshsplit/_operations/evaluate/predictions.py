"""Lay predictions beside a split's labels, or say why they do not fit. Neither costs a look."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from freshsplit._engines.protocol import Engine
from freshsplit._inputs import hugging_face, models
from freshsplit._inputs.frames import from_arrow
from freshsplit._inputs.models import PREDICTION, PROBABILITY, Features
from freshsplit._inputs.sources import Hints, one_source
from freshsplit._model.commit import ROW_ID, History
from freshsplit._model.plan import Flags, Floats
from freshsplit._model.reading import Reading
from freshsplit._model.scoring import NEEDS_PROBABILITIES
from freshsplit._model.settings import MULTILABEL, REGRESSION
from freshsplit._model.warnings import warn
from freshsplit._model.words import counted, fold, listed, quoted, quoted_list
from freshsplit._operations.evaluate.classes import Classes
from freshsplit._scoring.metrics import Metric, usual_positive
from freshsplit._scoring.rows import LabelsAndPredictions
from freshsplit.errors import InputError

_SUM_SLACK = 0.02


class LackingRowsError(InputError):
    """The predictions leave out rows of the split."""


@dataclass(frozen=True)
class PredictionReader:
    """Reads predictions for one split of one version."""

    engine: Engine
    history: History
    split: str
    classes: Classes
    metric: Metric
    reading: Reading

    def read(self, given: object, features: Features) -> LabelsAndPredictions:
        answers, task = self.engine.answers(self.split), self.history.head.settings.task
        ids = answers["id"].to_numpy()
        rows, columns, source = self._load(given, features)
        rows = self._for_ids(rows, ids, source)
        faults = _Faults(rows, source)
        probabilities = None
        needs = self.metric.name in NEEDS_PROBABILITIES and self.metric.range != "any"
        if task != REGRESSION and (needs or PREDICTION not in rows):
            probabilities = self._probabilities(rows, columns, faults)

        truth: NDArray[Any]
        if task == REGRESSION:
            faults.refuse(rows["number"].isna().to_numpy(), "no number as its prediction")
            truth, predicted = answers["label"].to_numpy(), rows["number"].to_numpy()
        else:
            truth = self.classes.encode(answers["label"].to_pandas())
            if probabilities is not None and not (columns and PREDICTION in rows):
                predicted = probabilities > 0.5 if truth.ndim > 1 else probabilities.argmax(axis=1)
            else:
                predicted = self._classes(rows, faults)
        batch, unit, stratum = (answers[name].to_numpy() for name in ("batch", "unit", "stratum"))
        return LabelsAndPredictions(
            self.classes.names, ids, batch, unit, truth, predicted, probabilities, stratum
        )

    def _load(self, given: object, features: Features) -> tuple[pd.DataFrame, list[str], str]:
        """The rows, the classes of their probability columns, and what to call them."""
        settings, called = self.history.head.settings, "the model" * models.is_model(given)
        ids, needs = settings.id or (ROW_ID,), self.metric.name in NEEDS_PROBABILITIES
        if self.split in models.refitted_on(given):
            warn(f"The search was refitted on {self.split} too, so this score flatters it.")
        given = models.as_table(given, self._unlabelled, ids, features, needs)
        codes = (*ids, PREDICTION) if settings.task == MULTILABEL else ids
        source = one_source(given, self.reading, Hints((*ids, PREDICTION), codes))
        told = {str(settings.label): source.features.get(PREDICTION, {})}
        hugging_face.merged([*self.history.features, told])
        names, called = self.engine.load(source), called or source.name
        index = {fold(name): number for number, name in enumerate(names)}
        prefixed = [n for name, n in index.items() if name.startswith(PROBABILITY)]
        numbers = [] if settings.task == REGRESSION else prefixed
        lacking = [quoted(name) for name in ids if fold(name) not in index]
        if PREDICTION not in index and not numbers:
            lacking.append(quoted(PREDICTION))
        if lacking:
            others = f", or {PROBABILITY}<class> for each class" * (settings.task != REGRESSION)
            raise InputError(
                f"The predictions of {called} have no column {' or '.join(lacking)}; they have "
                f"{quoted_list(names)}.",
                f"Give {listed(ids)} and {PREDICTION}{others}. "
                "If the file has no header, name its columns with --columns.",
            )
        key = [index[fold(name)] for name in ids]
        rows = self.engine.predictions(key, index.get(PREDICTION), numbers).to_pandas()
        return rows, [names[number].strip()[len(PROBABILITY) :] for number in numbers], called

    def _unlabelled(self) -> Any:
        return from_arrow(self.engine.rows([self.split], [self.split]), "pandas")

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
            and (others := places & {*self.history.head.settings.held_out})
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
        if len(unknown) and not self.history.later:
            warn(f"{strange} They were left out.")
        return rows.take(found)

    def _classes(self, rows: pd.DataFrame, faults: "_Faults") -> NDArray[Any]:
        predictions = rows[PREDICTION]
        faults.refuse(predictions.isna().to_numpy(), "no prediction")
        return self.classes.encode(predictions, faults.source)

    def _probabilities(self, rows: pd.DataFrame, columns: list[str], faults: "_Faults") -> Floats:
        """By class. One that has no column has none, unless it is the second of two."""
        names, several = self.classes.names, self.history.head.settings.task == MULTILABEL
        is_pair, cells = len(names) == 2 and not several, [f"p{n}" for n in range(len(columns))]
        positive = self.metric.positive or usual_positive(names)
        if not columns and is_pair and positive and rows["number"].notna().any():
            columns, cells = [positive], ["number"]
        if not columns:
            raise InputError(
                f"{self.metric.name} needs probabilities, and {faults.source} gives none.",
                f"Give a column {PROBABILITY}<class> for each class; one will do for two classes.",
            )
        indexes = [self.classes.index(name, f"a column of {faults.source}") for name in columns]
        if len(set(indexes)) < len(indexes):
            raise InputError(f"Two columns of {faults.source} are for one class.", "Keep one.")
        given = rows[cells].to_numpy(float)
        faults.refuse(np.isnan(given.sum(axis=1)), "a probability that is no number")
        only_ranks = self.metric.name == "roc_auc" and is_pair and len(indexes) == 1
        if not only_ranks:
            faults.refuse(np.abs(given - 0.5).max(axis=1) > 0.5, "a probability outside 0 to 1")
        found = np.zeros((len(rows), len(names)))
        found[:, indexes] = given
        if is_pair and len(indexes) == 1:
            found[:, 1 - indexes[0]] = 1 - given[:, 0]
        elif not several:
            sums = found.sum(axis=1)
            slack = max(_SUM_SLACK, 0.005 * len(indexes) ** 0.5)
            faults.refuse(np.abs(sums - 1) > slack, "probabilities that do not add up to 1")
            found /= sums[:, None]
        return found


@dataclass(frozen=True)
class _Faults:
    rows: pd.DataFrame
    source: str

    def refuse(self, faulty: Flags, fault: str) -> None:
        if faulty.any():
            first = self.rows[faulty].iloc[0]
            text = first.get("text") if "prediction" in fault else None
            raise InputError(
                f"In {counted(int(faulty.sum()))}, {self.source} has {fault} (id {first['id']}"
                + (f": {quoted(text)})." if isinstance(text, str) and text else ")."),
                "Correct the predictions; no look was counted.",
            )
