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
from freshsplit._operations import details, look, outlook
from freshsplit._operations.classes import classes_of
from freshsplit._operations.freshness import freshness
from freshsplit._operations.paper import Paper
from freshsplit._operations.predictions import Marker
from freshsplit._operations.terms import Request, check_gates, has_met, scores_in, terms
from freshsplit._rules.scoring.feedback import told
from freshsplit._rules.scoring.intervals import FEWEST_UNITS, estimate
from freshsplit._store.history import read_history
from freshsplit._store.looks import read_looks, write_looks
from freshsplit.errors import InputError, UsageError


def score(
    history: History, given: Mapping[str, object], request: Request
) -> list[tuple[Score, Paper]]:
    """Score each model by name. Nothing is told until its look is on record."""
    if history.head.settings.label is None:
        raise UsageError("This ledger has no label to score against.", "Start one with --label.")
    split, looks = request.split, read_looks(history)
    given = {name: in_memory(each) for name, each in given.items()}
    papers = _retried(history, given, request, looks) or _papers(history, given, request, looks)
    entries = papers[0].entries if papers[0].history is history else look.count_entries(history)
    before = freshness(history, entries, looks, split)
    stored = {each.fingerprint: each.score for each in looks}
    scores: list[Score] = []
    taken: list[Look] = []
    for paper in papers:
        if found := stored.get(paper.fingerprint):
            passed = None if paper.mark is None else has_met(found, paper.mark, paper.metric)
            scores.append(replace(found, repeated=True, pass_mark=paper.mark, passed=passed))
        else:
            taken.append(_take(paper, request, [*looks, *taken]))
            scores += filter(None, [taken[-1].score])
    if request.dry_run:
        return [(replace(one, dry_run=True), p) for one, p in zip(scores, papers, strict=True)]

    tried = _with_trials([*looks, *taken], taken, papers, request)
    scores = [
        outlook.with_outlook(details.with_slices(one, paper, request), paper, [*looks, *tried])
        for one, paper in zip(scores, papers, strict=True)
    ]
    write_looks(history, tried)
    paid = look.pay(history, [split]) if taken else None
    after = (
        look.current(history, split) if paid else freshness(history, entries, looks + taken, split)
    )
    _note(scores[0], papers[0], before)
    return [
        (
            details.with_retired(replace(one, looks_left=after.looks_left), paper.whole, history),
            paper,
        )
        for one, paper in zip(scores, papers, strict=True)
    ]


def _with_trials(
    looks: Sequence[Look], taken: Sequence[Look], papers: Sequence[Paper], request: Request
) -> list[Look]:
    """The looks to write. A repeat that brings new trials is written again, and counts once."""
    by_fingerprint, tried = {each.fingerprint: each for each in looks}, []
    for paper in papers:
        its = by_fingerprint[paper.fingerprint]
        assert its.score
        found = outlook.new_trials(its.score, paper, request.trained_at)
        if its in taken or set(found) - set(its.trials):
            tried.append(replace(its, trials=found))
    return tried


def _retried(
    history: History, given: Mapping[str, object], request: Request, looks: Sequence[Look]
) -> list[Paper] | None:
    """A retry is no new look, even though the first try has refreshed the rows."""
    last = next(commit for commit in reversed(history.commits) if commit.moves)
    if last.operation != "refresh" or not last.settings.pays_at_once(request.split):
        return None
    then = [
        each for each in looks if (each.split, each.version) == (request.split, last.version - 1)
    ]
    if any(each.score and each.score.name in given for each in then):
        with suppress(InputError):
            papers = _papers(read_history(history.folder, last.version - 1), given, request, looks)
            if {paper.fingerprint for paper in papers} <= {each.fingerprint for each in looks}:
                return papers
    return None


def _papers(
    history: History, given: Mapping[str, object], request: Request, looks: Sequence[Look]
) -> list[Paper]:
    settings, split = (history.commits + history.later)[-1].settings, request.split
    samples = [batch for batch, kind in history.kinds.items() if kind == "sample"]
    papers = []
    with open_engine(history) as engine:
        classes, entries = (
            classes_of(engine, settings, request.open_classes),
            engine.count_entries(),
        )
        census = of_kind(engine.census(strata=True), history.kinds, "sample")
        metric, mark = terms(settings, request, classes)
        edition = engine.last_written(split)  # a correction makes other rows of the same ids
        for name, predictions in given.items():
            check_gates(settings, split, name, looks, classes)
            marker = Marker(engine, history, split, classes, metric, request.reading)
            whole = marker.sheet(predictions, request.features)
            sample = whole.only(np.isin(whole.batch, samples))
            if not len(sample):
                raise RefusedError(f"No row of {split} has a label.", "Add labelled rows.")
            feedback = settings.feedback_of(split)
            asked: list[object] = [split, name, metric.name, metric.positive, feedback]
            # Two functions can share a name, and a pass-fail result holds only for its mark.
            asked += [metric.range == "any" and metric(sample), feedback == PASS_FAIL and mark]
            asked += [edition]
            fingerprint = _digest(asked, whole.ids.tolist(), whole.as_given())
            papers.append(
                Paper(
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
    return papers


def _take(paper: Paper, request: Request, looks: Sequence[Look]) -> Look:
    history, metric, split = paper.history, paper.metric, request.split
    settings = history.head.settings
    before = freshness(history, paper.entries, looks, split)
    if before.stale and before.sealed and settings.strict:
        raise RefusedError(f"{_staleness(before)}, and the ledger is strict.", before.cure or "")
    if request.before_look:
        request.before_look(looks)
    new = look.new_look(history, paper.entries, "score", split)
    blank = Score(
        name=paper.name,
        split=split,
        version=history.version,
        time=new.time,
        rows=len(paper.sample),
        feedback=settings.feedback_of(split),
        metric=metric.name,
        positive=metric.positive,
        lower_is_better=metric.lower_is_better,
        pass_mark=paper.mark,
        trained_at=request.trained_at,
        stale=before.stale,
        untracked=before.untracked,
        looks_left=freshness(history, paper.entries, [*looks, new], split).looks_left,
    )
    if request.dry_run:
        return replace(new, score=blank)
    found = estimate(metric, paper.sample)
    if math.isnan(found.value):
        raise RefusedError(
            f"{metric.name} is not defined on the rows of {split}.",
            "Check that the predictions are finite and not all alike, or choose another --metric.",
        )
    values = [one.value for one in scores_in(looks, split, metric) if one.value is not None]
    best = (min if metric.lower_is_better else max)(values, default=None)
    return replace(
        new,
        score=told(blank, found, metric, best),
        rows_digest=paper.rows_digest,
        fingerprint=paper.fingerprint,
    )


def _note(score: Score, paper: Paper, before: Freshness) -> None:
    if score.stale and not score.repeated:
        warn(f"{_staleness(before)}, so this score may flatter. {before.cure or ''}".strip())
    if score.untracked and before.sealed:
        warn(
            f"The labels of {counted(score.untracked)} of {score.split} have been handed out, "
            "so their use is untracked, and this score may flatter."
        )
    units = len(np.unique(paper.sample.unit))
    if score.value is not None and score.interval is None and units < FEWEST_UNITS:
        noun = "row" if units == len(paper.sample) else "group"
        warn(
            f"{score.split} has too few {noun}s for an interval: {units}, "
            f"where it takes {FEWEST_UNITS}."
        )


def _staleness(found: Freshness) -> str:
    return f"{found.split} is stale: its rows have had {found.looks_used:g} looks on average"


def _digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:32]
