"""How a ledger's labels are to be read for a score, and what is known of their rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from freshsplit._inputs import hugging_face
from freshsplit._keys.index import Index, open_index
from freshsplit._model.looks import Look
from freshsplit._model.plan import Floats, Ints
from freshsplit._model.settings import MULTILABEL
from freshsplit._scoring.classes import Classes
from freshsplit._scoring.predictions import Decoded
from freshsplit._scoring.rows import LabelsAndPredictions
from freshsplit._store.snapshot import Snapshot
from freshsplit._values import answers


def with_label_forms(snapshot: Snapshot) -> Snapshot:
    """A version of format 1 does not say that its labels are vectors, or that -1 is none."""
    settings = snapshot.head.settings
    if hugging_face.is_coded(settings.label, hugging_face.merged(snapshot.features)):
        settings = replace(settings, no_label=hugging_face.NO_LABEL)
    if settings.task == MULTILABEL and not settings.vector:
        with open_index(snapshot) as index:
            settings = replace(settings, label_width=answers.label_width(index))
    return snapshot if settings == snapshot.head.settings else snapshot.with_settings(settings)


def classes_of(index: Index, only_open: bool) -> Classes:
    settings = index.settings
    found = answers.classes(index) if settings.has_classes else {}
    return Classes(found, settings.has_several_labels, only_open, settings.vector)


def beside_labels(
    index: Index,
    split: str,
    known: pa.Table,
    classes: tuple[str, ...],
    decoded: Decoded,
    looks: Sequence[Look],
) -> LabelsAndPredictions:
    """`known` is what `answers.of_split` gives."""
    ids, batch, unit, stratum, time, since = (
        known[name].to_numpy() for name in ("id", "batch", "unit", "stratum", "time", "since")
    )
    return LabelsAndPredictions(
        *(classes, ids, batch, unit),
        **decoded._asdict(),
        stratum=stratum,
        time=time if index.settings.time else None,
        looks=_figures_since(since, looks) if split in index.snapshot.hidden else None,
    )


def _figures_since(since: Ints, looks: Sequence[Look]) -> Floats:
    """How many figures have been told of each row, from the version at which it came."""
    figures = np.array([look.times + len(look.slices) for look in looks] + [0], dtype=float)
    later = np.cumsum(figures[::-1])[::-1]
    return later[np.searchsorted([look.version for look in looks], since)]
