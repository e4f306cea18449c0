"""One model's predictions on one version of a split, beside the labels and ready to be scored."""

import hashlib
import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from freshsplit._batch.source import open_joined
from freshsplit._keys import counts
from freshsplit._keys.moves import last_written
from freshsplit._model.looks import Look
from freshsplit._model.plan import Counts, of_kind
from freshsplit._model.refusals import RefusedError
from freshsplit._model.scoring import LADDER, PASS_FAIL
from freshsplit._operations.evaluate.by_column import Parts, parts_by
from freshsplit._operations.evaluate.fairness import Correction, Fairness
from freshsplit._operations.evaluate.freshness import Entries, freshness, refuse_stale
from freshsplit._operations.evaluate.labels import classes_of, with_label_forms
from freshsplit._operations.evaluate.marks import check_gates, threshold
from freshsplit._operations.evaluate.metric_choice import asked_metric
from freshsplit._operations.evaluate.predictions import PredictionReader
from freshsplit._operations.evaluate.request import ScoreRequest
from freshsplit._scoring.metric import Metric
from freshsplit._scoring.rows import LabelsAndPredictions
from freshsplit._store.snapshot import Snapshot


@dataclass(frozen=True)
class Evaluation:
    name: str
    snapshot: Snapshot
    entries: Entries
    cells: Counts
    """Of the sample batches."""
    metric: Metric
    mark: float | None
    whole: LabelsAndPredictions
    sample: LabelsAndPredictions
    """Without the rows of targeted batches."""
    fingerprint: str
    rows_digest: str
    parts: Parts
    """Of the sample, by the columns that were asked for."""
    places: Collection[str]
    """Those that the predictions have rows of."""
    correction: Correction
    """For late labels. The `sample` has had it."""


def evaluate(
    snapshot: Snapshot, given: Mapping[str, object], request: ScoreRequest, looks: Sequence[Look]
) -> list[Evaluation]:
    settings, split = snapshot.latest_settings, request.split
    samples = [batch for batch, kind in snapshot.kinds.items() if kind == "sample"]
    labelled, found = with_label_forms(snapshot), []
    with open_joined(labelled) as backend:
        index = backend.index
        classes = classes_of(index, request.open_classes)
        entries = counts.entries(index)
        cells = of_kind(counts.by_cell(index, strata=True), snapshot.kinds, "sample")
        edition = last_written(index, split)  # a correction makes other rows of the same ids
        reader = PredictionReader(backend, classes, request)
        if index.settings.awaits_labels and settings.needs_labels and not request.grader:
            raise _unlabelled(split)
        fairness = Fairness(index, split)
        for name, predictions in given.items():
            check_gates(settings, split, name, looks, classes)
            if request.grader or reader.is_system(predictions):
                # Calls are dear, so whatever would refuse the score comes first.
                refuse_stale(freshness(snapshot, entries, looks, split), snapshot)
                threshold(settings, request, classes, asked_metric(settings, request, classes))
                parts_by(index, split, request.by, np.array([], dtype=object))
                if not request.grader:
                    fairness.correction()
            metric, whole, read = reader.read(name, predictions, request.earlier(looks))
            mark = threshold(settings, request, classes, metric)
            sample = whole.only(np.isin(whole.batch, samples))
            if not len(sample):
                raise _unlabelled(split)
            outputs = partial(reader.outputs, predictions, read, metric)
            correction = fairness.correction(metric, outputs)
            sample = correction.applied(sample)
            feedback = settings.feedback_of(split)
            asked: list[object] = [split, name, metric.name, metric.positive, feedback]
            # Two functions can share a name, and a pass-fail result holds only for its mark.
            asked += [metric.is_own and metric(sample), feedback == PASS_FAIL and mark, edition]
            if request.sure and feedback in (PASS_FAIL, LADDER):
                asked += ["sure", mark]
            if metric.graded:
                asked += [metric.graded, metric.lower_is_better]
            elif metric.tries:
                asked.append(settings.metric == "final_number")
            if sample.weight is not None:
                asked.append(np.round(sample.weight, 9).tolist())
            fingerprint = _digest(asked, whole.ids.tolist(), whole.as_given())
            about = name, snapshot, entries, cells, metric, mark
            rows_digest = _digest(sample.ids.tolist(), edition)
            parts = parts_by(index, split, request.by, sample.ids)
            scored = whole, sample, fingerprint, rows_digest
            found.append(Evaluation(*about, *scored, parts, read.places, correction))
    return found


def _unlabelled(split: str) -> RefusedError:
    return RefusedError(
        f"No row of {split} has a label.",
        "Add labels; `freshsplit pick N` says for which rows.",
    )


def _digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:32]
