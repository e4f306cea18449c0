"""Move rows down, to make good a fork or the leaks of an adopted split."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from freshsplit._engines import open_engine
from freshsplit._model.commit import Commit, History
from freshsplit._model.plan import Plan
from freshsplit._model.results import Change
from freshsplit._model.runner import Runner
from freshsplit._model.splits import ASIDE, RESERVE
from freshsplit._model.warnings import warn
from freshsplit._model.words import counted, listed
from freshsplit._operations import outcomes
from freshsplit._operations.caching import keep_up
from freshsplit._operations.changes import blank_commit, describe, planned
from freshsplit._operations.landing import with_moves
from freshsplit._store import forks
from freshsplit._store.draft import drafting
from freshsplit._store.history import BrokenChainError, check_sizes, read_chain
from freshsplit.errors import LedgerError

SPLIT_AFRESH = "`freshsplit audit` gives the command that splits the rows afresh."
_GUTTED = 0.1


def repair(folder: Path, runner: Runner, dry_run: bool) -> Change | None:
    """None where no row has to move, and there is no fork to take account of."""
    try:
        history, others, is_broken = read_chain(folder), [], False
    except BrokenChainError:
        if not (found := forks.histories(folder)):
            raise
        history, others, is_broken = found[0], found[1:], True
    history = replace(history, runner=runner)
    if problem := why_not_mendable(history, others):
        raise LedgerError(*problem)
    check_sizes(history)
    if is_broken and not dry_run:
        forks.install(history)
    if is_broken and not others:
        return None
    settings = history.head.settings
    dropped = {at: each for other in others for at, each in forks.apart(other, history).items()}
    with open_engine(history) as engine:
        placer = engine.placer(settings, history.kinds, None)
        if others:  # a published split's known leaks are not the fork's doing
            placer.keep_leaks()
        for other in others:
            placer.learn(other)
        if settings.time:
            placer.set_aside_seen()
        elif placer.too_high(all_rows=True).rows:
            placer.fall()
        commit = planned(blank_commit(history, "repair", settings), Plan(), placer.moves())
        if not commit.moves and not others:
            return None
        if not others and (gutted := below(_GUTTED, history.head.sizes, commit.sizes)):
            raise LedgerError(
                f"The repair would leave {gutted}, for good, so nothing was changed.", SPLIT_AFRESH
            )
        if not dry_run:
            with drafting(history) as draft:
                made = draft.commit(
                    with_moves(draft, replace(commit, merged=tuple(dropped)), placer)
                )
    if not dry_run:
        keep_up(made)
    outcomes.note_emptied(history, commit)
    if again := [text for each in dropped.values() if (text := _to_repeat(each, folder))]:
        warn(
            f"The other history's changes are not in the ledger. Repeat them: {listed(again, 50)}."
        )
    return describe(commit, history.commits, dry_run)


def leaves_enough(history: History) -> bool:
    """Whether the repair of an adopted split would leave half of each part."""
    try:
        change = repair(history.folder, history.runner, dry_run=True)
    except LedgerError:
        return False
    after = {name: flow.rows for name, flow in change.splits.items()} if change else {}
    return not below(0.5, history.head.sizes, after)


def below(share: float, before: Mapping[str, int], after: Mapping[str, int]) -> str:
    """The splits that keep less than a share of their rows."""
    return " and ".join(
        f"{name} {rows:,} of its {counted(before[name])}"
        for name, rows in after.items()
        if rows < share * before[name] and name not in (RESERVE, ASIDE)
    )


def why_not_mendable(history: History, others: Sequence[History]) -> tuple[str, str] | None:
    if any(other.head.salt != history.head.salt for other in others):
        return (
            "Two ledgers that were started separately are in one folder.",
            "Undo the merge. Then start one ledger with `init --split-column --repair`, from both "
            "teams' exports together: a row that they placed differently goes to the lower split.",
        )
    return None


def _to_repeat(commit: Commit, folder: Path) -> str | None:
    """A refresh need not be: its rows have moved down here too."""
    if commit.operation == "add":
        flag = " --sync" if commit.removed else " --update" * bool(commit.corrected)
        if commit.batch and commit.batch.kind != "sample":
            flag += " --targeted" if commit.batch.kind == "targeted" else " --to train"
        sources = dict.fromkeys(part.source for part in commit.parts)
        return " ".join(["add", *sources]) + flag
    if commit.operation == "remove" and commit.ended_file:
        ids = shlex.quote(str(folder / commit.ended_file.path))
        return f"remove --file {ids}" + " --purge" * bool(commit.purged)
    return "set" if commit.operation == "set" else None
