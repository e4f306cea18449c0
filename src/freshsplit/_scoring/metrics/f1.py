"""The harmonic mean of precision and recall."""

import numpy as np
from sklearn.metrics import f1_score

from freshsplit._scoring.metric import Metric, Shares
from freshsplit._scoring.metrics._by_class import Events, averaged, labelled, predicted, shares
from freshsplit._scoring.rows import LabelsAndPredictions


def metric(positive: str | None) -> Metric:
    return Metric(
        "f1",
        lambda rows: averaged(f1_score, rows, positive),
        "share",
        positive=positive,
        shares=lambda rows: _shares(rows, positive),
    )


def _shares(rows: LabelsAndPredictions, positive: str | None) -> Shares:
    """F1 is no share itself, but rises with that of the hits among all hits and mistakes."""
    truths, guesses = labelled(rows), predicted(rows)
    is_false = ~guesses.is_hit
    events = Events(
        np.append(truths.row, guesses.row[is_false]),
        np.append(truths.of_class, guesses.of_class[is_false]),
        np.append(truths.is_hit, guesses.is_hit[is_false]),
    )
    return shares(events, rows, positive)._replace(as_score=lambda share: 2 * share / (1 + share))
