"""Where one row is, and how it got there."""

import json
from contextlib import suppress

from freshsplit._engines import open_engine
from freshsplit._model.commit import Commit, History
from freshsplit._model.results import Step, Why
from freshsplit._model.splits import RESERVE
from freshsplit._model.words import quoted
from freshsplit.errors import LedgerError, UsageError


def why(history: History, id: object) -> Why:
    with open_engine(history) as engine:
        key, moves = engine.trace(_id_values(id, history.head.settings.id))
    if not moves:
        raise LedgerError(
            f"No row has the id {quoted(key)} at version {history.version}.",
            "`freshsplit assignments` lists the ids.",
        )
    steps = tuple(
        Step(version, place, _reason(history.commits[version - 1], version == batch, place))
        for version, batch, place in moves
    )
    return Why(key, history.batches[moves[0][1]].name, steps[-1].split, steps)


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


def _reason(commit: Commit, arrived: bool, place: str) -> str:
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
