"""The two questions that a plain score blends: on all the data so far, and on the next source."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from freshsplit._model.looks import Look, Trial
from freshsplit._model.scores import Score
from freshsplit._model.scoring import EXACT
from freshsplit._model.splits import ASIDE
from freshsplit._operations.evaluate.evaluation import Evaluation
from freshsplit._scoring.all_data import MOST_UNSEEN, all_data, unseen_share
from freshsplit._scoring.next_source import next_source, trials

NO_ALL_DATA = "There is no score on all data so far"


def new_trials(score: Score, evaluation: Evaluation, trained_at: int | None) -> tuple[Trial, ...]:
    """A batch is untrained if it came after the model, or has no row below the split yet."""
    if score.feedback != EXACT:
        return ()
    places = evaluation.snapshot.head.settings.places
    below = places[: max(places.index(score.split), 1)]  # the lowest is what a model is tuned on
    last = trained_at or evaluation.snapshot.version
    trained = {
        cell.batch for cell in evaluation.cells if cell.place in below and cell.batch <= last
    }
    return trials(
        evaluation.metric, evaluation.sample, evaluation.snapshot.batches.keys() - trained
    )


def with_estimates(score: Score, evaluation: Evaluation, looks: Sequence[Look]) -> Score:
    """`looks` include the one that gave this score."""
    if score.feedback != EXACT:
        return score
    held: Counter[tuple[int, str]] = Counter()
    for cell, rows in evaluation.cells.items():
        held[cell.batch, cell.stratum] += rows * (cell.place != ASIDE)
    settings, everything, notes = evaluation.snapshot.head.settings, None, score.notes
    is_plain = evaluation.sample.weight is None and not evaluation.metric.is_own
    if (not settings.time or settings.cycle) and is_plain:
        everything = all_data(evaluation.metric, evaluation.sample, held)
        if everything is None:
            unseen = unseen_share(evaluation.sample, held)
            lack = "has too few rows of most batches"
            if unseen > MOST_UNSEEN:
                lack = f"has no row of batches that are {unseen:.0%} of the ledger"
            notes += (f"{NO_ALL_DATA}: {score.split} {lack}.",)
    known = [
        trial
        for look in looks
        if look.score and _kin(look.score) == _kin(score)
        for trial in look.trials
    ]
    return replace(
        score,
        all_data=everything,
        notes=notes,
        next_source=next_source(evaluation.metric, known, score.interval),
    )


def _kin(score: Score) -> tuple[str | None, ...]:
    return score.name, score.split, score.metric, score.positive
