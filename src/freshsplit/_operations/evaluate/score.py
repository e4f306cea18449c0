"""Score predictions on a held-out split, and count the look."""

import hashlib
import json
import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from freshsplit._engines import open_engine
from freshsplit._inputs.frames import in_memory
from freshsplit._model.commit import History
from freshsplit._model.looks import Look
from freshsplit._model.plan import of_kind
from freshsplit._model.refusals import RefusedError
from freshsplit._model.scores import Freshness, Score
from freshsplit._model.scoring import PASS_FAIL
from freshsplit._model.warnings import warn
from freshsplit._model.words import counted
from freshsplit._operations import look
from freshsplit._operations.evaluate import details, estimates
from freshsplit._operations.evaluate.classes import classes_of
from freshsplit._operations.evaluate.evaluation import Evaluation
from freshsplit._operations.evaluate.predictions import PredictionReader
from freshsplit._operations.evaluate.request import (
    Request,
    check_gates,
    has_met,
    metric_and_threshold,
    scores_in,
)
from freshsplit._operations.freshness import freshness
from freshsplit._scoring.feedback import reported
from freshsplit._scoring.intervals import FEWEST_UNITS, estimate
from freshsplit._store.history import read_history
from freshsplit._store.looks import read_looks, write_looks
from freshsplit.errors import InputError, UsageError


def score(
    history: History, given: Mapping[str, object], request: Request
) -> list[tuple[Score, Evaluation]]:
    """Score each model by name. Nothing is told until its look is on record."""
    if history.head.settings.label is None:
        raise UsageError("This ledger has no label to score against.", "Start one with --label.")
    split, looks = request.split, read_looks(history)
    given = {name: in_memory(each) for name, each in given.items()}
    evaluations = _retried(history, given, request, looks) or _evaluations(
        history, given, request, looks
    )
    entries = (
        evaluations[0].entries if evaluations[0].history is history else look.count_entries(history)
    )
    before = freshness(history, entries, looks, split)
    stored = {each.fingerprint: each.score for each in looks}
    scores: list[Score] = []
    taken: list[Look] = []
    for evaluation in evaluations:
        if found := stored.get(evaluation.fingerprint):
            passed = (
                None
                if evaluation.mark is None
                else has_met(found, evaluation.mark, evaluation.metric)
            )
            scores.append(replace(found, repeated=True, pass_mark=evaluation.mark, passed=passed))
        else:
            taken.append(_take(evaluation, request, [*looks, *taken]))
            scores += filter(None, [taken[-1].score])
    if request.dry_run:
        return [(replace(one, dry_run=True), p) for one, p in zip(scores, evaluations, strict=True)]

    tried = _with_trials([*looks, *taken], taken, evaluations, request)
    scores = [
        estimates.with_estimates(
            details.with_slices(one, evaluation, request), evaluation, [*looks, *tried]
        )
        for one, evaluation in zip(scores, evaluations, strict=True)
    ]
    write_looks(history, tried)
    paid = look.pay(history, [split]) if taken else None
    after = (
        look.current(history, split) if paid else freshness(history, entries, looks + taken, split)
    )
    _note(scores[0], evaluations[0], before)
    return [
        (
            details.with_retired(
                replace(one, looks_left=after.looks_left), evaluation.whole, history
            ),
            evaluation,
        )
        for one, evaluation in zip(scores, evaluations, strict=True)
    ]


def _with_trials(
    looks: Sequence[Look],
    taken: Sequence[Look],
    evaluations: Sequence[Evaluation],
    request: Request,
) -> list[Look]:
    """The looks to write. A repeat that brings new trials is written again, and counts once."""
    by_fingerprint, tried = {each.fingerprint: each for each in looks}, []
    for evaluation in evaluations:
        its = by_fingerprint[evaluation.fingerprint]
        assert its.score
        found = estimates.new_trials(its.score, evaluation, request.trained_at)
        if its in taken or set(found) - set(its.trials):
            tried.append(replace(its, trials=found))
    return tried


def _retried(
    history: History, given: Mapping[str, object], request: Request, looks: Sequence[Look]
) -> list[Evaluation] | None:
    """A retry is no new look, even though the first try has refreshed the rows."""
    last = next(commit for commit in reversed(history.commits) if commit.moves)
    if last.operation != "refresh" or not last.settings.pays_at_once(request.split):
        return None
    then = [
        each for each in looks if (each.split, each.version) == (request.split, last.version - 1)
    ]
    if any(each.score and each.score.name in given for each in then):
        with suppress(InputError):
            evaluations = _evaluations(
                read_history(history.folder, last.version - 1), given, request, looks
            )
            if {evaluation.fingerprint for evaluation in evaluations} <= {
                each.fingerprint for each in looks
            }:
                return evaluations
    return None


