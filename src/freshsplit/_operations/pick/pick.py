"""Pick rows to label: at random for the held-out splits, and by a model's doubt for training."""

from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from freshsplit._backends.protocol import Backend
from freshsplit._batch.source import open_joined
from freshsplit._inputs.frames import from_arrow
from freshsplit._inputs.models import Features
from freshsplit._model import progress
from freshsplit._model.plan import DRAWN, PICKED
from freshsplit._model.reading import Reading
from freshsplit._model.results import Picks, Share
from freshsplit._model.settings import Settings
from freshsplit._model.warnings import warn
from freshsplit._model.words import counted, fold, quoted_list
from freshsplit._operations.changes import blank_commit
from freshsplit._operations.maintain.caching import update_cache
from freshsplit._operations.pick import doubts, shares, sheet
from freshsplit._placement.pool import Pool
from freshsplit._scoring.spread import CANDIDATES, spread_out
from freshsplit._sql import sql
from freshsplit._store.draft import drafting
from freshsplit._store.format import MOVES
from freshsplit._store.snapshot import Snapshot
from freshsplit._values import answers
from freshsplit.errors import InputError, LedgerError

_FOR_SHORT_CLASSES = 0.1
"""Of the rows for training, at the most."""


@dataclass(frozen=True)
class PickRequest:
    rows: int
    predictions: object
    features: Features
    margin: float | None
    out: Path | None
    reading: Reading


def pick(snapshot: Snapshot, request: PickRequest, dry_run: bool) -> Picks:
    head = snapshot.head
    if not head.unlabelled:
        raise LedgerError(
            "No row waits for a label." if head.settings.label else "The ledger has no label.",
            "Add rows whose label is empty, or that have no label column."
            if head.settings.label
            else "Start one with --label, and leave that column empty.",
        )
    if request.out:
        sheet.check(request.out)
    progress.report("Picking", 0)
    with open_joined(snapshot, uses_cache=True) as backend:
        index, labels = backend.index, min(request.rows, head.unlabelled)
        needs = shares.plan(index, labels, request.margin)
        pool = Pool(index, needs.kept, request.predictions is not None)
        drawn = pool.draw(needs.budget.held_out)
        training = _for_training(backend, pool, labels - drawn, request)
        total = drawn + training.rows
        _check(total, request.rows, head.unlabelled - pool.size)
        parts = (*needs.told(drawn), training)
        if head.boundaries:
            parts = _by_time(pool.count(DRAWN), training, total, head.settings)
        if dry_run:
            return Picks(snapshot.version + 1, total, parts, None, (), dry_run)
        least = {
            name: max(rows, head.least.get(name, 0)) for name, rows in needs.budget.least.items()
        }
        commit = blank_commit(snapshot, "pick", head.settings)
        commit = replace(
            commit, picked=total, least={} if head.settings.time else {**head.least, **least}
        )
        progress.report("Writing the rows", 0.6)
        ids = [
            id for (id,) in index.db.execute(f"SELECT id FROM {pool.taken} ORDER BY id").fetchall()
        ]
        found = sheet.Sheet(index, pool.taken)
        frame, text = from_arrow(found.typed, "pandas"), "" if request.out else found.as_csv()
        written = found.writing(request.out) if request.out else nullcontext()
        with written, drafting(snapshot) as draft:
            made = draft.commit(replace(commit, moves_file=draft.write(MOVES, pool.write_moves)))
    update_cache(made)
    file = str(request.out) if request.out else None
    return Picks(made.version, total, parts, file, tuple(ids), dry_run)._with_rows(frame, text)


def _by_time(drawn: int, training: Share, total: int, settings: Settings) -> tuple[Share, ...]:
    """A row's time decides its split, so no budget can."""
    reason = "at random from the held-out periods and later ones; their time decides their split"
    earlier = training.reason if total > drawn else "no row of its period waits"
    return Share(settings.splits.names[-1], drawn, reason), Share(
        training.split, total - drawn, earlier
    )


def _for_training(backend: Backend, pool: Pool, count: int, request: PickRequest) -> Share:
    """What a model does not choose is filled up at random."""
    lowest, reasons, rows = backend.index.settings.places[0], list[str](), 0
    if request.predictions is not None and not pool.is_parted:
        warn("Until the periods are known, and in a cycle, every row is drawn at random.")
    elif request.predictions is not None and count:
        rows, reasons = _by_doubt(backend, pool, count, request)
    filled = 0
    if pool.is_parted and rows < count:
        ids = pool.first(pool.left(for_training=True), "draw, id", count - rows)
        filled = pool.take(ids, PICKED).rows
    if rows + filled < count:
        filled += pool.draw(count - rows - filled, False if pool.is_parted else None)
    if filled:
        hint = ", since no predictions were given" * (request.predictions is None)
        reasons.append(f"{filled:,} at random" if rows else f"at random{hint}")
    return Share(lowest, rows + filled, "; ".join(reasons) or "the held-out splits take them all")


def _by_doubt(
    backend: Backend, pool: Pool, count: int, request: PickRequest
) -> tuple[int, list[str]]:
    index, among = backend.index, pool.left(for_training=True)
    if not sql.has_rows(index.db, among):
        return 0, []
    short, given = shares.short_classes(index), request.predictions
    found = doubts.read(backend, given, among, request.features, request.reading, [*short])
    if not found.table.rows:
        raise InputError(
            "The predictions have none of the rows that could be picked for training.",
            "Predict the rows that wait; `freshsplit export DIR --with-reserve` has them.",
        )

    def first(order: str, rows: int) -> list[str]:
        left = f"(FROM {pool.left(for_training=True)} JOIN {found.table} USING (id))"
        return [*dict.fromkeys(pool.first(left, f"{order} DESC, draw", rows))]

    rows, served, room = 0, [], int(count * _FOR_SHORT_CLASSES)
    columns, likeliest = {fold(name): at for at, name in enumerate(found.classes)}, list[str]()
    for name in [name for name in short if fold(name) in columns][:room]:
        each = min(short[name], max(room // len(columns), 1))
        likeliest += first(f"p{columns[fold(name)]}", each)
        served.append(name)
    if likeliest:
        rows = pool.take(likeliest, PICKED).rows
    ids = first("doubt", CANDIDATES * (wanted := count - rows))
    if len(ids) > wanted and (cells := answers.described(index, ids)).num_columns:
        ids = [ids[at] for at in spread_out(cells.to_pandas(), wanted)]
    reasons = ["those that the model is least sure of, spread out"]
    if rows:
        reasons.append(f"{rows:,} for classes that are short: {quoted_list(served, most=3)}")
    return rows + pool.take(ids[:wanted], PICKED).rows, reasons


def _check(total: int, asked: int, handed_out: int) -> None:
    cause = "are duplicates of rows that are labelled or picked"
    if handed_out:
        cause = f"have been picked before ({handed_out:,}), or are duplicates"
    if not total:
        raise LedgerError(
            f"The rows that wait {cause}.",
            "Add their labels. `freshsplit export DIR --with-reserve` has them all.",
        )
    if total < asked:
        warn(f"Only {counted(total)} could be picked. Any others that wait {cause}.")
