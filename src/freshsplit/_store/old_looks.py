"""Looks of format 1, whose interval is for sampling alone."""

from collections.abc import Iterable
from dataclasses import asdict, replace
from decimal import Decimal
from typing import Any

from freshsplit._model.looks import Look
from freshsplit._rules.look_debt import looks_allowed
from freshsplit._scoring import allowance
from freshsplit._store.snapshot import Snapshot

_LATER_FIELDS = (
    "sampling_interval",
    "earlier_looks",
    "allowance",
    "sure",
    "notes",
    "graded",
    "all_targeted",
)
_SHARES = ("accuracy", "error", "balanced_accuracy", "f1", "precision", "recall", "roc_auc")


def from_format_1(look: Look, snapshot: Snapshot, before: Iterable[Look]) -> Look:
    """With the allowance for the looks that its rows had had, which `looks_left` tells."""
    if not (score := look.score):
        return look
    score = replace(score, sampling_interval=score.interval)
    settings = (snapshot.commits + snapshot.later)[look.version - 1].settings
    earlier = looks_allowed(look.rows, settings.tolerance) - score.looks_left - 1
    if not score.looks_left:  # a stale split may have had any number
        earlier = max(earlier, sum(each.times for each in before if each.split == look.split))
    if score.interval and earlier > 0 and look.split in settings.hidden:
        is_share = score.metric in _SHARES
        by = allowance.measured(score.interval, earlier, is_share / score.rows)
        low, high = allowance.moved(score.interval, by, score.lower_is_better, is_share)
        digits = max(_decimals(end) for end in score.interval)
        interval = round(low, digits), round(high, digits)
        score = replace(
            score, interval=interval, earlier_looks=earlier, allowance=allowance.MEASURED
        )
    return replace(look, score=score)


def as_format_1(look: Look, snapshot: Snapshot) -> dict[str, Any] | None:
    """Its record, if reading that would give it back whole."""
    record = {"format": 1, **asdict(look)}
    if any([record.pop("slices"), record.pop("again")]):
        return None
    if score := look.score:
        if score.earlier_looks or score.sure or score.notes or score.graded or not score.looks_left:
            return None
        if from_format_1(look, snapshot, ()) != look:
            return None
        record["score"] = {k: each for k, each in record["score"].items() if k not in _LATER_FIELDS}
    return record


def _decimals(number: float) -> int:
    return -int(Decimal(repr(number)).as_tuple().exponent)
