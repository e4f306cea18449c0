"""The admitted rows, in pieces that have the same columns: a values file each.

A source is one piece, unless it corrects rows that have further columns, which they keep.
"""

from collections.abc import Sequence

from freshsplit._engines.embedded import sql, stored
from freshsplit._engines.embedded.forms import as_texts
from freshsplit._engines.embedded.sql import Connection
from freshsplit._engines.facts import Piece
from freshsplit._model.commit import Column, History


def cut(
    db: Connection, history: History, staged: Sequence[tuple[Column, ...]], width: int
) -> tuple[Piece, ...]:
    """Make a view `piece0`, `piece1`... of each, and the view `fresh` of all."""
    corrects = sql.one_row(db, "SELECT count(*) FROM corrected")[0]
    shelves, texts = stored.shelves(history) if corrects else [], []
    pieces: list[Piece] = []

    def add(source: int, columns: tuple[Column, ...], rows: str) -> None:
        view = f"piece{len(pieces)}"
        cells = ", ".join(f"c{column.index}" for column in columns)
        db.execute(f"CREATE OR REPLACE VIEW {view} AS SELECT line, {cells} FROM {rows}")
        if sql.one_row(db, f"SELECT count(*) FROM {view} JOIN keys USING (line)")[0]:
            pieces.append(Piece(source, columns))
            texts.append(f"SELECT line, {as_texts(columns, range(width))} FROM {view}")

    for source, columns in enumerate(staged):
        given, own = {column.index for column in columns}, f"source{source}"
        for shelf in shelves:
            if kept := tuple(shelf.columns[at] for at in sorted(shelf.columns.keys() - given)):
                cells = ", ".join(f"c{column.index}" for column in kept)
                old = f"(SELECT keys.line, {cells} FROM keys JOIN {shelf.table} USING (id))"
                add(source, columns + kept, f"source{source} JOIN {old} USING (line)")
                own += f" ANTI JOIN {old} USING (line)"
        add(source, columns, own)
    rows = sql.union(texts) or f"SELECT 0 AS line, {as_texts((), range(width))} WHERE false"
    db.execute(f"CREATE VIEW fresh AS FROM keys JOIN ({rows}) USING (line)")
    return tuple(pieces)


def values(piece: int, version: int) -> str:
    """A query for a piece's values file. A corrected row keeps its turn in its batch."""
    return f"""
        SELECT id, coalesce(corrected.batch, {version}) AS batch, {version} AS edition, stratum,
            draw, time, pictures, coalesce(turn, line) AS line, piece{piece}.* EXCLUDE (line)
        FROM piece{piece} JOIN arrivals USING (line) LEFT JOIN corrected USING (id)"""
