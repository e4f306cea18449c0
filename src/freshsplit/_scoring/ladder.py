"""The ladder of Blum and Hardt (2015): a score is reported only if it clearly beats the best."""

import math
from dataclasses import dataclass

from freshsplit._scoring.intervals import Estimate, difference
from freshsplit._scoring.metric import Metric
from freshsplit._scoring.results import Results
from freshsplit._scoring.rows import LabelsAndPredictions


@dataclass(frozen=True)
class Best:
    reported: float
    kept: Results | None = None


def climbs(found: Estimate, metric: Metric, rows: LabelsAndPredictions, best: Best) -> bool:
    """By a standard error of the difference, which is paired on the rows that both have met."""
    bar, step, kept = best.reported, found.error, best.kept
    if kept is not None and kept.classes == rows.classes:
        bar, new = kept.value, rows.only(kept.has(rows.ids))
        if len(new) > 1:
            old = kept.beside(new)
            paired, share = difference(metric, new, old), len(new) / len(rows)
            if paired.interval:
                step = math.hypot(share * paired.error, math.sqrt(1 - share) * found.error)
                if len(new) == len(rows) == len(kept.ids):  # labels may have been corrected
                    bar = found.value - paired.value
    gain = bar - found.value if metric.lower_is_better else found.value - bar
    return gain > step
