"""Score two models on the same rows, and say whether one is better."""

from collections.abc import Mapping
from dataclasses import replace

from freshsplit._model.scores import Comparison
from freshsplit._model.scoring import LADDER, PASS_FAIL
from freshsplit._operations.evaluate.request import ScoreRequest
from freshsplit._operations.evaluate.score import score
from freshsplit._scoring import allowance
from freshsplit._scoring.feedback import rounded
from freshsplit._scoring.intervals import difference
from freshsplit._store.snapshot import Snapshot
from freshsplit.errors import UsageError


def compare(snapshot: Snapshot, given: Mapping[str, object], request: ScoreRequest) -> Comparison:
    feedback = snapshot.head.settings.feedback_of(request.split)
    if feedback in (PASS_FAIL, LADDER):
        raise UsageError(
            f"The feedback on {request.split} is {feedback}, and a comparison would tell more.",
            "Compare on an open split, or score each model by itself.",
        )
    (first, one), (second, other) = score(snapshot, given, request)
    if request.dry_run:
        return Comparison(first, second, None, None, None, "Both sets of predictions fit.")
    metric, found = one.metric, difference(one.metric, one.sample, other.sample)
    value, sampling = rounded(found, metric)
    if found.interval is None:
        verdict = f"Nothing tells a difference from luck: {first.split} {found.lacks}."
        return Comparison(first, second, value, None, None, verdict)
    # Either model may be the one that earlier looks have shaped. A repeat adds nothing to them.
    looks = max(first.earlier_looks, second.earlier_looks)
    reach = allowance.measured(found.interval, looks, found.step)
    low, high = found.interval[0] - reach, found.interval[1] + reach
    winner = None
    if found.interval[0] <= 0 <= found.interval[1]:
        verdict = "No clear difference: luck alone could give this much."
    elif low <= 0 <= high:
        verdict = "No clear difference: luck and the earlier looks could give this much."
    else:
        pair = (first, second) if (found.value > 0) != first.lower_is_better else (second, first)
        winner, verdict = pair[0].name, f"{pair[0].name} is better than {pair[1].name}."
    _, interval = rounded(replace(found, interval=(low, high)), metric)
    return Comparison(first, second, value, interval, winner, verdict, sampling)
