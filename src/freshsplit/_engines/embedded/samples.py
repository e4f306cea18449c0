"""A sample of the loaded rows, which is the same in any order and format, and on any engine."""

from collections.abc import Sequence

from freshsplit._engines.embedded.admission import given_id
from freshsplit._engines.embedded.forms import as_text, value_forms
from freshsplit._inputs.columns import Layout
from freshsplit._model.commit import Column
from freshsplit._model.words import fold
from freshsplit._rules.chance import DRAW_DIGITS

_LONGEST = 600


def select(columns: Sequence[Column], layout: Layout, rows: str, share: float) -> str:
    """A query for about this share of some rows, each a list of value forms without the label."""
    given = {each.index: each for each in columns if each.index not in layout.labels}
    order = sorted(range(len(layout.names)), key=lambda at: fold(layout.names[at]))
    key = given_id(columns, layout) if layout.id else value_forms([*map(given.get, order)])
    is_drawn = "true"
    if share < 1:
        is_drawn = f"draw('sample', ({key})::VARCHAR) < {int(share * 16**DRAW_DIGITS)}"
    cells = ", ".join(_text(given.get(at)) for at in range(len(layout.names)))
    cut = f"if(strlen(cell) > {_LONGEST}, left(cell, {_LONGEST}) || md5(cell), value_form(cell))"
    return f"""
        SELECT list_transform(cells, lambda cell: {cut})
        FROM (SELECT DISTINCT [{cells}]::VARCHAR[] AS cells FROM {rows} WHERE {is_drawn})"""


def _text(column: Column | None) -> str:
    """The bytes of a file are cut before they become text, which is four times as long."""
    if column is None:
        return "NULL"
    name = f"c{column.index}"
    if column.has_bytes:
        return f"to_json({{bytes: {_start(f'{name}.bytes')}, path: {name}.path}})"
    return _start(name) if column.type == "binary" else as_text(column)


def _start(blob: str) -> str:
    return f"{blob}[:20]::VARCHAR || md5({blob})"
