"""A file of predictions, in the forms of the ledger's ids and labels."""

from collections.abc import Sequence

import pyarrow as pa

from freshsplit._backends.protocol import Backend
from freshsplit._backends.source_table import SourceTable
from freshsplit._keys.index import Index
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
    is_plain: bool = False,
) -> pa.Table:
    """Some columns, in order of id.

    They are `id` and its `place`, if it is known; the prediction as `text`, as a `number`, as
    `prediction` in the form of a label, and as a `vector` if it is one; and the numbers, as `p0`,
    `p1` and so on. One that `is_plain` is only a text and a number.
    """

    def text(at: int) -> str:
        return as_text(table.fields[at].as_column(at))

    index, settings = backend.index, backend.index.settings
    several = settings.task == MULTILABEL
    cells = {"id": as_id(list(map(text, ids)))}
    if prediction is not None and is_plain:
        cells |= {"text": (given := text(prediction)), "number": labels.as_flag(given)}
    elif prediction is not None:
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
    rows = backend.scan(table.queries(cells))
    return _with_places(index, rows)


def placed(index: Index, ids: Sequence[str], texts: Sequence[str | None]) -> pa.Table:
    """The same of answers or scores whose ids are in the ledger's form."""
    cells = {"id": pa.array(ids, pa.string()), "text": pa.array(texts, pa.string())}
    rows = sql.view(index.db, pa.table(cells))
    return _with_places(index, f"(SELECT *, {labels.as_flag('text')} AS number FROM {rows})")


def _with_places(index: Index, rows: str) -> pa.Table:
    stand_in = "regexp_extract(given.id, 'sealed-[0-9a-f]{24}')"
    if sql.has_rows(index.db, f"{rows} AS given WHERE {stand_in} <> ''"):
        known = f"(SELECT id, {name_of_row(index)} AS name FROM {index.positions})"
        rows = f"""(
            SELECT given.* REPLACE (coalesce(known.id, given.id) AS id) FROM {rows} AS given
            LEFT JOIN {known} AS known ON name = {stand_in})"""
    return index.db.sql(f"""
        SELECT given.*, place FROM {rows} AS given
        LEFT JOIN {index.positions} USING (id) ORDER BY id""").to_arrow_table()
