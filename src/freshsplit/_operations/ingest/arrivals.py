"""What to tell the user about the rows of a batch."""

from freshsplit._batch.admitted import Admitted
from freshsplit._inputs import hugging_face
from freshsplit._inputs.kinds import kinds_by_column
from freshsplit._model.commit import DatasetFeatures
from freshsplit._model.warnings import warn
from freshsplit._model.words import counted, listed, quoted
from freshsplit.errors import InputError


def note_oddities(batch: Admitted, append: bool, update: bool) -> None:
    arrival, layout, source = batch.arrival, batch.layout, batch.loaded.name
    if arrival.repeated:
        warn(
            f"In {source}, rows are repeated whole, id included. Each counts once: "
            f"{counted(arrival.repeated, 'copy', 'copies')} skipped."
        )
    if arrival.known and append:
        warn(f"The rows of {source} are already a batch. To append them again, give a new --name.")
    elif arrival.known and not layout.id and not update:
        warn(
            f"Skipped {counted(arrival.known)} of {source} that the ledger already holds. "
            "Without ids, a true repeat looks the same: to keep such rows, use --append."
        )
    if arrival.purged:
        warn(
            f"Left out {counted(arrival.purged)} of {source} that had been purged. "
            "To store those again, add --with-purged."
        )
    if arrival.known_with_more:
        warn(
            f"For {counted(arrival.known_with_more)} that the ledger already holds, {source} has "
            "values in further columns. To store those, add --update."
        )
    if unlabelled := batch.count_unlabelled():
        warn(
            f"The label is empty in {counted(unlabelled)} of {source}. "
            "Such rows are placed, but not scored; a row of totals or notes should be removed."
        )


def refuse_class_names(batch: Admitted, features: DatasetFeatures) -> None:
    """Beside their numbers, the names would double the classes."""
    layout, source = batch.layout, batch.loaded.name
    numbered = hugging_face.of_columns(features, layout.names)
    for column in (column for piece in batch.pieces for column in piece.columns):
        name = layout.names[column.index]
        classes = hugging_face.class_names(numbered.get(name, {}))
        if classes and column.kind in ("text", "boolean"):
            raise InputError(
                f"{source} has words in {quoted(name)}, whose classes came as numbers: "
                f"0 for {quoted(classes[0])}, and so on.",
                "Give the numbers. For a Dataset, cast the column to the same ClassLabel.",
            )


def note_widening(batch: Admitted) -> None:
    layout, source, snapshot = batch.layout, batch.loaded.name, batch.index.snapshot
    stored = [column for part in snapshot.parts for column in part.columns]
    before = kinds_by_column(stored)
    after = kinds_by_column(
        [*stored, *(column for piece in batch.pieces for column in piece.columns)]
    )
    for wider, word in (("text", "text"), ("number", "floats")):
        widened = [
            quoted(layout.names[index])
            for index, kind in sorted(before.items())
            if after[index] == wider and kind not in (wider, "empty")
        ]
        if widened:
            undo = " If that is a slip, remove the batch, and add it with the earlier types."
            warn(
                f"{source} has other types than before, so all rows are now read as {word}: "
                f"{listed(widened)}.{undo * (wider == 'text')}"
            )
