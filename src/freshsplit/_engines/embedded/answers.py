"""Labels and predictions, in forms that can be compared."""

from collections.abc import Sequence

import pyarrow as pa

from freshsplit._engines.embedded import sql, stored, surveys, ties
from freshsplit._engines.embedded.forms import as_id, as_text
from freshsplit._engines.embedded.loading import Loaded
from freshsplit._engines.embedded.sql import Connection
from freshsplit._engines.embedded.trait_forms import label_text, labels_in, listed_in
from freshsplit._model.commit import History
from freshsplit._model.settings import MULTILABEL, REGRESSION, Settings


def answers(connection: Connection, history: History, split: str) -> pa.Table:
    settings = history.head.settings
    connection.execute(f"""
        CREATE OR REPLACE TABLE members AS
        SELECT row_number() OVER () AS row, * FROM {_labelled(history)}
        WHERE place = {sql.literal(split)} AND label IS NOT NULL""")
    ties.tie(connection, stored.pools(settings, stored.key_columns(settings)))
    return connection.sql("""
        SELECT id, batch, label, stratum, time, since,
            min(draw) OVER (PARTITION BY coalesce(unit, row)) AS unit
        FROM members LEFT JOIN ties USING (row) ORDER BY id""").to_arrow_table()


def classes(connection: Connection, history: History) -> dict[str, bool]:
    name = "unnest(label)" if history.head.settings.task == MULTILABEL else "label"
    query = f"""
        SELECT name, bool_or(NOT {sql.is_among("place", history.hidden)})
        FROM (SELECT {name} AS name, place FROM {_labelled(history)})
        WHERE name IS NOT NULL GROUP BY name ORDER BY name"""
    return dict(connection.execute(query).fetchall())


def label_width(connection: Connection, history: History) -> int:
    texts = (
        f"(SELECT DISTINCT cell AS text FROM ({_cells(history)}) WHERE class_form(cell) NOT NULL)"
    )
    return surveys.vector_width(connection, texts)


def predictions(
    connection: Connection,
    history: History,
    loaded: Loaded,
    ids: Sequence[int],
    prediction: int | None,
    numbers: Sequence[int],
) -> pa.Table:
    def text(index: int) -> str:
        return as_text(loaded.fields[index].as_column(index))

    settings = history.head.settings
    several = settings.task == MULTILABEL
    cells = [f"{as_id(list(map(text, ids)))} AS id"]
    if prediction is not None:
        as_label = listed_in if several else form
        cells += [
            f"{text(prediction)} AS text",
            f"quantity({text(prediction)}) AS number",
            f"{as_label(text(prediction), settings)} AS prediction",
            f"{surveys.as_vector(text(prediction)) if several else 'NULL'} AS vector",
        ]
    for number, index in enumerate(numbers):
        cell = surveys.as_flag(text(index)) if several else f"quantity({text(index)})"
        # A metric can depend on the floats' width, as log loss does where it clips.
        is_narrow = loaded.fields[index].as_column(index).type == "float"
        cells.append(f"{f'c{index}' if is_narrow else cell} AS p{number}")
    renamed = ", ".join(f"{field.key} AS c{index}" for index, field in enumerate(loaded.fields))
    given = f"(SELECT {', '.join(cells)} FROM (SELECT {renamed} FROM {loaded.table}))"
    stand_in = "regexp_extract(given.id, 'sealed-[0-9a-f]{24}')"
    if sql.has_rows(connection, f"{given} AS given WHERE {stand_in} <> ''"):
        known = f"(SELECT id, {stored.stand_in(history)} AS name FROM {stored.positions(history)})"
        given = f"""(
            SELECT given.* REPLACE (coalesce(known.id, given.id) AS id) FROM {given} AS given
            LEFT JOIN {known} AS known ON name = {stand_in})"""
    return connection.sql(f"""
        SELECT given.*, place FROM {given} AS given
        LEFT JOIN {stored.positions(history)} USING (id) ORDER BY id""").to_arrow_table()


def _labelled(history: History) -> str:
    """The positions, with each row's traits, and its label unless that is empty."""
    label = f"if(class_form(cell) IS NULL, NULL, {form('cell', history.head.settings)})"
    return f"""(
        FROM (SELECT id, draw, stratum, time, {label} AS label FROM ({_cells(history)}))
        JOIN {stored.positions(history)} USING (id))"""


def _cells(history: History) -> str:
    settings, indexes = history.head.settings, history.label_indexes
    return sql.union(
        f"""SELECT id, draw, stratum, time,
            {label_text(shelf.columns.values(), indexes, settings)} AS cell FROM {shelf.table}"""
        for shelf in stored.shelves(history)
    )


def form(text: str, settings: Settings) -> str:
    if settings.task == MULTILABEL:
        return labels_in(text, settings)
    return f"quantity({text})" if settings.task == REGRESSION else f"class_form({text})"