def _evaluations(
    history: History, given: Mapping[str, object], request: Request, looks: Sequence[Look]
) -> list[Evaluation]:
    settings, split = (history.commits + history.later)[-1].settings, request.split
    samples = [batch for batch, kind in history.kinds.items() if kind == "sample"]
    evaluations = []
    with open_engine(history) as engine:
        classes, entries = (
            classes_of(engine, settings, request.open_classes),
            engine.count_entries(),
        )
        census = of_kind(engine.census(strata=True), history.kinds, "sample")
        metric, mark = metric_and_threshold(settings, request, classes)
        edition = engine.last_written(split)  # a correction makes other rows of the same ids
        for name, predictions in given.items():
            check_gates(settings, split, name, looks, classes)
            reader = PredictionReader(engine, history, split, classes, metric, request.reading)
            whole = reader.read(predictions, request.features)
            sample = whole.only(np.isin(whole.batch, samples))
            if not len(sample):
                raise RefusedError(f"No row of {split} has a label.", "Add labelled rows.")
            feedback = settings.feedback_of(split)
            asked: list[object] = [split, name, metric.name, metric.positive, feedback]
            # Two functions can share a name, and a pass-fail result holds only for its mark.
            asked += [metric.range == "any" and metric(sample), feedback == PASS_FAIL and mark]
            asked += [edition]
            fingerprint = _digest(asked, whole.ids.tolist(), whole.as_given())
            evaluations.append(
                Evaluation(
                    name,
                    history,
                    entries,
                    census,
                    metric,
                    mark,
                    whole,
                    sample,
                    fingerprint,
                    _digest(sample.ids.tolist(), edition),
                )
            )
    return evaluations


def _take(evaluation: Evaluation, request: Request, looks: Sequence[Look]) -> Look:
    history, metric, split = evaluation.history, evaluation.metric, request.split
    settings = history.head.settings
    before = freshness(history, evaluation.entries, looks, split)
    if before.stale and before.sealed and settings.strict:
        raise RefusedError(f"{_staleness(before)}, and the ledger is strict.", before.cure or "")
    if request.before_look:
        request.before_look(looks)
    new = look.new_look(history, evaluation.entries, "score", split)
    blank = Score(
        name=evaluation.name,
        split=split,
        version=history.version,
        time=new.time,
        rows=len(evaluation.sample),
        feedback=settings.feedback_of(split),
        metric=metric.name,
        positive=metric.positive,
        lower_is_better=metric.lower_is_better,
        pass_mark=evaluation.mark,
        trained_at=request.trained_at,
        stale=before.stale,
        untracked=before.untracked,
        looks_left=freshness(history, evaluation.entries, [*looks, new], split).looks_left,
    )
    if request.dry_run:
        return replace(new, score=blank)
    found = estimate(metric, evaluation.sample)
    if math.isnan(found.value):
        raise RefusedError(
            f"{metric.name} is not defined on the rows of {split}.",
            "Check that the predictions are finite and not all alike, or choose another --metric.",
        )
    values = [one.value for one in scores_in(looks, split, metric) if one.value is not None]
    best = (min if metric.lower_is_better else max)(values, default=None)
    return replace(
        new,
        score=reported(blank, found, metric, best),
        rows_digest=evaluation.rows_digest,
        fingerprint=evaluation.fingerprint,
    )


def _note(score: Score, evaluation: Evaluation, before: Freshness) -> None:
    if score.stale and not score.repeated:
        warn(f"{_staleness(before)}, so this score may flatter. {before.cure or ''}".strip())
    if score.untracked and before.sealed:
        warn(
            f"The labels of {counted(score.untracked)} of {score.split} have been handed out, "
            "so their use is untracked, and this score may flatter."
        )
    units = len(np.unique(evaluation.sample.unit))
    if score.value is not None and score.interval is None and units < FEWEST_UNITS:
        noun = "row" if units == len(evaluation.sample) else "group"
        warn(
            f"{score.split} has too few {noun}s for an interval: {units}, "
            f"where it takes {FEWEST_UNITS}."
        )


def _staleness(found: Freshness) -> str:
    return f"{found.split} is stale: its rows have had {found.looks_used:g} looks on average"


def _digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:32]
