"""Feed batches through a real ledger, and note where every row is after each step."""

import tempfile
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from freshsplit._engines import open_engine
from freshsplit._inputs.sources import Hints, resolve_sources
from freshsplit._model.commit import History
from freshsplit._model.plan import Ints
from freshsplit._model.reading import Reading
from freshsplit._model.runner import Runner
from freshsplit._model.settings import Settings
from freshsplit._model.splits import RESERVE
from freshsplit._operations.intake import Request, take_in
from freshsplit._operations.refresh import refresh
from freshsplit._store.history import read_history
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
        history = History(Path(scratch), runner=Runner(caches=False))
        for batch in batches:
            take_in(
                history,
                resolve_sources(batch, Reading(), Hints()),
                Request(settings, tells_drift=False),
                dry_run=False,
            )
            history = replace(read_history(history.folder), runner=history.runner)
            settings = history.head.settings
        while history.head.sizes[RESERVE] and refresh(history, None, dry_run=False).moves:
            history = replace(read_history(history.folder), runner=history.runner)
        with open_engine(history) as engine:
            moves = engine.all_moves().to_pandas()
    levels = np.full((history.version, rows), NOWHERE, dtype=np.int8)
    level = pd.Index(settings.places).get_indexer(moves["place"])
    ids = moves["id"].astype(int).to_numpy()
    for step in range(history.version):
        made = moves["version"].to_numpy() == step + 1
        levels[step:, ids[made]] = level[made]
    return levels  # type: ignore[return-value]
