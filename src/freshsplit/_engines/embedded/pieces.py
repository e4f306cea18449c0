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
    """Make a view `piece0`, `piece1`... of each, and the view `fresh` of all.

    That has their source and line, and their cells as the texts t0, t1 and so on.
    """
    corrects = sql.has_rows(db, "corrected")
    kept_lines = " ANTI JOIN skipped USING (line)" * sql.has_rows(db, "skipped")
    shelves, texts = stored.shelves(history) if corrects else [], []
    pieces: list[Piece] = []

    def add(source: int, columns: tuple[Column, ...], joins: str) -> None:
        view = f"piece{len(pieces)}"
        cells = ", ".join(f"c{column.index}" for column in columns)
        query = f"SELECT line, {cells} FROM source{source}{joins}{kept_lines}"
        db.execute(f"""
            CREATE OR REPLACE VIEW {view} AS {query};
            CREATE OR REPLACE VIEW named_{view} AS
            SELECT id, line, {cells} FROM named{source}{joins}{kept_lines}""")
        if sql.has_rows(db, view):
            pieces.append(Piece(source, columns))
            texts.append(
                f"SELECT {source} AS source, line, {as_texts(columns, range(width))} FROM {view}"
            )

    for source, columns in enumerate(staged):
        given, own = {column.index for column in columns}, ""
        for shelf in shelves:
            if kept := tuple(shelf.columns[at] for at in sorted(shelf.columns.keys() - given)):
                cells = ", ".join(f"c{column.index}" for column in kept)
                old = f"(SELECT keys.line, {cells} FROM keys JOIN {shelf.table} USING (id))"
                add(source, columns + kept, f" JOIN {old} USING (line)")
                own += f" ANTI JOIN {old} USING (line)"
        add(source, columns, own)
    if not pieces:  # the views that are left have no rows
        texts.append(f"SELECT 0 AS source, line, {as_texts((), range(width))} FROM piece0")
    db.execute(f"CREATE VIEW fresh AS {sql.union(texts)}")
    return tuple(pieces)


def values(piece: int, version: int) -> str:
    """A query for a piece's values file. A corrected row keeps its turn in its batch."""
    return f"""
        SELECT id, coalesce(corrected.batch, {version}) AS batch, {version} AS edition,
            stratum::VARCHAR AS stratum, draw, time, pictures, coalesce(turn, line) AS line,
            piece{piece}.* EXCLUDE (line)
        FROM piece{piece} JOIN arrivals USING (line) LEFT JOIN corrected USING (id)"""
