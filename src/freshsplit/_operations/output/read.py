"""Rows, as frames."""

from collections.abc import Sequence
from typing import Any

from freshsplit._batch.source import open_joined
from freshsplit._inputs import hugging_face
from freshsplit._inputs.frames import FRAMES
from freshsplit._keys import counts
from freshsplit._model.arguments import parse_choice
from freshsplit._model.plan import UNLABELLED
from freshsplit._model.warnings import warn
from freshsplit._model.words import listed, quoted, suggestion
from freshsplit._operations.evaluate import look
from freshsplit._store.snapshot import Snapshot
from freshsplit._values.output import UNSEALED, Output
from freshsplit.errors import UsageError


def read(
    snapshot: Snapshot,
    split: str | Sequence[str],
    frame: str | None,
    unseal: bool,
    is_local: bool = True,
) -> Any:
    """Only a reader that `is_local` has a use for copies of sealed files."""
    frame = frame and parse_choice(frame, FRAMES, "frame")
    places = snapshot.head.settings.places
    splits = [split] if isinstance(split, str) else list(dict.fromkeys(split))
    for name in splits or [""]:
        if name not in snapshot.head.readable:
            raise UsageError(
                f"There is no split {quoted(name)}.", suggestion(name, places[:-1], "splits")
            )
    if {places[0], UNLABELLED} <= {*splits} and UNLABELLED not in places:
        raise UsageError(
            f"Unlabelled rows may yet be held out, so they do not come with {places[0]}.",
            f"To train on them, add them with --to {places[0]}. To predict them, read them apart.",
        )
    sealed, opened = look.seals(snapshot, splits, unseal)
    if sealed and len(sealed) < len(splits) and frame != hugging_face.DATASETS:
        warn(f"The label is left empty in the rows of {listed(sealed)}, since it is sealed.")
    with open_joined(snapshot) as backend:
        index, seal = backend.index, UNSEALED
        if sealed:
            from freshsplit._operations.output import sealing

            sealing.warn_of(seal := sealing.seal_of(index, sealed), snapshot)
            seal = sealing.with_files_at_hand(index, seal) if is_local else seal
        if frame == hugging_face.DATASETS:
            tables = {name: Output(index, [name], seal).read() for name in splits}
            rows = hugging_face.by_split(tables, hugging_face.merged(index.features))
            rows = rows[split] if isinstance(split, str) else rows
        else:
            rows = backend.join(Output(index, splits, seal)).frame(frame)
        if opened:
            look.unseal(snapshot, counts.entries(index), opened)
    look.pay(snapshot, opened)
    return rows
