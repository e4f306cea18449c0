"""The admitted rows, in sets that have the same columns: a values file each.

A source is one such piece, unless it corrects rows that have further columns, which they keep.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from freshsplit._batch.loaded import Chunk, Loaded
from freshsplit._model.commit import Column
from freshsplit._sql import sql


class Piece(NamedTuple):
    source: int
    columns: tuple[Column, ...]
    chunks: Sequence[Chunk]


def cut(
    loaded: Loaded, chunks: Sequence[Chunk], sizes: Sequence[int], corrected: str | None
) -> list[Piece]:
    """`sizes` are the admitted rows of each source."""
    backend, pieces = loaded.backend, []
    starts = list(accumulate(loaded.sizes, initial=0))
    for source, left in enumerate(sizes):
        rest = own = [chunk for chunk in chunks if chunk.source == source]
        given = own[0].columns
        for group in backend.index.values() if corrected else ():
            further = sorted(group.columns.keys() - {column.index for column in given})
            query = f"""
                SELECT corrected.line, {", ".join(f"c{at}" for at in further)}
                FROM {corrected} AS corrected JOIN {group.table} USING (id)
                WHERE corrected.line BETWEEN {starts[source]} AND {starts[source + 1] - 1}"""
            if further and (old := sql.keep(backend.index.db, "old", query)).rows:
                shared = backend.share(f"FROM {old}")
                columns = given + tuple(group.columns[at] for at in further)
                wider = [replace(chunk.joined("", shared), columns=columns) for chunk in own]
                pieces.append(Piece(source, columns, wider))
                rest, left = [chunk.joined("ANTI", shared) for chunk in rest], left - old.rows
        if left:
            pieces.append(Piece(source, given, rest))
    return pieces
