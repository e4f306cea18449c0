"""The admitted rows, in sets that have the same columns: a values file each.

A source is one such piece, unless it corrects rows that have further columns, which they keep.
A row whose label comes empty keeps that too.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from freshsplit._batch.loaded import Chunk, Loaded
from freshsplit._inputs.columns import Layout
from freshsplit._model.commit import Column
from freshsplit._sql import sql


class Piece(NamedTuple):
    source: int
    columns: tuple[Column, ...]
    chunks: Sequence[Chunk]

    def omitted(self, layout: Layout) -> tuple[Column, ...]:
        return self.chunks[0].carried or layout.summed(self.columns)


def cut(
    loaded: Loaded,
    chunks: Sequence[Chunk],
    sizes: Sequence[int],
    corrected: str | None,
    blank: str | None,
    layout: Layout | None,
) -> list[Piece]:
    """`sizes` are the admitted rows of each source.

    With a `layout`, the lines `blank` keep their labels, and a file of labels respells no id.
    """
    backend, pieces = loaded.backend, []
    starts = list(accumulate(loaded.sizes, initial=0))
    for source, size in enumerate(sizes):
        own = [chunk for chunk in chunks if chunk.source == source]
        is_own = f"line BETWEEN {starts[source]} AND {starts[source + 1] - 1}"
        known = corrected and f"(FROM {corrected} WHERE {is_own})"
        indexes = {column.index for column in own[0].columns}
        is_labels = layout and layout.labels and indexes == {*layout.id, *layout.labels}
        if layout and is_labels and known and sql.count(backend.index.db, known) == size:
            own = [_without(chunk, layout.id) for chunk in own]
        if layout and blank and (count := sql.count(backend.index.db, f"{blank} WHERE {is_own}")):
            lines = backend.share(f"FROM {blank}")
            bare = [_without(chunk.joined("SEMI", lines), layout.labels) for chunk in own]
            pieces += _widened(
                loaded, bare, count, f"(FROM {known} SEMI JOIN {blank} USING (line))"
            )
            own, size = [chunk.joined("ANTI", lines) for chunk in own], size - count
            known = f"(FROM {known} ANTI JOIN {blank} USING (line))"
        pieces += _widened(loaded, own, size, known)
    return pieces


def _widened(loaded: Loaded, own: Sequence[Chunk], left: int, corrected: str | None) -> list[Piece]:
    backend, pieces, rest = loaded.backend, [], own
    source, given = own[0].source, own[0].columns
    for group in backend.index.values() if corrected else ():
        further = sorted(group.columns.keys() - {column.index for column in given})
        cells, rows = [f"c{at}" for at in further], f"{corrected} AS corrected"
        is_given = {each.index for each in group.omitted} <= {each.index for each in given}
        if carried := () if is_given else group.omitted:
            cells.append("checksum")
            if backend.index.settings.ties_duplicates:
                keys = f"SELECT id, content FROM {backend.index.with_ids(str(corrected))}"
                rows += f" JOIN ({keys}) AS keys USING (id)"
                cells.append("content AS old_content")
        query = f"""
            SELECT corrected.line, {", ".join(cells)} FROM {rows} JOIN {group.table} USING (id)"""
        if cells and (old := sql.keep(backend.index.db, "old", query)).rows:
            shared = backend.share(f"FROM {old}")
            columns = given + tuple(group.columns[at] for at in further)
            wider = [replace(c.joined("", shared), columns=columns, carried=carried) for c in own]
            pieces.append(Piece(source, columns, wider))
            rest, left = [chunk.joined("ANTI", shared) for chunk in rest], left - old.rows
    return [*pieces, Piece(source, given, rest)] if left else pieces


def _without(chunk: Chunk, indexes: Sequence[int]) -> Chunk:
    if not (cells := [f"c{each.index}" for each in chunk.columns if each.index in indexes]):
        return chunk
    others = f"SELECT * EXCLUDE ({', '.join(cells)})"
    return replace(
        chunk,
        columns=tuple(each for each in chunk.columns if each.index not in indexes),
        rows=f"({others} FROM {chunk.rows})",
        named=f"({others} FROM {chunk.named})",
    )
