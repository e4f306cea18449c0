"""Rows and assignments, as frames."""

from collections.abc import Sequence
from typing import Any

from freshsplit._engines import open_engine
from freshsplit._inputs.frames import FRAMES, from_arrow
from freshsplit._model.arguments import parse_choice
from freshsplit._model.commit import History
from freshsplit._model.words import quoted, suggestion
from freshsplit.errors import UsageError


def read(history: History, split: str | Sequence[str], frame: str) -> Any:
    frame = parse_choice(frame, FRAMES, "frame")
    names = history.head.settings.splits.names
    splits = [split] if isinstance(split, str) else list(split)
    for name in splits or [""]:
        if name not in names:
            raise UsageError(
                f"There is no split {quoted(name)}.", suggestion(name, names, "splits")
            )
    with open_engine(history) as engine:
        return from_arrow(engine.rows(splits), frame)


def assignments(history: History, frame: str) -> Any:
    frame = parse_choice(frame, FRAMES, "frame")
    with open_engine(history) as engine:
        return from_arrow(engine.assignments(), frame)
