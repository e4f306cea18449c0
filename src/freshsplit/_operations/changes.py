"""What all changes share: from a plan to a commit, and from a commit to a report."""

import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from freshsplit._model import duplicates
from freshsplit._model.commit import Commit
from freshsplit._model.results import Change, Flow, Move
from freshsplit._model.settings import Settings
from freshsplit._model.splits import ASIDE, NEW, REMOVED, RESERVE
from freshsplit._model.times import show_time
from freshsplit._rules import RULES_VERSION
from freshsplit._store.draft import Draft
from freshsplit._store.format import MOVES
from freshsplit._store.snapshot import Snapshot

if TYPE_CHECKING:  # `status` and `log` start without DuckDB
    from freshsplit._placement.placement import Placement


def blank_commit(snapshot: Snapshot, operation: str, settings: Settings) -> Commit:
    """The next version, as yet without a batch, moves or files."""
    before = snapshot.head if snapshot.commits else None
    return Commit(
        version=snapshot.version + 1,
        parent=snapshot.digest,
        rules=before.rules if before else RULES_VERSION,
        time=datetime.now(UTC).isoformat(timespec="seconds"),
        operation=operation,
        settings=settings,
        columns=before.columns if before else (),
        sizes=before.sizes if before else dict.fromkeys((*settings.places, ASIDE), 0),
        carry=before.carry if before else {},
        boundaries=before.boundaries if before else (),
        salt=before.salt if before else secrets.token_hex(8),
        unlabelled=before.unlabelled if before else 0,
        least=before.least if before and before.settings.splits == settings.splits else {},
    )


def planned(commit: Commit, placement: "Placement") -> Commit:
    """The version that a placement leads to."""
    plan, moves, sizes = placement.plan, placement.moves, dict(commit.sizes)
    for move in moves:
        if move.target != REMOVED:
            sizes[move.target] += move.rows
        if move.source != NEW:
            sizes[move.source] -= move.rows
    return replace(
        commit,
        moves=top_down(moves, commit.settings),
        sizes=sizes,
        carry={**commit.carry, **plan.carry},
        boundaries=plan.boundaries or commit.boundaries,
        unlabelled=commit.unlabelled + placement.count_newly_waiting(),
    )


def write_moves(draft: Draft, commit: Commit, placement: "Placement") -> Commit:
    """And the editions that end."""
    commit = replace(commit, moves_file=draft.write(MOVES, placement.write_moves))
    if not placement.ends_editions:
        return commit
    ended = draft.write(MOVES, placement.write_ended)
    return replace(commit, ended_file=ended, spent=placement.spent())


def as_change(
    commit: Commit, earlier: Sequence[Commit], dry_run: bool = False, tags: Iterable[str] = ()
) -> Change:
    return Change(
        version=commit.version,
        operation=commit.operation,
        time=commit.time,
        changed=True,
        dry_run=dry_run,
        batch=commit.batch.name if commit.batch else None,
        added=commit.batch.rows if commit.batch else 0,
        skipped=commit.skipped,
        corrected=commit.corrected,
        removed=commit.removed,
        purged=commit.purged,
        rows=sum(commit.sizes.values()),
        splits=flows(commit.sizes, commit.moves),
        reserve=commit.sizes[RESERVE],
        aside=commit.sizes[ASIDE],
        moves=commit.moves,
        starts=starts(commit),
        settings=commit.settings.changes_from(earlier[-1].settings if earlier else Settings()),
        tags=tuple(tags),
        dump_share=commit.batch.dump_share if commit.batch else None,
        duplicates=None if earlier else duplicates.summary(commit.settings, commit.columns),
        labelled=commit.labelled,
        unlabelled=commit.unlabelled,
        picked=commit.picked,
    )


def nothing_to_do(snapshot: Snapshot, operation: str, dry_run: bool, skipped: int = 0) -> Change:
    commit = blank_commit(snapshot, operation, snapshot.head.settings)
    change = as_change(commit, snapshot.commits, dry_run)
    return replace(change, version=snapshot.version, changed=False, skipped=skipped)


def starts(commit: Commit) -> dict[str, str]:
    settings = commit.settings
    pairs = zip(settings.splits.names[1:], commit.boundaries, strict=False)
    return {name: show_time(start, settings.time_format) for name, start in pairs}


def flows(sizes: Mapping[str, int], moves: Sequence[Move]) -> dict[str, Flow]:
    return {
        split: Flow.of(split, rows, moves)
        for split, rows in sizes.items()
        if split not in (RESERVE, ASIDE)
    }


def top_down(moves: Iterable[Move], settings: Settings) -> tuple[Move, ...]:
    level = (REMOVED, ASIDE, *settings.places, NEW).index
    return tuple(sorted(moves, key=lambda move: (-level(move.source), -level(move.target))))
