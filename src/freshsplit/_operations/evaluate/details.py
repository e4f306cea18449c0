"""What a score tells beyond its headline. None of it is stored, since it follows the labels."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from freshsplit._keys.index import open_index
from freshsplit._keys.moves import assignments
from freshsplit._model.plan import Flags
from freshsplit._model.scores import Score
from freshsplit._model.scoring import EXACT, MISTAKES
from freshsplit._model.warnings import warn
from freshsplit._model.words import counted, quoted
from freshsplit._operations.evaluate.evaluation import Evaluation
from freshsplit._operations.evaluate.request import ScoreRequest
from freshsplit._scoring import slices
from freshsplit._store.snapshot import Snapshot
from freshsplit._store.versions import read_snapshot


def with_slices(score: Score, evaluation: Evaluation, request: ScoreRequest) -> Score:
    whole, sample, metric, snapshot = (
        evaluation.whole,
        evaluation.sample,
        evaluation.metric,
        evaluation.snapshot,
    )
    sealed, batches = score.split in snapshot.hidden, snapshot.batches
    if score.feedback in (EXACT, MISTAKES):
        parts = {b.name: whole.batch == at for at, b in batches.items() if b.kind == "targeted"}
        score = _with_targeted(score, parts, evaluation, sealed)
    if score.feedback != EXACT:
        if request.slices or request.by:
            warn(f"The feedback is {score.feedback}, which shows no slices.")
        return score
    if request.slices:
        parts = {batch.name: sample.batch == at for at, batch in batches.items()}
        by_batch = slices.sliced("batch", parts, sample, metric, sealed)
        if sample.matches is None:
            score = replace(score, slices=by_batch + slices.by_class(sample, sealed))
        else:
            score = replace(score, slices=by_batch + slices.by_object(sample, metric, sealed))
    if evaluation.parts:
        score = _with_values(score, evaluation)
    if (at := request.trained_at) is not None:
        later = slices.sliced("later", {f"after {at}": sample.batch > at}, sample, metric, sealed)
        score = replace(score, trained_at=at, later=later[0] if later else None)
    return score


def _with_targeted(
    score: Score, parts: Mapping[str, Flags], evaluation: Evaluation, sealed: bool
) -> Score:
    parts = {name: part for name, part in parts.items() if part.any()}
    if not parts:
        return score
    is_targeted = np.logical_or.reduce([*parts.values()])
    rows, metric = evaluation.whole.only(is_targeted), evaluation.metric
    own = {name: part[is_targeted] for name, part in parts.items()}
    pooled = slices.sliced("targeted", {"(all)": is_targeted[is_targeted]}, rows, metric, sealed)
    return replace(
        score,
        targeted=slices.sliced("targeted", own, rows, metric, sealed),
        all_targeted=pooled[0] if pooled and len(parts) > 1 else None,
    )


def _with_values(score: Score, evaluation: Evaluation) -> Score:
    shown, sample, notes = evaluation.parts, evaluation.sample, score.notes
    if score.split in evaluation.snapshot.hidden:
        shown = slices.telling_no_row(shown, len(sample))
        if further := sum(max(len(parts) - 1, 0) for parts in shown.values()):
            notes += (f"These slices widen later intervals as {counted(further, 'look')} would.",)
    for by, parts in shown.items():
        if withheld := len(evaluation.parts[by]) - len(parts):
            notes += (
                f"Of {quoted(by)}, {counted(withheld, 'value is', 'values are')} not shown, since "
                f"that would tell of fewer than {slices.FEWEST_SEALED_ROWS} sealed rows.",
            )
    found = slices.by_values(shown, sample, evaluation.metric)
    return replace(score, slices=score.slices + found, notes=notes)


def further_figures(score: Score, snapshot: Snapshot) -> tuple[str, ...]:
    """A key for each slice of a sealed split, but for the first of a kind, which the rest imply."""
    if score.split not in snapshot.hidden:
        return ()
    kinds = Counter(part.by for part in score.slices)
    keys = [f"{kind} {number}" for kind, count in kinds.items() for number in range(1, count)]
    return (*keys, score.later.name) if score.later else tuple(keys)


def with_retired(score: Score, evaluation: Evaluation, snapshot: Snapshot) -> Score:
    """What the look's own refresh took out of the split, and the mistakes that it laid open."""
    if snapshot.later or not snapshot.commits[score.version - 1].settings.pays_at_once(score.split):
        return score
    score = replace(score, mistakes=() if score.feedback == MISTAKES else None)
    following = read_snapshot(snapshot.storage, score.version, snapshot.runner).later[:1]
    if not following or following[0].operation != "refresh":
        return score
    left = sum(move.rows for move in following[0].moves if move.source == score.split)
    if score.feedback != MISTAKES or (
        evaluation.metric.graded and evaluation.metric.range == "any"
    ):
        return replace(score, refreshed=left)
    after = read_snapshot(snapshot.storage, score.version + 1, snapshot.runner)
    with open_index(after) as index:
        places = index.db.sql(assignments(index)).to_arrow_table()
    is_open = [name for name in after.head.settings.splits.names if name not in after.hidden]
    shown = set(places.filter(pc.field("split").isin(is_open))["id"].to_pylist())
    rows = evaluation.whole
    wrong = rows.only(rows.wrong & np.array([id in shown for id in rows.ids], dtype=bool))
    return replace(score, refreshed=left, mistakes=tuple(wrong.as_mistakes()))
