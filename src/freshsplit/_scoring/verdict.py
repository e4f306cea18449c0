"""Whether one of two models is better, whether that meets a requirement, and what would tell."""

from dataclasses import replace

from freshsplit._model.scores import Comparison
from freshsplit._scoring import allowance
from freshsplit._scoring.feedback import rounded
from freshsplit._scoring.intervals import Estimate
from freshsplit._scoring.metric import Metric
from freshsplit._scoring.power import rows_to_settle


def judged(blank: Comparison, found: Estimate, metric: Metric, looks: float) -> Comparison:
    """`found` is the first's score less the second's."""
    first, second = blank.first, blank.second
    value, sampling = rounded(found, metric)
    result = replace(
        blank, difference=value, earlier_looks=looks, passed=False if blank.require else None
    )
    if not (found.interval and sampling):
        verdict = f"Nothing tells a difference from luck: {first.split} {found.lacks}."
        return replace(result, verdict=verdict)
    # Either model may be the one that the looks have shaped.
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
    result = replace(
        result, interval=interval, sampling_interval=sampling, winner=winner, verdict=verdict
    )
    # What the second may have lost against the first, at the least and at the most.
    sign, margin = -1 if first.lower_is_better else 1, blank.margin or 0
    least, most = sorted((sign * low, sign * high))
    if blank.require:
        result = replace(result, passed=most < margin)
    if least <= margin <= most and (gap := abs(sign * value - margin)) > 1e-12:
        # From the figures as they are shown, or its digits would tell more than they do.
        needed = rows_to_settle(gap, sampling, first.rows, looks, found.step)
        result = replace(result, rows_needed=needed, more_rows=needed - first.rows)
    return result
