"""What to tell the user about the rows of a batch."""

from freshsplit._engines.facts import Arrival, Clash
from freshsplit._inputs import hugging_face
from freshsplit._inputs.columns import Layout
from freshsplit._inputs.kinds import kinds_by_column
from freshsplit._model.commit import DatasetFeatures, History
from freshsplit._model.warnings import warn
from freshsplit._model.words import counted, listed, quoted
from freshsplit.errors import InputError

_UPDATE = "To accept the corrections, add --update. The rows stay in their splits."


def refuse_faults(arrival: Arrival, layout: Layout, source: str) -> None:
    if arrival.without_id:
        columns = " or ".join(quoted(layout.names[index]) for index in layout.id)
        raise InputError(
            f"In {source}, the id column {columns} is empty in {counted(arrival.without_id)}.",
            "Give every row an id, and remove any row of totals, units or notes.",
        )
    if found := arrival.unknown_row_ids:
        raise InputError(
            f"In {source}, {counted(found.rows)} have a row_id that the ledger does not hold, "
            f"such as {quoted(found.example)}.",
            "Correct rows of a recent export, and add new rows in a file without row_id.",
        )
    if clash := arrival.clash_within:
        raise InputError(
            f"In {source}, rows that share an id differ in their values, for "
            f"{counted(clash.rows, 'id')} ({_example(clash, layout, '{} is both {} and {}')}).",
            "Keep one row for each id. If it takes several columns to name a row, repeat --id.",
        )
    if clash := arrival.clash_with_ledger:
        example = _example(clash, layout, "{} was {}, is {}")
        raise InputError(
            f"In {source}, the ledger knows {counted(clash.rows)} by id, but with other values "
            f"({example}).",
            _UPDATE if layout.id else f"If these are further rows, add --append. {_UPDATE}",
        )
    if arrival.clash_with_sealed:
        raise InputError(
            f"In {source}, a sealed row that the ledger knows by id has another label. "
            "Naming the row would give its label away.",
            _UPDATE if layout.id else f"If these are further rows, add --append. {_UPDATE}",
        )


def note_oddities(
    arrival: Arrival, layout: Layout, source: str, append: bool, update: bool
) -> None:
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
    if arrival.unlabelled:
        warn(
            f"The label is empty in {counted(arrival.unlabelled)} of {source}. "
            "Empty labels are balanced as one class; a row of totals or notes should be removed."
        )


def refuse_class_names(
    arrival: Arrival, layout: Layout, source: str, features: DatasetFeatures
) -> None:
    """Beside their numbers, the names would double the classes."""
    numbered = hugging_face.of_columns(features, layout.names)
    for column in (column for piece in arrival.pieces for column in piece.columns):
        name = layout.names[column.index]
        classes = hugging_face.class_names(numbered.get(name, {}))
        if classes and column.kind in ("text", "boolean"):
            raise InputError(
                f"{source} has words in {quoted(name)}, whose classes came as numbers: "
                f"0 for {quoted(classes[0])}, and so on.",
                "Give the numbers. For a Dataset, cast the column to the same ClassLabel.",
            )


def note_widening(arrival: Arrival, layout: Layout, source: str, history: History) -> None:
    stored = [column for part in history.parts for column in part.columns]
    before = kinds_by_column(stored)
    after = kinds_by_column(
        [*stored, *(column for piece in arrival.pieces for column in piece.columns)]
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


def _example(clash: Clash, layout: Layout, sentence: str) -> str:
    values = sentence.format(layout.names[clash.column], quoted(clash.was), quoted(clash.now))
    return f"id {clash.id}: {values}"
