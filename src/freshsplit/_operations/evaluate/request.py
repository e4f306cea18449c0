"""On what terms a split is scored: by which metric and mark, and whether at all."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

from freshsplit._inputs.models import Features
from freshsplit._model.looks import Look
from freshsplit._model.reading import Reading
from freshsplit._model.refusals import RefusedError
from freshsplit._model.scores import Score
from freshsplit._model.scoring import LADDER, PASS_FAIL, check_metric, parse_mark, parse_metric
from freshsplit._model.settings import Settings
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

    def earlier(self, looks: Sequence[Look]) -> list[Look]:
        """The looks at the split that can have shaped the model."""
        here = (look for look in looks if look.split == self.split)
        return [look for look in here if not (look.score and look.score.name in self.rivals)]


def ledger_metric(settings: Settings, classes: Classes) -> Metric:
    return _named(str(settings.metric), settings.positive, settings, classes)


def metric_and_threshold(
    settings: Settings, request: ScoreRequest, classes: Classes
) -> tuple[Metric, float | None]:
    """The ledger's pass mark is for the ledger's metric alone."""
    usual = ledger_metric(settings, classes)
    if callable(request.metric):
        from freshsplit._scoring.own_metric import own_metric

        metric = own_metric(request.metric, request.lower_is_better, classes)
    else:
        name = usual.name if request.metric is None else parse_metric(request.metric)
        positive = settings.positive if request.positive is None else str(request.positive)
        metric = _named(name, positive, settings, classes)
    is_usual = not metric.is_own and is_in(metric, usual)
    fixed = settings.mark_of(request.split)
    mark = (
        (fixed if is_usual else None)
        if request.pass_mark is None
        else parse_mark(request.pass_mark)
    )
    if mark is not None and metric.range == "share" and not 0 <= mark <= 1:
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
    if feedback == PASS_FAIL and mark is None and is_usual:
        raise UsageError(
            f"The feedback is pass-fail, but {request.split} has no pass mark.",
            "Give --pass-mark, here or to `freshsplit set`.",
        )
    is_open_mark = feedback == PASS_FAIL and fixed is None
    if feedback in (PASS_FAIL, LADDER) and not (is_usual and (mark == fixed or is_open_mark)):
        raise UsageError(
            f"The feedback is {feedback}, and another metric or pass mark would tell more.",
            "Leave out --metric, --positive and --pass-mark, or change them with `freshsplit set`.",
        )
    return metric, mark


def check_gates(
    settings: Settings, split: str, name: str, looks: Sequence[Look], classes: Classes
) -> None:
    """A split with a mark of its own is a gate, and so is a sealed one with any mark."""
    for below in reversed(settings.held_out[: settings.held_out.index(split)]):
        mark = settings.mark_of(below)
        if mark is None or not (isinstance(settings.pass_mark, tuple) or below in settings.hidden):
            continue
        metric = ledger_metric(settings, classes)
        tries = [score for score in _scores_in(looks, below, metric) if score.name == name]
        if tries and has_met(tries[-1], mark, metric):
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


def _scores_in(looks: Sequence[Look], split: str, metric: Metric) -> list[Score]:
    scores = (look.score for look in looks if look.split == split)
    return [score for score in scores if score and is_in(metric, score)]


def is_in(metric: Metric, other: Metric | Score) -> bool:
    name = other.metric if isinstance(other, Score) else other.name
    return (metric.name, metric.positive) == (name, other.positive)


def _named(name: str, positive: str | None, settings: Settings, classes: Classes) -> Metric:
    check_metric(name, str(settings.task))
    return named(name, task_named(settings.task).positive(positive, classes))
