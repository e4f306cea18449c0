"""A sample of the loaded rows, which is the same in any order and format, and on any engine."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from freshsplit._batch.loaded import Chunk, Loaded
from freshsplit._batch.row_ids import given_id
from freshsplit._inputs.columns import Layout
from freshsplit._model.commit import Column
from freshsplit._model.words import fold
from freshsplit._rules.chance import DRAW_DIGITS
from freshsplit._sql.forms import as_text, value_forms

_LONGEST, _FEW = 600, 0.01


class Drawn(NamedTuple):
    rows: list[list[list[str | None]]]
    """By source."""
    chats: set[str]
    """The columns that mostly hold conversations."""


def sample(loaded: Loaded, layout: Layout, shares: Sequence[float]) -> Drawn:
    """For each source, about this share of its different rows, as value forms.

    Labels are left out, long cells are cut, and a conversation is its user turns.
    """
    rows = loaded.scan(loaded.chunks(layout), lambda c: _select(c, layout, shares[c.source]))
    found: list[list[list[str | None]]] = [[] for _ in shares]
    chats: Counter[int] = Counter()
    for source, cells, its in loaded.backend.index.db.execute(f"FROM {rows}").fetchall():
        found[source].append(cells)
        chats.update(its)
    filled = {at: sum(bool(row[at]) for each in found for row in each) for at in chats}
    return Drawn(found, {layout.names[at] for at in chats if 2 * chats[at] > filled[at]})


def _select(chunk: Chunk, layout: Layout, share: float) -> str:
    columns, rows = chunk.columns, chunk.rows
    given = {each.index: each for each in columns if each.index not in layout.labels}
    order = sorted(range(len(layout.names)), key=lambda at: fold(layout.names[at]))
    key = given_id(columns, layout) if layout.id else value_forms([*map(given.get, order)])
    is_drawn = "true"
    if share < 1:
        text, limit = f"({key})::VARCHAR", int(share * 16**DRAW_DIGITS)
        is_drawn = f"draw('sample', {text}) < {limit}"
        if share < _FEW:  # a draw's first byte is quicker to get, and rules out most rows
            first = f"md5_number('sample:' || {text}) & 255::UHUGEINT"
            is_drawn = f"if({first} > {limit >> (4 * DRAW_DIGITS - 8)}, false, {is_drawn})"
    cells = ", ".join(_text(given.get(at)) for at in range(len(layout.names)))
    said = "if(prefix(cell, '['), user_turns(cell), cell)"
    cut = f"if(strlen(cell) > {_LONGEST}, left(cell, {_LONGEST}) || md5(cell), value_form(cell))"
    return f"""
        SELECT {chunk.source} AS source, list_transform(said, lambda cell: {cut}) AS cut,
            list_filter(range(len(cells)), lambda n: cells[n + 1] <> said[n + 1]) AS chats
        FROM (
            SELECT cells, list_transform(cells, lambda cell: {said}) AS said
            FROM (SELECT DISTINCT [{cells}]::VARCHAR[] AS cells FROM {rows} WHERE {is_drawn}))"""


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
