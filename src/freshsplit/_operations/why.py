"""Where one row is, and how it got there."""

import json
from contextlib import suppress

from freshsplit._engines import open_engine
from freshsplit._engines.protocol import Trace
from freshsplit._model.commit import Batch, Commit, History
from freshsplit._model.plan import BRIDGE, GAP, JOINED, SEEN, UNDATED
from freshsplit._model.results import Step, Why
from freshsplit._model.splits import RESERVE
from freshsplit._model.words import quoted
from freshsplit.errors import LedgerError, UsageError

_REASONS = {
    BRIDGE: "it would tie two splits together through a group or duplicate",
    GAP: "its time is just before a boundary",
    SEEN: "its group or a duplicate is already in a lower split",
    UNDATED: "it has no time",
    JOINED: "it shares a group or its content with rows that were here first",
}


def why(history: History, id: object) -> Why:
    with open_engine(history) as engine:
        key, moves = engine.trace(_id_values(id, history.head.settings.id))
    if not moves:
        raise LedgerError(
            f"No row has the id {quoted(key)} at version {history.version}.",
            "`freshsplit assignments` lists the ids.",
        )
    batch = history.batches[moves[0].batch]
    steps = tuple(
        Step(move.version, move.place, _reason(history.commits[move.version - 1], move, batch))
        for move in moves
    )
    return Why(key, batch.name, steps[-1].split, steps)


def _id_values(id: object, columns: tuple[str, ...]) -> list[object]:
    """A composite id may come as its values, or as the JSON array that `assignments` prints."""
    values = list(id) if isinstance(id, list | tuple) else [id]
    if len(columns) > 1 and len(values) == 1:
        with suppress(ValueError):
            array = json.loads(str(values[0]))
            values = array if isinstance(array, list) else values
    if len(values) != max(len(columns), 1):
        raise UsageError(
            f"An id here is made of {', '.join(columns or ['row_id'])}.", "Give one value for each."
        )
    return values


def _reason(commit: Commit, move: Trace, batch: Batch) -> str:
    arrived, place = move.version == move.batch, move.place
    if move.reason == GAP and batch.kind == "train":
        return f"{GAP}: it may never be held out, and its period has not reached the lowest split"
    if move.reason:
        return f"{move.reason}: {_REASONS[move.reason]}"
    if commit.settings.time and arrived:
        return "its time belongs here"
    if commit.batch is None:
        return "moved down by a refresh"
    if not arrived:
        return f"moved down when {commit.batch.name} arrived"
    if commit.batch.kind == "train":
        return f"added with --to {place}"
    if commit.batch.kind == "targeted":
        return "dealt here within its targeted batch"
    if place == RESERVE:
        return "arrived, and was kept waiting"
    if commit.operation == "init":
        return "dealt here with the first batch"
    return f"arrived, and was placed here by the {commit.settings.workflow} workflow"
