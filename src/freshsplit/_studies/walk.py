"""Feed batches through a real ledger, and note where every row is after each step."""

import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from freshsplit._inputs.sources import Hints, resolve_sources
from freshsplit._keys.index import open_index
from freshsplit._model.plan import Ints
from freshsplit._model.reading import Reading
from freshsplit._model.runner import Runner
from freshsplit._model.settings import Settings
from freshsplit._model.splits import RESERVE
from freshsplit._operations.edit.refresh import refresh
from freshsplit._operations.ingest.intake import take_in
from freshsplit._operations.ingest.request import BatchRequest
from freshsplit._store.snapshot import Snapshot
from freshsplit._store.storage import storage_at
from freshsplit._store.versions import read_snapshot
from freshsplit.errors import FreshsplitWarning

NOWHERE = -1


def walk(batches: Sequence[pd.DataFrame], settings: Settings, rows: int) -> Ints:
    """By step and row, the level of its place: NOWHERE before it arrives, and while it is aside.

    A row's id is its number among `rows`. After the last batch, refreshes empty the reserve.
    """
    with (
        tempfile.TemporaryDirectory(prefix="freshsplit-") as scratch,
        warnings.catch_warnings(action="ignore", category=FreshsplitWarning),
    ):
        snapshot = Snapshot(storage=storage_at(Path(scratch)), runner=Runner(caches=False))
        for batch in batches:
            take_in(
                snapshot,
                resolve_sources(batch, Reading(), Hints()),
                BatchRequest(settings, tells_drift=False),
                dry_run=False,
            )
            snapshot = read_snapshot(snapshot.storage, None, snapshot.runner)
            settings = snapshot.head.settings
        while snapshot.head.sizes[RESERVE] and refresh(snapshot, None, dry_run=False).moves:
            snapshot = read_snapshot(snapshot.storage, None, snapshot.runner)
        with open_index(snapshot) as index:
            moves = index.db.sql(f"SELECT id, version, place FROM {index.moves}").df()
    levels = np.full((snapshot.version, rows), NOWHERE, dtype=np.int8)
    level = pd.Index(settings.places).get_indexer(moves["place"])
    ids = moves["id"].astype(int).to_numpy()
    for step in range(snapshot.version):
        made = moves["version"].to_numpy() == step + 1
        levels[step:, ids[made]] = level[made]
    return levels  # type: ignore[return-value]
