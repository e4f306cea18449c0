"""Split once, as `init` would, and keep no ledger."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from freshsplit._backends import open_backend
from freshsplit._backends.protocol import Rows
from freshsplit._inputs import frames, hugging_face
from freshsplit._model import duplicates
from freshsplit._model.results import Export
from freshsplit._model.runner import SPARK, Runner, is_spark_frame
from freshsplit._model.settings import flag
from freshsplit._model.splits import RESERVE
from freshsplit._model.warnings import warn
from freshsplit._model.words import counted, listed
from freshsplit._operations.ingest.intake import Placed, place_first
from freshsplit._operations.ingest.request import first_batch
from freshsplit._operations.output.export import Origin, write_files
from freshsplit._store.snapshot import Snapshot
from freshsplit._values.output import UNSEALED, Seal
from freshsplit.errors import InputError, UsageError

_FOR_SCORING = ("sealed", "feedback", "metric", "pass_mark", "strict", "refresh_on_look")


def split(
    data: object, given: Mapping[str, Any], out: Path | None, format: str | None, runner: Runner
) -> Export | tuple[Any, ...]:
    """Files also go to the rows in no split, since nothing else records them."""
    if format is not None and out is None:
        raise UsageError("format is that of the files in out.", "Give a folder as out.")
    if idle := [flag(name) for name in _FOR_SCORING if given.get(name) not in (None, False)]:
        raise UsageError(
            f"Without a ledger nothing is sealed or scored, so this cannot apply: {listed(idle)}.",
            "Leave it out, or use `freshsplit init`.",
        )
    if given.get("keep") is not None:
        raise UsageError("--keep says what a ledger stores, and there is none.", "Leave it out.")
    data = data if out else frames.in_memory(data)
    is_one_frame = out is None and not isinstance(data, str | list | tuple | PathLike | Mapping)
    sources, request = first_batch(data, given, is_stored=not is_one_frame)
    with open_backend(Snapshot(runner=runner)) as backend:
        placed = place_first(backend, sources, replace(request, is_stored=False))
        commit, names = placed.commit, placed.commit.settings.splits.names
        if commit.unlabelled and not all(commit.sizes[name] for name in names):
            raise InputError(
                f"Too few rows have a label to fill the splits: {commit.unlabelled:,} have none.",
                "Leave out --label, or let the rows wait for theirs with `freshsplit init`.",
            )
        if out is not None:
            places = [name for name, rows in commit.sizes.items() if rows]
            origin = Origin(sources[0].format, [source.features for source in sources])
            made = write_files(partial(_rows, placed), commit.settings, places, out, format, origin)
            return replace(made, duplicates=duplicates.summary(commit.settings, commit.columns))
        if waiting := commit.sizes[RESERVE]:
            warn(f"Left out {counted(waiting)} that a ledger would keep in its reserve.")
        if commit.unlabelled:
            warn(f"Left out {counted(commit.unlabelled)} without a label.")
        if is_one_frame and not is_spark_frame(data):
            return tuple(
                frames.take(data, np.flatnonzero(placed.placement.is_in(n))) for n in names
            )
        parts = [_rows(placed, name, UNSEALED, True) for name in names]
        if is_one_frame:
            return tuple(frames.like_spark(part.frame(SPARK), data) for part in parts)
        if isinstance(data, Mapping) and all(map(hugging_face.is_dataset, data.values())):
            features = hugging_face.merged(source.features for source in sources)
            return tuple(hugging_face.from_arrow(part.frame("arrow"), features) for part in parts)
        return tuple(part.frame(None) for part in parts)


def _rows(placed: Placed, place: str, _: Seal, typed: bool) -> Rows:
    return placed.keyed.rows(placed.placement.is_in(place), typed)
