"""One model's predictions on one version of a split, marked and ready to be scored."""

from dataclasses import dataclass

from freshsplit._model.commit import History
from freshsplit._model.plan import Census
from freshsplit._operations.freshness import Entries
from freshsplit._scoring.metrics import Metric
from freshsplit._scoring.rows import LabelsAndPredictions


@dataclass(frozen=True)
class Evaluation:
    name: str
    history: History
    entries: Entries
    census: Census
    """Of the sample batches."""
    metric: Metric
    mark: float | None
    whole: LabelsAndPredictions
    sample: LabelsAndPredictions
    """Without the rows of targeted batches."""
    fingerprint: str
    rows_digest: str
