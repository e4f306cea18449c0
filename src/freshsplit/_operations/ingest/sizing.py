"""Work out what the settings leave to each batch: an automatic dump share and reserve."""

from dataclasses import replace
from typing import NamedTuple

from freshsplit._batch.keyed import Keyed
from freshsplit._model.commit import Batch, Commit
from freshsplit._model.plan import LookDebt
from freshsplit._model.results import Drift
from freshsplit._model.settings import Settings
from freshsplit._model.splits import ASIDE, NEW, RESERVE
from freshsplit._operations.ingest.request import BatchRequest
from freshsplit._rules.look_debt import automatic_reserve, look_debt
from freshsplit._store.looks import read_looks


class Sizes(NamedTuple):
    settings: Settings
    """With numbers for what is `auto`."""
    batch: Batch | None
    """With the dump share that was chosen."""
    debt: LookDebt
    drift: Drift | None
    entering: int
    """The rows to place: new ones, and those whose wait for a label has ended."""


def size(keyed: Keyed, commit: Commit, request: BatchRequest) -> Sizes:
    snapshot, settings, batch = keyed.batch.index.snapshot, commit.settings, commit.batch
    entering = keyed.entering(waits=request.kind == "sample" and settings.needs_labels)
    rows, is_sample = entering.rows, entering.rows and request.kind == "sample"
    looks = read_looks(snapshot) if snapshot.commits and is_sample else []
    by_drift = settings.dump_share == "auto" and is_sample and not settings.time
    tells = rows and snapshot.commits and (by_drift or request.tells_drift)
    drift = _drift(keyed, entering) if tells else None
    if by_drift and snapshot.commits:
        from freshsplit._rules.drift import dump_share

        share = dump_share(drift, rows, snapshot.head.sizes[settings.splits.names[-1]])
        settings = replace(settings, dump_share=share)
        batch = batch and replace(batch, dump_share=float(share))
    if settings.reserve == "auto":
        kept = snapshot.head.sizes[RESERVE] if snapshot.commits else 0
        if is_sample:
            dealt = (c.version for c in snapshot.commits if _has_dealt(c))
            kept = automatic_reserve(commit.settings, looks, max(dealt, default=0), rows)
        settings = replace(settings, reserve=kept)
    debt = look_debt(snapshot.commits, looks)
    # Where nothing is owed, rows that have had more looks are like the others.
    return Sizes(settings, batch, debt if any(debt.owed.values()) else LookDebt(), drift, rows)


def _has_dealt(commit: Commit) -> bool:
    if commit.labelled or not (commit.batch and commit.batch.kind == "sample"):
        return bool(commit.labelled)
    return any(move.source == NEW and move.target != ASIDE for move in commit.moves)


def _drift(keyed: Keyed, rows: str) -> Drift | None:
    from freshsplit._rules.drift import measure, sample_size

    if not (layout := keyed.batch.layout).compared:
        return None
    counts = keyed.count_values(rows, sample_size(len(layout.compared)))
    drift = measure({layout.names[at]: found for at, found in counts.items()})
    # To say that there is none would speak of columns that were not compared.
    is_whole = {*layout.omitted}.isdisjoint([*layout.content, *layout.beside])
    return drift if is_whole or (drift and drift.columns) else None
