"""What all changes share: from a plan to a commit, and from a commit to a report."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from freshsplit._engines.protocol import Engine
from freshsplit._model.commit import Commit, File, History
from freshsplit._model.plan import Plan
from freshsplit._model.results import Change, Flow, Move
from freshsplit._model.settings import Settings
from freshsplit._model.splits import NEW, RESERVE
from freshsplit._rules import RULES_VERSION
from freshsplit._store.draft import Draft
from freshsplit._store.format import MOVES


def next_commit(history: History, operation: str, settings: Settings, plan: Plan) -> Commit:
    """The version that a plan leads to, as yet without a batch or files."""
    before = history.head if history.commits else None
    sizes = dict(before.sizes) if before else dict.fromkeys(settings.places, 0)
    moved: Counter[tuple[str, str]] = Counter()
    for cell, _, rows, target in plan.transfers:
        moved[cell.place, target] += rows
        sizes[target] += rows
        if cell.place != NEW:
            sizes[cell.place] -= rows
    return Commit(
        version=history.version + 1,
        parent=history.digest,
        rules=before.rules if before else RULES_VERSION,
        time=datetime.now(UTC).isoformat(timespec="seconds"),
        operation=operation,
        settings=settings,
        columns=before.columns if before else (),
        batch=None,
        moves_file=None,
        moves=top_down([Move(*pair, rows) for pair, rows in moved.items()], settings),
        sizes=sizes,
        carry={**(before.carry if before else {}), **plan.carry},
    )


def store_moves(draft: Draft, engine: Engine, plan: Plan) -> File:
    path = draft.new_file(MOVES)
    engine.write_moves(plan.transfers, path)
    return draft.finish(path)


def describe(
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
        skipped=commit.batch.skipped if commit.batch else 0,
        rows=sum(commit.sizes.values()),
        splits=flows(commit.sizes, commit.moves),
        reserve=commit.sizes[RESERVE],
        aside=0,
        moves=commit.moves,
        settings=commit.settings.changes_from(earlier[-1].settings) if earlier else {},
        tags=tuple(tags),
    )


def nothing_to_do(history: History, operation: str, dry_run: bool, skipped: int = 0) -> Change:
    commit = next_commit(history, operation, history.head.settings, Plan())
    change = describe(commit, history.commits, dry_run)
    return replace(change, version=history.version, changed=False, skipped=skipped)


def flows(sizes: Mapping[str, int], moves: Sequence[Move]) -> dict[str, Flow]:
    return {
        split: Flow(
            rows=rows,
            new=sum(m.rows for m in moves if m.target == split and m.source == NEW),
            from_above=sum(m.rows for m in moves if m.target == split and m.source != NEW),
            passed_down=sum(m.rows for m in moves if m.source == split),
        )
        for split, rows in sizes.items()
        if split != RESERVE
    }


def top_down(moves: Iterable[Move], settings: Settings) -> tuple[Move, ...]:
    level = (*settings.places, NEW).index
    return tuple(sorted(moves, key=lambda move: (-level(move.source), -level(move.target))))
