"""Find recorded scores by name, and pair their results on the rows that a split still holds."""

import glob
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from freshsplit._keys.index import open_index
from freshsplit._model.looks import Look
from freshsplit._model.refusals import RefusedError
from freshsplit._model.scores import Score
from freshsplit._model.scoring import METRICS, SCORE, parse_metric, tries_in
from freshsplit._model.words import fold, listed, quoted, suggestion
from freshsplit._operations.evaluate.fairness import Correction, Fairness
from freshsplit._operations.evaluate.labels import beside_labels, classes_of, with_label_forms
from freshsplit._operations.evaluate.metric_choice import asked_metric
from freshsplit._operations.evaluate.request import ScoreRequest
from freshsplit._scoring.classes import Classes
from freshsplit._scoring.grades import on_scale_of
from freshsplit._scoring.metric import Metric
from freshsplit._scoring.metrics import named
from freshsplit._scoring.predictions import Decoded
from freshsplit._scoring.results import Results
from freshsplit._scoring.rows import LabelsAndPredictions
from freshsplit._store.results import read_results
from freshsplit._store.snapshot import Snapshot
from freshsplit._values import answers
from freshsplit.errors import InputError, UsageError

Measure = tuple[str, str | None, bool]
"""What two scores must share: the metric, its positive class and its direction."""


def measure(of: Score | Metric) -> Measure:
    return of.metric if isinstance(of, Score) else of.name, of.positive, of.lower_is_better


def described(found: Measure) -> str:
    metric, positive, lower_is_better = found
    of = f" of {quoted(positive)}" * bool(positive)
    return metric + of + " (lower is better)" * (lower_is_better and not _is_known(metric))


def is_name(given: object, looks: Sequence[Look]) -> bool:
    """A file of that name comes first."""
    names = sorted({look.score.name for look in looks if look.score})
    if not (isinstance(given, str) and names) or given == "-":
        return False
    paths = [Path(each) for each in glob.glob(given)]  # noqa: PTH207 (it may be absolute)
    if given not in names and not (paths or Path(given).suffix or "/" in given):
        raise InputError(
            f"There is no file or recorded score {quoted(given)}.",
            suggestion(given, names, "recorded scores"),
        )
    return given in names and not any(path.is_file() for path in paths)


def scores_of(name: str, looks: Sequence[Look], split: str) -> dict[Measure, Look]:
    """The latest that was told in each measure, the very latest first."""
    found: dict[Measure, Look] = {}
    for look in sorted(looks, key=lambda look: look.last_time, reverse=True):
        score = look.score
        if score and (score.name, score.split) == (name, split) and score.value is not None:
            found.setdefault(measure(score), look)
    return found


def shared_measure(
    names: Sequence[str], looks: Sequence[Look], snapshot: Snapshot, request: ScoreRequest
) -> Measure:
    """The one that was asked for, or else the ledger's, or else the latest."""
    split, by_name = request.split, {name: scores_of(name, looks, request.split) for name in names}
    for name in (name for name, its in by_name.items() if not its):
        raise RefusedError(
            f"{quoted(name)} has no recorded score on {split}.",
            "Check --split, or give its predictions in place of its name.",
        )
    shared = [each for each in by_name[names[-1]] if all(each in its for its in by_name.values())]
    shared = [each for each in shared if each[2] or not request.lower_is_better]
    if request.positive is not None:
        shared = [each for each in shared if fold(each[1] or "") == fold(str(request.positive))]
    if isinstance(asked := request.metric, str):
        spellings = [asked, f"{SCORE}:{asked}"]
        with suppress(UsageError):
            spellings.append(parse_metric(asked))
        shared = [each for each in shared if each[0] in spellings]
    elif asked:
        shared.sort(key=lambda each: _is_known(each[0]))
    if not shared:
        had = (f"{quoted(n)} has {listed([*map(described, its)])}" for n, its in by_name.items())
        raise RefusedError(
            f"On {split}, the recorded scores have no such metric in common: {'; '.join(had)}.",
            "Score the models in one metric, or choose it with --metric.",
        )
    usual = None if asked else snapshot.head.settings.metric
    return next((each for each in shared if each[0] == usual), shared[0])


def results_of(snapshot: Snapshot, look: Look) -> Results:
    assert look.score
    if not (found := read_results(snapshot, look)):
        raise RefusedError(
            f"The results of {quoted(look.score.name)} by row are not in this copy of the ledger. "
            "Git leaves them out, and a purge clears them.",
            "Give its predictions in place of its name.",
        )
    return found


def paired(
    snapshot: Snapshot,
    request: ScoreRequest,
    like: Score | Metric,
    sides: Sequence[tuple[Results, int]],
    looks: Sequence[Look],
    corrections: Sequence[Correction],
) -> tuple[Metric, list[LabelsAndPredictions]]:
    """Each side has its version: a row that was corrected after it is no longer the row it met."""
    with open_index(with_label_forms(snapshot)) as index:
        classes = classes_of(index, only_open=False)
        metric = like if isinstance(like, Metric) else _metric(like, snapshot, request, classes)
        metric = on_scale_of(metric, *(results.predicted for results, _ in sides))
        known = answers.of_split(index, request.split, takes_all=bool(metric.graded))
        ids, editions = known["id"].to_numpy(), known["edition"].to_numpy()
        has = [results.has(ids) & (editions <= version) for results, version in sides]
        known = known.filter(np.logical_and(*has))
        labels, names = known["label"].to_pandas(), classes.names
        if metric.has_grades:
            truth, names = np.ones(len(known)), ()
        else:
            truth = classes.encode(labels) if names else labels.to_numpy()
        # A class that has left the ledger can still be what a model said.
        gone = dict.fromkeys(c for results, _ in sides for c in results.classes if c not in names)
        truth = np.pad(truth, ((0, 0), (0, len(gone)))) if truth.ndim > 1 else truth
        rows = beside_labels(
            index, request.split, known, (*names, *gone), Decoded(truth, truth), looks
        )
        corrections = corrections or [Fairness(index, request.split).correction(metric)]
    rows = next((each.applied(rows) for each in corrections if each.weights is not None), rows)
    return metric, [results.beside(rows) for results, _ in sides]


def _metric(score: Score, snapshot: Snapshot, request: ScoreRequest, classes: Classes) -> Metric:
    if score.graded:
        return replace(named(SCORE), name=score.metric, lower_is_better=score.lower_is_better)
    if _is_known(score.metric) and not callable(request.metric):
        return named(score.metric, score.positive)
    if callable(request.metric):
        found = asked_metric(snapshot.head.settings, request, classes)
        if found.name == score.metric:
            return replace(found, lower_is_better=score.lower_is_better)
    raise UsageError(
        f"The scores are by the function {quoted(score.metric)}, which a ledger cannot keep.",
        "In Python, give it again as metric.",
    )


def _is_known(metric: str) -> bool:
    return bool(tries_in(metric)) or any(metric in names for names in METRICS.values())
