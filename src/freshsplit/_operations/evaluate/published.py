"""Score on an earlier version, as long as that is fair."""

from freshsplit._keys import moves
from freshsplit._keys.index import open_index
from freshsplit._model.refusals import RefusedError
from freshsplit._model.warnings import warn
from freshsplit._model.words import counted
from freshsplit._operations.evaluate.request import ScoreRequest
from freshsplit._store.snapshot import Snapshot


def on_todays_terms(snapshot: Snapshot) -> Snapshot:
    """An earlier version is no way around today's feedback, marks or strictness."""
    return snapshot.with_settings(snapshot.latest_settings)


def check_fair(snapshot: Snapshot, request: ScoreRequest) -> int:
    """Returns how many of the split's rows have been open since."""
    split, version, size = request.split, snapshot.version, snapshot.head.sizes[request.split]
    with open_index(snapshot.latest) as index:
        since = moves.fate(index, version, split)
    where = f"{counted(size)} that {split} had at version {version}"
    if since.purged:
        raise RefusedError(
            f"Of the {where}, {since.purged:,} have been purged, so no score would be of that set.",
            "Score on today's rows, without --at.",
        )
    if since.fallen and (request.trained_at or snapshot.latest.version) >= since.first_fall:
        raise RefusedError(
            f"A score there is no longer fair: of the {where}, {since.fallen:,} have moved down, "
            f"the first at version {since.first_fall}, and a model may have learnt from them.",
            f"If this one has seen no rows of a version after {since.first_fall - 1}, say so with "
            f"--trained-at {since.first_fall - 1}. Or score on today's rows, without --at.",
        )
    if since.corrected:
        warn(
            f"Of the {where}, {since.corrected:,} have been corrected since. This is as they were."
        )
    was_open = any(split not in each.settings.hidden for each in (snapshot.head, *snapshot.later))
    return size if was_open else since.fallen
