"""Before a ledger is served: from then on rows move without regard to their class.

Sealed rows whose class shows in the earlier moves fall to an open split.
"""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from freshsplit._keys import counts
from freshsplit._keys.index import open_index
from freshsplit._model.contest import SERVE
from freshsplit._model.plan import Counts, Ints, PlacedUnits
from freshsplit._model.refusals import RefusedError
from freshsplit._model.results import Change
from freshsplit._model.settings import Settings
from freshsplit._model.splits import RESERVE
from freshsplit._model.words import listed
from freshsplit._operations.changes import as_change, blank_commit, planned, write_moves
from freshsplit._operations.contest.tokens import holders
from freshsplit._operations.maintain.caching import update_cache
from freshsplit._placement import edits
from freshsplit._rules import exposure
from freshsplit._rules.strata import parts
from freshsplit._store.draft import drafting
from freshsplit._store.looks import read_looks
from freshsplit._store.snapshot import Snapshot

_GUESSABLE = 2**48


def blind(snapshot: Snapshot, settings: Settings, force: bool) -> Change:
    """`settings` are those to be served with."""
    settings = replace(settings, served=True)
    with open_index(snapshot, uses_cache=True) as index:
        classes = _count_classes(counts.by_cell(index, strata=True), settings)
        placement = edits.lower(index, settings, lambda its: _safe_levels(its, snapshot, classes))
        moves = placement.moves
        commit = planned(blank_commit(snapshot, SERVE if moves else "set", settings), placement)
        if not force:
            _refuse_heavy_loss(snapshot, commit.sizes)
        with drafting(snapshot) as draft:
            made = draft.commit(write_moves(draft, commit, placement) if moves else commit)
    update_cache(made)
    return as_change(commit, snapshot.commits)


def _safe_levels(units: PlacedUnits, snapshot: Snapshot, classes: int) -> Ints:
    settings = snapshot.head.settings
    sealed = range(settings.places.index(snapshot.hidden[0]), settings.places.index(RESERVE))
    levels, highest_open = units.level, sealed.start - 1
    if abs(settings.seed) < _GUESSABLE:
        levels = exposure.by_draws(units, sealed.start)
        # What modellers have seen of the edges between hidden places cannot be taken back.
        has_edges = len(sealed) > 1 or any(commit.sizes[RESERVE] for commit in snapshot.commits)
        if has_edges and _has_been_served(snapshot):
            levels = np.minimum(levels, highest_open)
    is_few = exposure.came_with_few(units, snapshot.commits, sealed.start, classes)
    levels = np.where(is_few, highest_open, levels)
    if (levels == units.level).all():
        return levels
    samples = [batch for batch, kind in snapshot.kinds.items() if kind == "sample"]
    return exposure.refilled(units, levels, sealed, np.isin(units.batch, samples))


def _count_classes(cells: Counts, settings: Settings) -> int:
    found = {part for cell in cells for part in parts(cell.stratum, settings)}
    return sum(part.column == 0 for part in found)


def _has_been_served(snapshot: Snapshot) -> bool:
    """A server turns `refresh_on_look` on as a version, and names each look after its holder."""
    names = tuple(f"{holder.name}/" for holder in holders(snapshot.folder))
    was_set = any(
        now.operation == "set" and now.settings.refresh_on_look > before.settings.refresh_on_look
        for before, now in pairwise(snapshot.commits)
    )
    scores = (look.score for look in read_looks(snapshot) if look.score)
    return bool(names) and (was_set or any(score.name.startswith(names) for score in scores))


def _refuse_heavy_loss(snapshot: Snapshot, sizes: dict[str, int]) -> None:
    sealed = snapshot.head.settings.sealed or ()
    had, left = (sum(each[name] for name in sealed) for each in (snapshot.head.sizes, sizes))
    if 2 * left < had:
        raise RefusedError(
            f"From the way that rows were placed, modellers could work out sealed labels. Only "
            f"{left:,} of the {had:,} rows of {listed(sealed)} could stay sealed.",
            "If no model has been trained on it, start again with all the rows in one `freshsplit "
            "init`, and --seed random. Or let the other rows fall to an open split with "
            "`freshsplit serve --force`, and add new ones.",
        )
