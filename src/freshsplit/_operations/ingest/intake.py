"""Take in a batch: the work that `init`, `add` and `split` share."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from freshsplit._backends import open_backend
from freshsplit._backends.protocol import Backend
from freshsplit._batch.admitted import Admitted
from freshsplit._batch.keyed import Keyed
from freshsplit._batch.loaded import load
from freshsplit._batch.pieces import Piece
from freshsplit._inputs.sources import Source
from freshsplit._model import progress
from freshsplit._model.commit import Commit, Part, Values
from freshsplit._model.results import Change, Drift
from freshsplit._model.words import fold
from freshsplit._operations.changes import as_change, nothing_to_do, planned, write_moves
from freshsplit._operations.ingest import outcomes, sync
from freshsplit._operations.ingest.known_files import hold_down_edited
from freshsplit._operations.ingest.matching import match, prepare
from freshsplit._operations.ingest.request import BatchRequest
from freshsplit._operations.ingest.sizing import size
from freshsplit._operations.maintain.caching import update_cache
from freshsplit._placement import waiting
from freshsplit._placement.adoption import adopt
from freshsplit._placement.batch import correct, deal, join, remove_absent
from freshsplit._placement.placement import Placement
from freshsplit._placement.working_rows import WorkingRows
from freshsplit._store.draft import Draft, drafting
from freshsplit._store.format import VALUES
from freshsplit._store.memo import write_memo
from freshsplit._store.snapshot import Snapshot


class Placed(NamedTuple):
    commit: Commit
    keyed: Keyed
    placement: Placement
    drift: Drift | None


def take_in(
    snapshot: Snapshot, sources: Sequence[Source], request: BatchRequest, dry_run: bool
) -> Change:
    with open_backend(snapshot, uses_cache=bool(snapshot.commits)) as backend:
        placed = place(backend, sources, request)
        batch = placed if isinstance(placed, Admitted) else placed.keyed.batch
        made = None if dry_run or isinstance(placed, Admitted) else _store(snapshot, placed)
    if request.settings.files and not (dry_run or batch.arrival.purged):
        write_memo((made or snapshot).storage, sources[0].hints.memo)
    if isinstance(placed, Admitted):
        return nothing_to_do(snapshot, "add", dry_run, placed.arrival.known)
    if made:
        update_cache(made)
        if placed.keyed.signatures:
            placed.keyed.signatures.save(made)
    return replace(as_change(placed.commit, snapshot.commits, dry_run), drift=placed.drift)


def place(backend: Backend, sources: Sequence[Source], request: BatchRequest) -> Placed | Admitted:
    """The steps of "Adding a batch" in docs/workflows.md. Nothing is written.

    A batch that changes nothing comes back as it was admitted.
    """
    # Match: rows that the ledger already holds are skipped, or else label or correct it.
    progress.report("Reading", 0)
    batch, choice = match(load(backend, sources), request)
    if not (batch.pieces or request.sync):
        return batch
    keyed, commit, adoption = prepare(batch, request, choice)

    progress.report("Placing rows", 0.35)
    sizes, new = size(keyed, commit, request), sum(batch.arrival.new)
    kinds = backend.index.snapshot.kinds | {commit.version: request.kind}
    rows = WorkingRows(backend.index, commit.settings, kinds, sizes.debt, keyed.table, request.sync)
    if request.sync:
        remove_absent(rows)
        if not request.force:
            sync.refuse_truncated(batch, *rows.count_samples())
    if new and request.settings.files and not (rows.is_first or request.settings.time):
        hold_down_edited(batch, rows)
    waiting.sort_out(rows)
    correct(rows)
    if not (new or rows.tombstones.added):
        return batch

    if not (plan := adoption and adopt(rows, adoption, sizes.settings)):
        # Join: rows of a known group or duplicate go where it is.
        join(rows, sizes.settings, sizes.entering)
        # Dump and waterfall: the others are dealt, and old rows trickle down.
        plan = deal(rows, sizes.settings, sizes.entering, sizes.debt.owed, request.hold_out)

    placement = Placement(rows, plan, sum(batch.loaded.sizes))
    placed = planned(replace(commit, batch=sizes.batch), placement)
    outcomes.review(batch, placement, placed)
    return Placed(placed, keyed, placement, sizes.drift)


def place_first(backend: Backend, sources: Sequence[Source], request: BatchRequest) -> Placed:
    placed = place(backend, sources, request)
    assert isinstance(placed, Placed), "a first batch has new rows, or is refused"
    return placed


def _store(snapshot: Snapshot, placed: Placed) -> Snapshot:
    pieces = placed.keyed.batch.pieces
    with drafting(snapshot) as draft:
        progress.report("Writing the ledger", 0.5)
        parts = tuple(_write_part(snapshot, draft, placed, piece) for piece in pieces)
        commit = replace(placed.commit, parts=parts)
        return draft.commit(write_moves(draft, commit, placed.placement))


def _write_part(snapshot: Snapshot, draft: Draft, placed: Placed, piece: Piece) -> Part:
    keyed, layout = placed.keyed, placed.keyed.batch.layout
    file = draft.write(VALUES, partial(keyed.write_values, piece))
    # Reading a few narrow columns is quicker than working their checksums out again.
    written = snapshot.path_of(file) if layout.omitted else None
    values = Values(file, keyed.digest(piece, placed.commit.local_columns, written))
    source, apart = keyed.batch.loaded.sources[piece.source], [*map(fold, layout.omitted_names)]
    features = {name: each for name, each in source.features.items() if fold(name) not in apart}
    origin = source.name, source.format, source.reading
    return Part(*origin, layout.stored(piece.columns), values, features, piece.omitted(layout))
