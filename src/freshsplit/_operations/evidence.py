"""Gather what a report shows. No sealed label is read, and no look is counted."""

from itertools import pairwise

from freshsplit._engines import open_engine
from freshsplit._inputs.columns import lay_over
from freshsplit._model import progress
from freshsplit._model.commit import History
from freshsplit._model.evidence import Evidence, Stage
from freshsplit._model.results import Drift, Verification
from freshsplit._operations.audit import audit_ledger
from freshsplit._operations.diff import diff
from freshsplit._operations.evaluate.leaderboard import leaderboard
from freshsplit._operations.log import log
from freshsplit._operations.status import status
from freshsplit._rules.drift import measure, sample_size

_MOST_STAGES, _MOST_DRIFTS = 6, 20


def gather(history: History, verification: Verification, audits: bool) -> Evidence:
    has_values = history.has_values and bool(history.parts)
    is_filled = all(history.head.sizes[name] for name in history.head.settings.splits.names)
    reads_rows = has_values and verification.ok
    progress.report("Following the rows", 0.3)
    stages, drift = _stages(history), _drift(history) if reads_rows else {}
    progress.report("Auditing", 0.4)
    return Evidence(
        name=history.folder.name,
        status=status(history),
        log=log(history),
        digests=[*(str(commit.parent) for commit in history.commits[1:]), str(history.digest)],
        stages=stages,
        boards=leaderboard(history, None),
        verification=verification,
        has_values=has_values,
        drift=drift,
        audit=audit_ledger(history, {}, None) if audits and reads_rows and is_filled else None,
    )


def _stages(history: History) -> list[Stage]:
    """Some of the versions at which rows moved, evenly spread."""
    moving = [commit for commit in history.commits if commit.moves]
    last = len(moving) - 1
    chosen = sorted({round(step * last / (_MOST_STAGES - 1)) for step in range(_MOST_STAGES)})
    stages = [Stage(moving[0].version, moving[0].sizes, moving[0].moves)]
    for before, now in pairwise(chosen):
        start, end = moving[before], moving[now]
        moves = end.moves
        if now > before + 1:
            moves = diff(history.at(start.version), history.at(end.version)).moves
        stages.append(Stage(end.version, end.sizes, moves))
    return stages


def _drift(history: History) -> dict[str, Drift | None]:
    """A version does not store its drift, since that follows the labels."""
    settings, first = history.head.settings, history.commits[0].columns
    layout = lay_over([("The ledger", history.head.columns)], settings)
    apart = {
        settings.split_column,
        *settings.counters,
        *(first[at] for at in history.head.local_columns),
    }
    names = {
        at: name
        for at in layout.compared
        if (name := layout.names[at]) not in apart and (name in first or settings.content)
    }
    batches = list(history.batches)[1:][-_MOST_DRIFTS:]
    if not (batches and names):
        return {}
    with open_engine(history) as engine:
        counts = engine.count_past_values(layout, sample_size(len(names)), batches)
    return {
        history.batches[batch].name: measure(
            {names[at]: values for at, values in found.items() if at in names}
        )
        for batch, found in zip(batches, counts, strict=True)
    }
