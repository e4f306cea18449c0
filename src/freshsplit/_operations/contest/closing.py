"""Close a contest: rank each modeller's latest entry on the highest split."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from freshsplit._backends import open_backend
from freshsplit._model.contest import Closing
from freshsplit._model.refusals import RefusedError
from freshsplit._model.scores import Leaderboard
from freshsplit._model.scoring import EXACT
from freshsplit._model.urls import Location
from freshsplit._model.warnings import collected_warnings
from freshsplit._model.words import counted, listed
from freshsplit._operations.contest.tokens import holders
from freshsplit._operations.evaluate.labels import classes_of, with_label_forms
from freshsplit._operations.evaluate.leaderboard import board_of
from freshsplit._operations.evaluate.predictions import PredictionReader
from freshsplit._operations.evaluate.request import ScoreRequest
from freshsplit._operations.evaluate.score import attempt, record
from freshsplit._store import entries, server_folder
from freshsplit._store.entries import Entry
from freshsplit._store.looks import read_looks
from freshsplit._store.snapshot import Snapshot
from freshsplit._store.storage import storage_at
from freshsplit._store.versions import read_snapshot
from freshsplit.errors import InputError


def close(folder: Location, force: bool, dry_run: bool) -> Closing:
    """Closing again gives the same ranking, and counts no look."""
    with server_folder.write_lock(folder):
        snapshot = read_snapshot(storage_at(folder))
        if closed := entries.read_closing(snapshot):
            return closed
        split, found = snapshot.head.settings.held_out[-1], _entries(snapshot)
        faults = {entry.model: _fault(snapshot, entry, split) for entry in found}
        unranked = {model: fault for model, fault in faults.items() if fault}
        fit = [entry for entry in found if entry.model not in unranked]
        closing = Closing(split, tuple(entry.model for entry in fit), unranked, None, dry_run)
        if dry_run:
            return closing
        if unranked and not (force and fit):
            raise RefusedError(
                f"{counted(len(unranked), 'entry', 'entries')} cannot be ranked, since {split} has "
                f"changed: {listed(list(unranked))}.",
                "Let them submit again" + (", or close without them by --force." if fit else "."),
            )
        closing = replace(closing, ranking=_rank(_on_final_terms(snapshot), fit, split))
        entries.write_closing(snapshot, closing)
    return closing


def check_covers(
    snapshot: Snapshot, file: Path, request: ScoreRequest, places: Sequence[str]
) -> None:
    """Make the checks that cost no look. The score that follows gives their warnings."""
    snapshot = with_label_forms(snapshot)
    with open_backend(snapshot) as backend, collected_warnings():
        classes = classes_of(backend.index, request.open_classes)
        for place in filter(snapshot.head.sizes.get, places):
            asked = ScoreRequest(place, reading=request.reading, is_served=True)
            PredictionReader(backend, classes, asked).read(file.name, file)


def _entries(snapshot: Snapshot) -> list[Entry]:
    """Those of tokens that are still good, the earliest first."""
    names = [holder.name for holder in holders(snapshot.folder) if not holder.revoked]
    if not (found := [each for name in names if (each := entries.read_entry(snapshot, name))]):
        raise RefusedError(
            "There is no entry to rank.",
            "An entry is a modeller's latest submission, where a split lies above the scored one.",
        )
    return sorted(found, key=lambda entry: entry.time)


def _fault(snapshot: Snapshot, entry: Entry, split: str) -> str | None:
    request = ScoreRequest(split, reading=entry.reading)
    try:
        check_covers(snapshot, entries.file_of(snapshot, entry), request, [split])
    except InputError as error:
        return str(error).partition("\n")[0]
    return None


def _on_final_terms(snapshot: Snapshot) -> Snapshot:
    """All entries meet the same rows, and each is told its score, whatever gate it has failed."""
    terms = replace(
        snapshot.head.settings, feedback=EXACT, pass_mark=None, strict=False, refresh_on_look=False
    )
    return snapshot.with_settings(terms)


def _rank(snapshot: Snapshot, fit: Sequence[Entry], split: str) -> Leaderboard:
    """By the scores before rounding. In a tie, the earlier entry wins."""
    exact, rivals = {}, [entry.model for entry in fit]
    for entry in fit:
        given = {entry.model: entries.file_of(snapshot, entry)}
        with collected_warnings():  # each entry had them when it was submitted
            request = ScoreRequest(split, reading=entry.reading, rivals=rivals)
            record(made := attempt(snapshot, given, request))
        (evaluation,) = made.models
        sign = 1 if evaluation.metric.lower_is_better else -1
        exact[evaluation.fingerprint] = sign * evaluation.metric(evaluation.sample)
    looks = [look for look in read_looks(snapshot) if look.split == split]
    taken = {look.fingerprint: look for look in looks}
    board = board_of([taken[each] for each in sorted(exact, key=exact.__getitem__)], looks)
    # No entry was shaped by the looks of the others, so those make none of them stale.
    stale = all(entry.stale for entry in board.entries)
    return replace(board, entries=tuple(replace(entry, stale=stale) for entry in board.entries))
