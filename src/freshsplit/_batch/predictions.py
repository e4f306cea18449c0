"""A file of predictions, in the forms of the ledger's ids and labels."""

from collections.abc import Sequence

import pyarrow as pa

from freshsplit._backends.protocol import Backend
from freshsplit._backends.source_table import SourceTable
from freshsplit._model.settings import MULTILABEL
from freshsplit._sql import labels, sql
from freshsplit._sql.forms import as_id, as_text
from freshsplit._values.stand_ins import name_of_row


def predictions(
    backend: Backend,
    table: SourceTable,
    ids: Sequence[int],
    prediction: int | None,
    numbers: Sequence[int],
) -> pa.Table:
    """Some columns, in order of id.

    They are `id` and its `place`, if it is known; the prediction as `text`, as a `number`, as
    `prediction` in the form of a label, and as a `vector` if it is one; and the numbers, as `p0`,
    `p1` and so on.
    """

    def text(at: int) -> str:
        return as_text(table.fields[at].as_column(at))

    index, settings = backend.index, backend.index.settings
    several = settings.task == MULTILABEL
    cells = {"id": as_id(list(map(text, ids)))}
    if prediction is not None:
        cells |= {
            "text": (given := text(prediction)),
            "number": f"quantity({given})",
            "prediction": (labels.listed_in if several else labels.for_scoring)(given, settings),
            "vector": labels.as_vector(given) if several else "NULL",
        }
    for number, at in enumerate(numbers):
        cell = labels.as_flag(text(at)) if several else f"quantity({text(at)})"
        # A metric can depend on the floats' width, as log loss does where it clips.
        cells[f"p{number}"] = f"c{at}" if table.fields[at].type == "float" else cell
    renamed = ", ".join(f"{field.key} AS c{at}" for at, field in enumerate(table.fields))
    rows = backend.scan(
        [f"SELECT {sql.named(cells)} FROM (SELECT {renamed} FROM {s.table})" for s in table.spans]
    )
    stand_in = "regexp_extract(given.id, 'sealed-[0-9a-f]{24}')"
    if sql.has_rows(index.db, f"{rows} AS given WHERE {stand_in} <> ''"):
        known = f"(SELECT id, {name_of_row(index)} AS name FROM {index.positions})"
        rows = f"""(
            SELECT given.* REPLACE (coalesce(known.id, given.id) AS id) FROM {rows} AS given
            LEFT JOIN {known} AS known ON name = {stand_in})"""
    return index.db.sql(f"""
        SELECT given.*, place FROM {rows} AS given
        LEFT JOIN {index.positions} USING (id) ORDER BY id""").to_arrow_table()
