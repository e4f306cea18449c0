"""What a holder may read."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

from freshsplit._inputs.formats import COPIES, LINKS
from freshsplit._model.commit import History
from freshsplit._model.contest import SERVE, Contest, Holder, Standing
from freshsplit._model.refusals import ForbiddenError, RefusedError
from freshsplit._model.results import Export, Status
from freshsplit._model.scores import Leaderboard
from freshsplit._operations import export as exports
from freshsplit._operations import read
from freshsplit._operations import status as statuses
from freshsplit._operations.contest import quotas
from freshsplit._operations.evaluate import leaderboard as boards
from freshsplit._store import server_folder
from freshsplit._store.entries import read_closing, read_entry
from freshsplit._store.history import At, read_history
from freshsplit._store.looks import read_looks
from freshsplit.errors import UsageError


def require_keeper(holder: Holder, deed: str) -> None:
    if not holder.is_keeper:
        raise ForbiddenError(f"Only the keeper may {deed}.", "This token is a modeller's.")


def history_for(contest: Contest, holder: Holder, at: At = None) -> History:
    history = read_history(contest.folder, at)
    is_unready = history.latest_settings.moves_tell_labels
    if is_unready and not holder.is_keeper and not read_closing(history):
        raise RefusedError(
            "The ledger has been replaced, and is not yet safe to serve.",
            "Ask the keeper to restart the server.",
        )
    for commit in reversed(history.later):
        if commit.removed or commit.operation == SERVE:
            deed = "removed rows" if commit.removed else "made the ledger safe to serve"
            require_keeper(holder, f"read a version before {commit.version}, which {deed}")
    return history


def scored_splits(contest: Contest, history: History) -> Sequence[str]:
    held_out = history.head.settings.held_out
    return held_out[: held_out.index(contest.scored) + 1]


def may_score(contest: Contest, holder: Holder) -> Sequence[str]:
    history = read_history(contest.folder)
    return history.head.settings.held_out if holder.is_keeper else scored_splits(contest, history)


def standing(contest: Contest, holder: Holder) -> Standing:
    history = read_history(contest.folder)
    entry = read_entry(history, holder.name)
    return Standing(
        name=holder.name,
        role=holder.role,
        quota=holder.quota,
        quota_left=quotas.left(holder, read_looks(history)),
        scored=contest.scored,
        final=contest.final,
        closed=read_closing(history) is not None,
        entry=entry.model if entry else None,
        entry_is_outdated=bool(entry and max(history.batches) > entry.version),
    )


def status(contest: Contest, holder: Holder, at: At = None) -> Status:
    """With the seed, the draws of the versions before serving would hint at labels."""
    found = statuses.status(history_for(contest, holder, at))
    return found if holder.is_keeper else replace(found, settings=found.settings | {"seed": None})


def leaderboard(
    contest: Contest, holder: Holder, split: str | None = None, at: At = None
) -> list[Leaderboard]:
    """Once the contest is closed, the final ranking comes first."""
    history = history_for(contest, holder, at)
    found = boards.leaderboard(history, split)
    closing = None if history.later else read_closing(history)
    shown = history.head.settings.held_out if holder.is_keeper else scored_splits(contest, history)
    if closing and closing.ranking and split in (None, closing.split):
        return [
            closing.ranking,
            *(b for b in found if b.split in shown and b.split != closing.split),
        ]
    if split is not None and split not in shown:
        require_keeper(holder, f"see scores on {split}")
    return [board for board in found if board.split in shown]


def rows(contest: Contest, holder: Holder, splits: Sequence[str], at: At, unseal: bool) -> Any:
    with _turn(contest, holder, unseal):
        history = history_for(contest, holder, at)
        if history.head.settings.files:
            require_keeper(holder, "read the files' paths, which tell labels; use export")
        return read.read(history, splits, "arrow", unseal, is_local=False)


def export(
    contest: Contest,
    holder: Holder,
    folder: Path,
    format: str | None = None,
    at: At = None,
    unseal: bool = False,
    with_reserve: bool = False,
) -> Export:
    with _turn(contest, holder, unseal):
        history = history_for(contest, holder, at)
        if history.head.settings.files and (format or LINKS).strip().lower() in (LINKS, COPIES):
            format = COPIES
        elif history.head.settings.files:
            raise UsageError("The server gives files as copies only.", "Leave out --format.")
        return exports.export(history, folder, format, unseal, with_reserve, is_local=False)


def _turn(contest: Contest, holder: Holder, unseal: bool) -> AbstractContextManager[None]:
    """Unsealing is a look, and looks are taken one at a time."""
    if not unseal:
        return nullcontext()
    require_keeper(holder, "unseal labels")
    return server_folder.in_turn(contest.folder)
