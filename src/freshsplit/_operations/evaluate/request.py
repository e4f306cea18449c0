"""On what terms a split is scored: by which metric and mark, and whether at all."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace

from freshsplit._inputs.models import Features
from freshsplit._model.arguments import check_counts
from freshsplit._model.looks import Look
from freshsplit._model.reading import Reading
from freshsplit._model.refusals import RefusedError
from freshsplit._model.scores import Score
from freshsplit._model.scoring import (
    BY_GRADER,
    ELSEWHERE,
    LADDER,
    METRICS,
    PASS_FAIL,
    SCORE,
    check_metric,
    parse_mark,
    parse_metric,
    tries_in,
)
from freshsplit._model.settings import OPEN_ENDED, Settings
from freshsplit._model.words import quoted
from freshsplit._scoring.classes import Classes
from freshsplit._scoring.metric import Metric
from freshsplit._scoring.metrics import named
from freshsplit._scoring.tasks import task_named
from freshsplit.errors import UsageError


@dataclass(frozen=True)
class ScoreRequest:
    split: str
    metric: str | Callable[..., float] | None = None
    positive: object = None
    lower_is_better: bool = False
    features: Features = None
    pass_mark: float | str | None = None
    slices: bool = False
    trained_at: int | None = None
    dry_run: bool = False
    reading: Reading = field(default_factory=Reading)
    open_classes: bool = False
    """Whether a class that only sealed rows have counts as unknown, lest a guess confirm it."""
    before_look: Callable[[Sequence[Look]], None] | None = None
    """It may refuse a new look, given those so far."""
    sure: bool = False
    rivals: Collection[str] = ()
    """Models that were all handed in before any of them was scored."""
    grader: Callable[..., object] | None = None
    jobs: int | None = None
    by: Sequence[str] = ()
    is_served: bool = False
    """Whether it came through a server, which takes no one's word for a score."""

    def __post_init__(self) -> None:
        check_counts(1, jobs=self.jobs)
        if not (self.grader is None or callable(self.grader)):
            raise UsageError(
                "grader is not a function.",
                "Give a function of the row and the output. For the ledger's own, give metric.",
            )

    def earlier(self, looks: Sequence[Look]) -> list[Look]:
        """The looks at the split that can have shaped the model."""
        here = (look for look in looks if look.split == self.split)
        return [look for look in here if not (look.score and look.score.name in self.rivals)]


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
        if not settings.label or settings.task == OPEN_ENDED:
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
    name = f"pass@{tries}" if tries else name
    return replace(named(SCORE), name=name, tries=tries, lower_is_better=request.lower_is_better)


def threshold(
    settings: Settings, request: ScoreRequest, classes: Classes, metric: Metric
) -> float | None:
    """The ledger's pass mark is for the ledger's metric, and for grades that stand in for that."""
    if request.lower_is_better and not metric.lower_is_better:
        raise UsageError(f"In {metric.name}, higher is better.", "Leave out --lower-is-better.")
    usual = ledger_metric(settings, classes)
    is_same = not metric.is_own and is_in(metric, usual)
    is_usual = is_same or _stands_in(metric, usual)
    fixed = settings.mark_of(request.split)
    mark = (
        (fixed if is_usual else None)
        if request.pass_mark is None
        else parse_mark(request.pass_mark)
    )
    if mark is not None and metric.range == "share" and not metric.graded and not 0 <= mark <= 1:
        raise UsageError(
            f"The pass mark is {mark:g}, but {metric.name} runs from 0 to 1.",
            "Write it like 0.85 or 85%.",
        )
    if request.sure and mark is None:
        raise UsageError(
            f"--sure needs a pass mark, and {request.split} has none for {metric.name}.",
            "Give --pass-mark, here or to `freshsplit set`.",
        )
    feedback = settings.feedback_of(request.split)
    if feedback in (PASS_FAIL, LADDER) and metric.graded == ELSEWHERE:
        raise UsageError(
            f"The feedback is {feedback}, but whoever has per-row results knows far more.",
            "Give the answers, and let the ledger grade them.",
        )
    if feedback == PASS_FAIL and mark is None and is_usual:
        raise UsageError(
            f"The feedback is pass-fail, but {request.split} has no pass mark.",
            "Give --pass-mark, here or to `freshsplit set`.",
        )
    is_open_mark = feedback == PASS_FAIL and fixed is None
    is_usual = is_same or (is_usual and feedback == PASS_FAIL)  # a ladder would start anew
    if feedback in (PASS_FAIL, LADDER) and not (is_usual and (mark == fixed or is_open_mark)):
        raise UsageError(
            f"The feedback is {feedback}, and another metric or pass mark would tell more.",
            "Leave out --metric, --positive and --pass-mark, or change them with `freshsplit set`.",
        )
    return mark


def _stands_in(metric: Metric, usual: Metric) -> bool:
    if not metric.graded or metric.tries != usual.tries:
        return False
    is_alike = usual.name in ("accuracy", *METRICS[OPEN_ENDED])
    return usual.name == SCORE or (
        is_alike and metric.range == "share" and not metric.lower_is_better
    )


def check_gates(
    settings: Settings, split: str, name: str, looks: Sequence[Look], classes: Classes
) -> None:
    """A split with a mark of its own is a gate, and so is a sealed one with any mark."""
    for below in reversed(settings.held_out[: settings.held_out.index(split)]):
        mark = settings.mark_of(below)
        if mark is None or not (isinstance(settings.pass_mark, tuple) or below in settings.hidden):
            continue
        metric = ledger_metric(settings, classes)
        scores = (look.score for look in looks if look.split == below and look.score)
        tries = [
            score
            for score in scores
            if score.name == name
            and (score.pass_mark == mark if score.graded else is_in(metric, score))
        ]
        if tries and (tries[-1].passed if tries[-1].graded else has_met(tries[-1], mark, metric)):
            return
        outcome = "did not reach" if tries else "has not been scored against"
        raise RefusedError(
            f"{quoted(name)} {outcome} the pass mark of {below} ({metric.name} {mark:g}), "
            f"so it cannot be scored on {split}.",
            f"Pass with --split {below} first, under the same --name.",
        )


def has_met(
    score: Score, mark: float, metric: Metric, sure: bool = False, is_doubted: bool = False
) -> bool:
    """From what was told, so that trying other marks on a stored score tells nothing new."""
    if (score.pass_mark, score.sure) == (mark, sure):
        return bool(score.passed)
    if sure:  # an end that was rounded to the mark may have fallen short of it
        ends = score.interval or (mark,)
        return not is_doubted and all(end != mark and metric.meets(end, mark) for end in ends)
    if score.value is not None:
        return metric.meets(score.value, mark)
    return bool(
        score.passed and score.pass_mark is not None and metric.meets(score.pass_mark, mark)
    )


def is_in(metric: Metric, other: Metric | Score) -> bool:
    name = other.metric if isinstance(other, Score) else other.name
    return (metric.name, metric.positive) == (name, other.positive)


def _named(name: str, positive: str | None, settings: Settings, classes: Classes) -> Metric:
    check_metric(name, settings.task)
    if tries := tries_in(name):  # an answer is right by the ledger's own test, if that is one
        test = "final_number" if settings.metric == "final_number" else "exact_match"
        return replace(named(test), name=name, tries=tries)
    return named(name, task_named(settings.task).positive(positive, classes))
