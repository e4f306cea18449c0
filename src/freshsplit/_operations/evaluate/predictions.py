"""Lay predictions beside a split's labels, or say why they do not fit. Neither costs a look."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from freshsplit._backends.protocol import Backend
from freshsplit._batch.predictions import placed
from freshsplit._inputs import logs, models
from freshsplit._inputs.frames import from_arrow
from freshsplit._inputs.kinds import kinds_by_column
from freshsplit._inputs.logs.sample import Log
from freshsplit._keys.index import Index
from freshsplit._model.commit import ROW_ID
from freshsplit._model.extras import require
from freshsplit._model.looks import Look
from freshsplit._model.plan import UNLABELLED
from freshsplit._model.scoring import (
    BY_GRADER,
    PREDICTION,
    SCORE,
    Needs,
    check_metric,
    is_of_pictures,
    tries_in,
)
from freshsplit._model.settings import DETECTION, MULTILABEL, OPEN_ENDED, SEGMENTATION
from freshsplit._model.words import fold
from freshsplit._operations.evaluate import from_log, systems, tables
from freshsplit._operations.evaluate.calls import Calls
from freshsplit._operations.evaluate.ids import for_ids
from freshsplit._operations.evaluate.labels import beside_labels
from freshsplit._operations.evaluate.metric_choice import asked_metric, of_scores
from freshsplit._operations.evaluate.request import ScoreRequest
from freshsplit._operations.output import sealing
from freshsplit._scoring.classes import Classes
from freshsplit._scoring.grades import on_scale_of
from freshsplit._scoring.metric import Metric
from freshsplit._scoring.predictions import Predictions
from freshsplit._scoring.rows import LabelsAndPredictions
from freshsplit._scoring.tasks import open_ended, task_named
from freshsplit._sql import sql
from freshsplit._values import answers
from freshsplit._values.output import Output
from freshsplit.errors import InputError, UsageError

_UNSCORED = "Give a row that failed the score that it has earned, such as 0."


@dataclass(frozen=True)
class PredictionReader:
    """Reads predictions, answers or scores for one split of one version."""

    backend: Backend
    classes: Classes
    request: ScoreRequest

    @property
    def _index(self) -> Index:
        return self.backend.index

    def is_system(self, given: object) -> bool:
        settings, request = self._index.settings, self.request
        return systems.is_system(
            given, settings.task, request.metric or settings.metric, request.grader
        )

    def read(
        self, name: str, given: object, looks: Sequence[Look] = ()
    ) -> tuple[Metric, LabelsAndPredictions, Predictions]:
        """After these `looks` at the split."""
        settings, request = self._index.settings, self.request
        if models.is_model(given):
            self._index.require_columns(models.wanted_by(given, request.features))
        if read_log := logs.reader_of(given):
            self._refuse_scores()
            metric, found = self._from_log(read_log())
        else:
            metric = asked_metric(settings, request, self.classes)
            if self.is_system(given):
                metric, found = self._from_system(name, given, metric)
            elif is_of_pictures(metric.name):
                found = self._of_pictures(name, given, metric)
            else:
                metric, found = self._from_table(name, given, metric)
        known = self._known(metric)
        labels = known["label"].to_pandas()
        if found.are_scores:
            grades = found.table["number"].to_numpy(float)
            found.refuse(np.isnan(grades), "a score that is no number", _UNSCORED)
            decoded = found.graded(grades, labels, metric)
            metric = on_scale_of(metric, grades)
        elif metric.grade:
            decoded = open_ended.decode(labels, found, self.classes, metric)
        else:
            task = settings.task
            if settings.is_annotated:
                task = SEGMENTATION if metric.overlap else DETECTION
            decoded = task_named(task).decode(labels, found, self.classes, metric)
        classes = () if metric.has_grades else self.classes.names
        rows = beside_labels(self._index, request.split, known, classes, decoded, looks)
        return metric, rows, found

    def outputs(
        self, given: object, found: Predictions, metric: Metric, ids: Sequence[str]
    ) -> pd.DataFrame | None:
        """For these rows, as far as it has any. A model is asked; calls to a system are dear."""
        if not models.is_model(given) or self.is_system(given) or is_of_pictures(metric.name):
            return None if self._index.settings.is_annotated else found.given
        if not ids:
            return None
        index, request, settings = self._index, self.request, self._index.settings
        among = sql.view(index.db, pa.table({"id": pa.array(ids, pa.string())}))
        seal = self._unlabelled().seal
        seal = replace(seal, places=[*settings.places, UNLABELLED])
        rows = Output(index, seal.places, sealing.with_files_at_hand(index, seal), among=among)
        needs: Needs = "probabilities" if hasattr(given, "predict_proba") else metric.needs
        several = settings.task == MULTILABEL
        asked = models.Asked(settings.id or (ROW_ID,), request.features, needs, several)
        table = models.as_table(given, lambda: from_arrow(rows.read(), "pandas"), asked)
        return tables.load(self.backend, table, request.reading, metric, False).table

    def _from_log(self, log: Log) -> tuple[Metric, Predictions]:
        if self.request.grader:
            raise UsageError(f"{log.name} has been graded already.", "Leave out grader.")
        scorer, name = from_log.scorer_of(log, self.request.metric)
        metric = of_scores(name, self._index.settings, self.request)
        ids, scores = from_log.scores_in(log, scorer, self._index, self.request.split)
        return metric, self._matched(self._of(ids, scores, log.name, are_scores=True), metric)

    def _of_pictures(self, name: str, given: object, metric: Metric) -> Predictions:
        require("pictures", "Scoring pictures")
        from freshsplit._inputs.annotated.results import entries_in
        from freshsplit._operations.evaluate.pictures import Pictures

        pictures = Pictures(self._index, self.request)
        source = Path(given).name if isinstance(given, str | PathLike) else name
        if (entries := entries_in(given, source)) is None:
            found = self._from_table(name, given, metric)[1]
        else:
            texts = pictures.gathered(entries, self._labelled_rows, source)
            found = self._matched(self._of([*texts], [*texts.values()], source), metric)
        return replace(found, pairs=pictures.pairs(found, metric))

    def _from_table(self, name: str, given: object, metric: Metric) -> tuple[Metric, Predictions]:
        settings, request = self._index.settings, self.request
        if request.split in models.refitted_on(given):
            raise UsageError(
                f"The search was refitted on {request.split} too, so a score there would flatter "
                "it.",
                "Read its best_score_, or score it on a split that its cv did not use.",
            )
        several = settings.task == MULTILABEL
        asked = models.Asked(settings.id or (ROW_ID,), request.features, metric.needs, several)
        rows = partial(self._unlabelled, settings.task == OPEN_ENDED)
        table = models.as_table(given, lambda: from_arrow(rows().read(), "pandas"), asked)
        is_free = request.metric is None or bool(tries_in(request.metric))
        is_free &= not settings.is_annotated  # a detection has a score too
        found = tables.load(
            self.backend, table, request.reading, metric, is_free and not request.grader
        )
        found = replace(found, source="the model") if models.is_model(given) else found
        if found.are_scores:
            self._refuse_scores()
            if not metric.graded:
                self._refuse_doubtful(found)
            metric = of_scores(SCORE, settings, request)
        elif metric.grade:
            check_metric("exact_match", settings.task)
        found = self._matched(found, metric)
        if metric.graded != BY_GRADER:
            return metric, found
        calls = Calls(self._index.snapshot, name, request.split, request.jobs)
        # A file gives text, and a grader will compare it with the label.
        as_text = settings.task in (None, OPEN_ENDED) or self._has_text_label
        outputs = [text if as_text else _typed(text) for text in found.answers]
        samples = systems.of_answers(calls, found.table["id"].tolist(), outputs)
        return metric, self._graded(calls, samples, metric, name)

    def _from_system(self, name: str, system: Any, metric: Metric) -> tuple[Metric, Predictions]:
        request = self.request
        if metric.graded != BY_GRADER and (metric.graded or not self._index.settings.label):
            raise UsageError(
                "Nothing says how to grade what the system answers.",
                "Give grader, a function of the row and the output; or, with a label, a metric.",
            )
        wanted = set(self._known(metric)["id"].to_pylist())
        rows = {
            id: row
            for id, row in self._unlabelled(even_if_open=True).by_id().items()
            if id in wanted
        }
        calls = Calls(self._index.snapshot, name, request.split, request.jobs)
        samples = systems.of_system(calls, system, rows, request.features, metric.tries)
        if metric.graded:
            return metric, self._graded(calls, samples, metric, name)
        texts = ["?"] * len(samples) if request.dry_run else systems.answers(calls, samples)
        return metric, self._matched(self._of([s.id for s in samples], texts, name), metric)

    def _graded(
        self, calls: Calls, samples: Sequence[systems.Pending], metric: Metric, name: str
    ) -> Predictions:
        assert self.request.grader
        grades = [0.0] * len(samples)
        if not self.request.dry_run:
            rows = Output(self._index, [self.request.split]).by_id()
            is_sealed = self.request.split in self._index.snapshot.hidden
            grades = systems.grades(calls, samples, self.request.grader, rows, is_sealed)
        found = self._of([each.id for each in samples], [*map(repr, grades)], name, are_scores=True)
        return self._matched(found, metric)

    def _of(
        self, ids: Sequence[str], texts: Sequence[str | None], source: str, are_scores: bool = False
    ) -> Predictions:
        return Predictions(placed(self._index, ids, texts).to_pandas(), [], source, are_scores)

    def _matched(self, found: Predictions, metric: Metric) -> Predictions:
        ids, is_graded = self._known(metric)["id"].to_pandas(), bool(metric.grade or metric.graded)
        return for_ids(found, ids, self.request.split, self._index.snapshot, is_graded)

    def _known(self, metric: Metric) -> pa.Table:
        """Only the ledger's own metrics need a label."""
        return self._all_rows if metric.graded else self._labelled_rows

    @cached_property
    def _all_rows(self) -> pa.Table:
        return answers.of_split(self._index, self.request.split, takes_all=True)

    @cached_property
    def _labelled_rows(self) -> pa.Table:
        return answers.of_split(self._index, self.request.split)

    @property
    def _has_text_label(self) -> bool:
        stored = (column for part in self._index.snapshot.parts for column in part.columns)
        return kinds_by_column(stored).get(self._index.snapshot.label_indexes[0]) == "text"

    def _unlabelled(self, even_if_open: bool = False) -> Output:
        """A column that seems to spell out the label is given to a model only by name."""
        features, split = self.request.features, self.request.split
        named = (
            [features] if isinstance(features, str) else [*(() if features is None else features)]
        )
        seal = sealing.seal_of(self._index, [split], named, even_if_open)
        return Output(self._index, [split], sealing.with_files_at_hand(self._index, seal))

    def _refuse_scores(self) -> None:
        if self.request.is_served:
            raise InputError(
                "A server takes no scores that were made elsewhere, since anyone can write those.",
                f"Send the answers, in a column {PREDICTION}.",
            )

    def _refuse_doubtful(self, found: Predictions) -> None:
        """Many a model calls its output a score."""
        settings, numbers = self._index.settings, found.table["number"].dropna()
        are_odds = len(self.classes.names) == 2 and not numbers.isin((0, 1)).all()
        if settings.task != OPEN_ENDED and (are_odds or fold(str(settings.label)) == SCORE):
            raise InputError(
                f"In {found.source}, {SCORE} may be the model's output, or a grade for each row.",
                f"Call an output {PREDICTION}. For grades, give --metric {SCORE}.",
            )


def _typed(text: str) -> Any:
    with suppress(ValueError):
        return json.loads(text)
    return text
