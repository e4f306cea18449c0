"""The metric that a score is in: the one asked for, or else the ledger's."""

from dataclasses import replace

from freshsplit._model.scores import Score
from freshsplit._model.scoring import (
    BY_GRADER,
    SCORE,
    check_metric,
    parse_metric,
    tries_in,
)
from freshsplit._model.settings import OPEN_ENDED, Settings
from freshsplit._operations.evaluate.request import ScoreRequest
from freshsplit._scoring.classes import Classes
from freshsplit._scoring.metric import Metric
from freshsplit._scoring.metrics import named
from freshsplit._scoring.tasks import task_named
from freshsplit.errors import UsageError


def ledger_metric(settings: Settings, classes: Classes) -> Metric:
    return _named(settings.metric or SCORE, settings.positive, settings, classes)


def asked_metric(settings: Settings, request: ScoreRequest, classes: Classes) -> Metric:
    if request.grader:
        if request.metric not in (None, SCORE) and not tries_in(request.metric):
            raise UsageError("A grader takes the place of the metric.", "Give none, or pass@k.")
        own = getattr(request.grader, "__name__", type(request.grader).__name__)
        is_plain = not own.isidentifier() or SCORE in (settings.metric, request.metric)
        name = SCORE if is_plain else f"{SCORE}:{own}"
        return replace(of_scores(name, settings, request), graded=BY_GRADER)
    if callable(request.metric):
        if not settings.label or settings.task == OPEN_ENDED or settings.is_annotated:
            raise UsageError(
                "A metric function is for classes and quantities.",
                "To grade each answer, give a function of the row and the output as grader.",
            )
        from freshsplit._scoring.own_metric import own_metric

        return own_metric(request.metric, request.lower_is_better, classes)
    name = settings.metric or SCORE if request.metric is None else parse_metric(request.metric)
    if name == SCORE:
        return of_scores(SCORE, settings, request)
    positive = settings.positive if request.positive is None else str(request.positive)
    return _named(name, positive, settings, classes)


def of_scores(name: str, settings: Settings, request: ScoreRequest) -> Metric:
    """For grades that the ledger does not make."""
    tries = tries_in(request.metric or settings.metric)
    name = f"pass@{tries}{name.removeprefix(SCORE)}" if tries else name
    return replace(named(SCORE), name=name, tries=tries, lower_is_better=request.lower_is_better)


def is_in(metric: Metric, other: Metric | Score) -> bool:
    name = other.metric if isinstance(other, Score) else other.name
    return (metric.name, metric.positive) == (name, other.positive)


def _named(name: str, positive: str | None, settings: Settings, classes: Classes) -> Metric:
    check_metric(name, settings.task)
    if tries := tries_in(name):  # an answer is right by the ledger's own test, if that is one
        return replace(
            named("final_number" if settings.metric == "final_number" else name),
            name=name,
            tries=tries,
        )
    return named(name, task_named(settings.task).positive(positive, classes))
