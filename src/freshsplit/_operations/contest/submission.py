"""Score a holder's predictions, and tell no more than the feedback allows."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from freshsplit._inputs.uploads import check_size
from freshsplit._model.contest import Contest, Holder
from freshsplit._model.refusals import RefusedError
from freshsplit._model.scores import Score
from freshsplit._model.scoring import parse_metric
from freshsplit._model.settings import flag
from freshsplit._model.warnings import warn
from freshsplit._operations.contest import quotas
from freshsplit._operations.contest.access import require_keeper, scored_splits, snapshot_for
from freshsplit._operations.contest.closing import check_covers
from freshsplit._operations.evaluate.estimates import NO_ALL_DATA
from freshsplit._operations.evaluate.ids import LackingRowsError
from freshsplit._operations.evaluate.look import held_out
from freshsplit._operations.evaluate.request import ScoreRequest
from freshsplit._operations.evaluate.score import score
from freshsplit._store import entries, server_folder
from freshsplit._store.snapshot import Snapshot
from freshsplit.errors import InputError, UsageError

_LONGEST_NAME = 100


def submit(
    contest: Contest,
    holder: Holder,
    file: Path,
    model: str,
    request: ScoreRequest,
    trained_at: str | None,
    most_bytes: int,
) -> Score:
    """One at a time, so that each look is paid for before the next is taken."""
    if not 0 < len(model := model.strip()) <= _LONGEST_NAME:
        raise UsageError(f"A model's name takes 1 to {_LONGEST_NAME} characters.", "Give --name.")
    check_size(file, most_bytes)
    name = quotas.own_name(holder, model)
    with server_folder.write_lock(contest.folder):
        snapshot = snapshot_for(contest, holder)
        trained = snapshot_for(contest, holder, trained_at).version if trained_at else None
        split = held_out(snapshot, request.split or None)
        is_default, request = (
            not request.split,
            replace(request, split=split, trained_at=trained, is_served=True),
        )
        if holder.is_keeper:
            return score(snapshot, {name: file}, request)
        _refuse_more_than_feedback(contest, holder, snapshot, request)
        request = replace(request, open_classes=True, before_look=partial(quotas.check, holder))
        is_entry = contest.final is not None and split == contest.scored
        if is_entry:
            _require_rows_above(snapshot, file, request)
        elif contest.final and is_default:
            warn(f"A score on {split} is no entry. To enter, give --split {contest.scored}.")
        told = score(snapshot, {name: file}, request)
        if is_entry and not request.dry_run:
            kept = entries.new_file(file.name), request.reading
            entry = entries.Entry(holder.name, name, snapshot.version, told.time, *kept)
            entries.write_entry(snapshot, entry, file)
    # The two estimates draw on the class counts of all splits.
    targeted = () if split in snapshot.hidden else told.targeted
    notes = tuple(note for note in told.notes if not note.startswith(NO_ALL_DATA))
    return replace(told, all_data=None, next_source=None, targeted=targeted, notes=notes)


def _refuse_more_than_feedback(
    contest: Contest, holder: Holder, snapshot: Snapshot, request: ScoreRequest
) -> None:
    if entries.read_closing(snapshot):
        raise RefusedError("The contest is closed.", "The leaderboard has the final ranking.")
    split, settings = request.split, snapshot.head.settings
    if split not in scored_splits(contest, snapshot):
        require_keeper(holder, f"score on {split}, which is kept for the final ranking")
    asks_for_more = {
        "metric": request.metric is not None and parse_metric(request.metric) != settings.metric,
        "positive": request.positive not in (None, settings.positive),
        "pass_mark": request.pass_mark is not None,
        "slices": request.slices,
        "by": bool(request.by),
        "trained_at": request.trained_at is not None,
    }
    for option, is_asked in asks_for_more.items():
        if is_asked and split in snapshot.hidden:
            require_keeper(holder, f"give {flag(option)} on {split}, which is sealed")


def _require_rows_above(snapshot: Snapshot, file: Path, request: ScoreRequest) -> None:
    """Any of them may be in the final split by the time that the contest closes."""
    places = snapshot.head.settings.places
    try:
        check_covers(snapshot, file, request, places[places.index(request.split) :])
    except LackingRowsError as error:
        raise InputError(
            str(error).partition("\n")[0],
            f"In a contest, predict the rows of {request.split} and all above it. "
            "`freshsplit export DIR --with-reserve` gives them.",
        ) from error
