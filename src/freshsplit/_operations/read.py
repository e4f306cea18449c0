"""Rows and assignments, as frames."""

from collections.abc import Sequence
from typing import Any

from freshsplit._engines import open_engine
from freshsplit._engines.facts import UNSEALED
from freshsplit._inputs import hugging_face
from freshsplit._inputs.frames import FRAMES
from freshsplit._model.arguments import parse_choice
from freshsplit._model.commit import History
from freshsplit._model.warnings import warn
from freshsplit._model.words import listed, quoted, suggestion
from freshsplit._operations import look
from freshsplit.errors import UsageError


def read(
    history: History,
    split: str | Sequence[str],
    frame: str | None,
    unseal: bool,
    is_local: bool = True,
) -> Any:
    """Only a reader that `is_local` has a use for copies of sealed files."""
    frame = frame and parse_choice(frame, FRAMES, "frame")
    places = history.head.settings.places
    splits = [split] if isinstance(split, str) else list(dict.fromkeys(split))
    for name in splits or [""]:
        if name not in places:
            raise UsageError(
                f"There is no split {quoted(name)}.", suggestion(name, places[:-1], "splits")
            )
    sealed, opened = look.seals(history, splits, unseal)
    if sealed and len(sealed) < len(splits) and frame != hugging_face.DATASETS:
        warn(f"The label is left empty in the rows of {listed(sealed)}, since it is sealed.")
    with open_engine(history) as engine:
        seal = UNSEALED
        if sealed:
            from freshsplit._operations import sealing

            sealing.warn_of(seal := sealing.seal_of(history, sealed), history)
            seal = sealing.with_files_at_hand(engine, seal, history) if is_local else seal
        if frame == hugging_face.DATASETS:
            tables = {name: engine.frame([name], seal, "arrow") for name in splits}
            rows = hugging_face.by_split(tables, hugging_face.merged(history.features))
            rows = rows[split] if isinstance(split, str) else rows
        else:
            rows = engine.frame(splits, seal, frame)
        if opened:
            look.unseal(history, engine.count_entries(), opened)
    look.pay(history, opened)
    return rows


def assignments(history: History, frame: str | None) -> Any:
    frame = frame and parse_choice(frame, FRAMES, "frame")
    with open_engine(history) as engine:
        return engine.assignments(frame)
