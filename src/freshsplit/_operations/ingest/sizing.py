"""Work out what the settings leave to each batch: an automatic dump share and reserve."""

from dataclasses import replace
from typing import NamedTuple

from freshsplit._batch.keyed import Keyed
from freshsplit._model.commit import Batch, Commit
from freshsplit._model.plan import LookDebt
from freshsplit._model.results import Drift
from freshsplit._model.settings import Settings
from freshsplit._model.splits import RESERVE
from freshsplit._rules.look_debt import automatic_reserve, look_debt
from freshsplit._store.looks import read_looks


class Sizes(NamedTuple):
    settings: Settings
    """With numbers for what is `auto`."""
    batch: Batch | None
    """With the dump share that was chosen."""
    debt: LookDebt
    drift: Drift | None


def size(keyed: Keyed, commit: Commit, tells_drift: bool) -> Sizes:
    snapshot, settings, batch = keyed.batch.index.snapshot, commit.settings, commit.batch
    is_sample = batch is not None and batch.kind == "sample"
    looks = read_looks(snapshot) if snapshot.commits and is_sample else []
    by_drift = settings.dump_share == "auto" and is_sample and not settings.time
    drift = _drift(keyed) if batch and snapshot.commits and (by_drift or tells_drift) else None
    if batch and by_drift and snapshot.commits:
        from freshsplit._rules.drift import dump_share

        share = dump_share(drift, batch.rows, snapshot.head.sizes[settings.splits.names[-1]])
        settings, batch = (
            replace(settings, dump_share=share),
            replace(batch, dump_share=float(share)),
        )
    if settings.reserve == "auto":
        kept = snapshot.head.sizes[RESERVE] if snapshot.commits else 0
        if batch and is_sample:
            samples = (at for at, kind in snapshot.kinds.items() if kind == "sample")
            kept = automatic_reserve(commit.settings, looks, max(samples, default=0), batch.rows)
        settings = replace(settings, reserve=kept)
    debt = look_debt(snapshot.commits, looks)
    # Where nothing is owed, rows that have had more looks are like the others.
    return Sizes(settings, batch, debt if any(debt.owed.values()) else LookDebt(), drift)


def _drift(keyed: Keyed) -> Drift | None:
    from freshsplit._rules.drift import measure, sample_size

    if not (layout := keyed.batch.layout).compared:
        return None
    counts = keyed.count_values(sample_size(len(layout.compared)))
    return measure({layout.names[at]: found for at, found in counts.items()})
