"""Score predictions on a held-out split, and count the look."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path

from freshsplit._inputs.frames import in_memory
from freshsplit._inputs.sources import Hints, resolve_sources
from freshsplit._model.looks import Look
from freshsplit._model.reading import Reading
from freshsplit._model.refusals import RefusedError
from freshsplit._model.scores import Freshness, Score
from freshsplit._model.scoring import LADDER
from freshsplit._model.warnings import warn
from freshsplit._model.words import counted
from freshsplit._operations.evaluate import details, estimates, look
from freshsplit._operations.evaluate.evaluation import Evaluation, evaluate
from freshsplit._operations.evaluate.freshness import freshness
from freshsplit._operations.evaluate.request import ScoreRequest, has_met
from freshsplit._operations.evaluate.reuse import past_of
from freshsplit._scoring.feedback import reported
from freshsplit._scoring.ladder import to_keep
from freshsplit._store import ladder
from freshsplit._store.looks import read_looks, write_looks
from freshsplit._store.snapshot import Snapshot
from freshsplit._store.versions import read_snapshot
from freshsplit.errors import InputError, UsageError


def score(
    snapshot: Snapshot, given: Mapping[str, object], request: ScoreRequest
) -> list[tuple[Score, Evaluation]]:
    """Score each model by name. Nothing is told until its look is on record."""
    if snapshot.head.settings.label is None:
        raise UsageError("This ledger has no label to score against.", "Start one with --label.")
    split, looks = request.split, read_looks(snapshot)
    given = {name: in_memory(each) for name, each in given.items()}
    if request.reading.flags():
        _refuse_idle_flags(list(given.values()), request.reading)
    models = _retried(snapshot, given, request, looks) or evaluate(snapshot, given, request, looks)
    entries = models[0].entries if models[0].snapshot is snapshot else look.count_entries(snapshot)
    before = freshness(snapshot, entries, looks, split)
    stored = {each.fingerprint: each for each in looks}
    scores, taken, to_write = list[Score](), list[Look](), list[Look]()
    for model in models:
        if its := stored.get(model.fingerprint):
            found = _repeated(its, model, request)
        else:
            taken.append(its := _take(model, request, looks, taken))
            assert its.score
            found = its.score
        if request.dry_run:
            scores.append(replace(found, dry_run=True))
            continue
        found = details.with_slices(found, model, request)
        trials = estimates.new_trials(found, model, request.trained_at)
        slices = details.further_figures(found, snapshot)
        # A repeat that tells something more is written again, and counts once.
        if its in taken or {*trials, *slices} - {*its.trials, *its.slices}:
            to_write.append(replace(its, trials=trials, slices=slices))
        scores.append(estimates.with_estimates(found, model, [*looks, *to_write]))
    if request.dry_run:
        return list(zip(scores, models, strict=True))

    write_looks(snapshot, to_write)
    if taken and look.pay(snapshot, [split]):
        after = look.current(snapshot, split)
    else:
        after = freshness(snapshot, entries, looks + taken, split)
    _warn(scores[0], before)
    return [
        (details.with_retired(replace(one, looks_left=after.looks_left), its.whole, snapshot), its)
        for one, its in zip(scores, models, strict=True)
    ]


def _refuse_idle_flags(given: Sequence[object], reading: Reading) -> None:
    """What a pipe holds is known only once it is read."""
    files = [each for each in given if isinstance(each, str | PathLike)]
    if not files:
        raise UsageError(f"{next(iter(reading.flags()))} is for files.", "Leave it out.")
    if all(Path(each).is_file() for each in files):
        resolve_sources(files, reading, Hints())


def _retried(
    snapshot: Snapshot, given: Mapping[str, object], request: ScoreRequest, looks: Sequence[Look]
) -> list[Evaluation] | None:
    """A retry is no new look, even though the first try has refreshed the rows."""
    last = next(commit for commit in reversed(snapshot.commits) if commit.moves)
    if last.operation != "refresh" or not last.settings.pays_at_once(request.split):
        return None
    then = [
        each for each in looks if (each.split, each.version) == (request.split, last.version - 1)
    ]
    if any(each.score and each.score.name in given for each in then):
        with suppress(InputError):
            models = evaluate(
                read_snapshot(snapshot.storage, last.version - 1, snapshot.runner),
                given,
                request,
                looks,
            )
            if {model.fingerprint for model in models} <= {each.fingerprint for each in looks}:
                return models
    return None


def _repeated(stored: Look, model: Evaluation, request: ScoreRequest) -> Score:
    assert stored.score
    mark, sure = model.mark, request.sure
    is_doubted = stored.split in model.snapshot.hidden and (
        stored.score.stale or bool(stored.score.untracked)
    )
    passed = None if mark is None else has_met(stored.score, mark, model.metric, sure, is_doubted)
    return replace(stored.score, repeated=True, pass_mark=mark, passed=passed, sure=sure)


def _take(
    model: Evaluation, request: ScoreRequest, looks: Sequence[Look], beside: Sequence[Look]
) -> Look:
    """The looks `beside` it wear the split too, but come too late to have shaped this model."""
    snapshot, metric, split = model.snapshot, model.metric, request.split
    settings, every = snapshot.head.settings, [*looks, *beside]
    before = freshness(snapshot, model.entries, every, split)
    if before.stale and before.sealed and settings.strict:
        raise RefusedError(
            f"{_staleness(before)}, and the ledger is strict.", _cures(before, snapshot)
        )
    if request.before_look:
        request.before_look(every)
    new = look.new_look(snapshot, model.entries, "score", split)
    blank = Score(
        name=model.name,
        split=split,
        version=snapshot.version,
        time=new.time,
        rows=len(model.sample),
        feedback=settings.feedback_of(split),
        metric=metric.name,
        positive=metric.positive,
        lower_is_better=metric.lower_is_better,
        pass_mark=model.mark,
        trained_at=request.trained_at,
        stale=before.stale,
        untracked=before.untracked,
        looks_left=freshness(snapshot, model.entries, [*every, new], split).looks_left,
        sure=request.sure,
    )
    if request.dry_run:
        return replace(new, score=blank)
    found = reported(blank, metric, model.sample, past_of(model, split, request.earlier(looks)))
    if found is None:
        raise RefusedError(
            f"{metric.name} is not defined on the rows of {split}.",
            "Check that the predictions are finite and not all alike, or choose another --metric.",
        )
    new = replace(new, score=found, rows_digest=model.rows_digest, fingerprint=model.fingerprint)
    if found.feedback == LADDER and found.value is not None:
        ladder.keep(snapshot, new, to_keep(metric, model.sample))
    return new


def _cures(found: Freshness, snapshot: Snapshot) -> str:
    """The best first."""
    open_splits = [name for name in snapshot.head.settings.held_out if name not in snapshot.hidden]
    cures = [f"Bring in fresh rows. {found.cure}"]
    if open_splits:
        cures.append(f"Meanwhile, try models on {open_splits[-1]}, with --split {open_splits[-1]}.")
    cures.append("As a last resort, `freshsplit set --no-strict` gives scores that may flatter.")
    return "\n".join(f"{number}. {cure}" for number, cure in enumerate(cures, start=1))


def _warn(score: Score, before: Freshness) -> None:
    if score.stale and not score.repeated:
        warn(f"{_staleness(before)}, so this score may flatter. {before.cure or ''}".strip())
    if score.untracked and before.sealed:
        warn(
            f"The labels of {counted(score.untracked)} of {score.split} have been handed out, "
            "so their use is untracked, and this score may flatter."
        )
    if score.value is not None and score.interval is None and score.notes:
        warn(score.notes[0])


def _staleness(found: Freshness) -> str:
    return f"{found.split} is stale: its rows have had {found.looks_used:g} looks on average"
