"""Tell whether rows with one id have the same values."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from freshsplit._batch.checksums import with_omitted
from freshsplit._batch.loaded import Chunk, Loaded
from freshsplit._inputs.columns import Layout
from freshsplit._model.commit import Column
from freshsplit._model.settings import ANNOTATIONS
from freshsplit._sql import sql
from freshsplit._sql.forms import all_texts
from freshsplit._sql.sql import TempTable

MANY = 1_000_000
"""Known rows. So many are first compared by a digest, which spares most of them being fetched."""
_NO_DIFFERENCES = """
    SELECT '' AS id, 0 AS col, '' AS was, true AS had, '' AS now, true AS has WHERE false"""


def within(
    loaded: Loaded, layout: Layout, chunks: Sequence[Chunk], suspects: str
) -> tuple[TempTable, TempTable]:
    """Of the rows with some `line` and `id`: the lines that repeat an id, and their differences.

    The row that stays is the one with most values.
    """
    db = loaded.backend.index.db
    query = f"""
        SELECT *, row_number() OVER (PARTITION BY id ORDER BY list_count(cells) DESC, line) AS copy
        FROM {_given(loaded, layout, chunks, suspects)} JOIN {suspects} USING (line)"""
    rows = sql.keep(db, "alike", query)
    pairs = f"""
        SELECT id, kept.cells AS was, other.has AS had, other.cells AS now, other.has
        FROM {rows} AS kept JOIN {rows} AS other USING (id)
        WHERE kept.copy = 1 AND other.copy > 1"""
    repeats = sql.keep(db, "repeats", f"SELECT line FROM {rows} WHERE copy > 1")
    return repeats, _differences(db, pairs, layout.ignored(False))


def with_stored(
    loaded: Loaded, layout: Layout, chunks: Sequence[Chunk], known: TempTable, update: bool
) -> TempTable:
    """The differences of the `known` rows from what the ledger holds of them."""
    if not layout.omitted:
        return _in_stored_columns(loaded, layout, chunks, known, update)
    narrow = [replace(chunk, columns=layout.stored(chunk.columns)) for chunk in chunks]
    found = _in_stored_columns(loaded, layout, narrow, known, update)
    return with_omitted(loaded, layout, chunks, known, found)


def _in_stored_columns(
    loaded: Loaded, layout: Layout, chunks: Sequence[Chunk], known: TempTable, update: bool
) -> TempTable:
    index, ignored = loaded.backend.index, layout.ignored(update)
    if known.rows > MANY:
        known = _with_other_texts(loaded, chunks, known, ignored)
    query = f"SELECT list(DISTINCT edition), min(turn), max(turn) FROM {known}"
    editions, first, last = sql.one_row(index.db, query)
    parts = [part for edition in editions or () for part in index.snapshot.written[edition]]
    stored = sql.union(
        f"""SELECT id, {_cells(group.columns.values(), layout)}
        FROM (FROM {group.table} WHERE line BETWEEN {first} AND {last})
        SEMI JOIN {known} USING (id, edition)"""
        for group in index.values_ever(parts)
    )
    if not stored:
        return sql.keep(index.db, "differences", _NO_DIFFERENCES)
    pairs = f"""
        SELECT id, stored.cells AS was, stored.has AS had, given.cells AS now, given.has
        FROM {known} JOIN {_given(loaded, layout, chunks, known)} AS given USING (line)
        JOIN ({stored}) AS stored USING (id)"""
    if index.settings.is_annotated:  # a picture that comes bare, as a sealed one, corrects nothing
        at = layout.index(ANNOTATIONS) + 1
        pairs += f" WHERE given.cells[{at}] IS NOT NULL OR stored.cells[{at}] IS NULL"
    return _differences(index.db, pairs, ignored)


def _with_other_texts(
    loaded: Loaded, chunks: Sequence[Chunk], known: str, ignored: Sequence[int]
) -> TempTable:
    backend, snapshot = loaded.backend, loaded.backend.index.snapshot
    compared = sorted({each.index for chunk in chunks for each in chunk.columns} - {*ignored})

    def digest(columns: Iterable[Column]) -> str:
        return f"md5(to_json({all_texts(columns, compared)})) AS digest"

    given = loaded.scan(
        chunks, lambda each: f"SELECT line, {digest(each.columns)} FROM {each.rows}"
    )
    stored = backend.scan(
        [
            f"SELECT id, edition, {digest(part.columns)} FROM {chunk}"
            for part in snapshot.parts
            for chunk in backend.chunks(snapshot.path_of(part.values.file))
        ]
    )
    query = f"""
        SELECT {known}.* FROM {known} JOIN {given} AS given USING (line)
        JOIN {stored} AS stored USING (id, edition) WHERE given.digest <> stored.digest"""
    return sql.keep(backend.index.db, "unlike", query)


def _given(loaded: Loaded, layout: Layout, chunks: Sequence[Chunk], lines: str) -> str:
    wanted = loaded.backend.share(f"SELECT line FROM {lines}")
    chosen = [chunk.joined("SEMI", wanted) for chunk in chunks]
    return loaded.scan(chosen, lambda c: f"SELECT line, {_cells(c.columns, layout)} FROM {c.rows}")


def _cells(columns: Iterable[Column], layout: Layout) -> str:
    """A row as two lists over all the ledger's columns: its texts, and which it `has`."""
    own, every = {column.index: column for column in columns}, range(len(layout.names))
    return f"{all_texts(own.values(), every)} AS cells, {[at in own for at in every]} AS has"


def _differences(db: sql.Connection, pairs: str, ignored: Sequence[int]) -> TempTable:
    """The `id`, `col`, `was` and `now` of each cell that the second row has, and that differs.

    `had` says whether the first row has the column.
    """
    query = f"""
        FROM (
            SELECT id, generate_subscripts(now, 1) - 1 AS col,
                unnest(was) AS was, unnest(had) AS had, unnest(now) AS now, unnest(has) AS has
            FROM ({pairs}) AS pairs WHERE pairs.was IS DISTINCT FROM pairs.now)
        WHERE has AND NOT list_contains({list(ignored)}::BIGINT[], col)
            AND CASE WHEN was IS NOT DISTINCT FROM now THEN false
                ELSE NOT same_value(was, now) END"""
    return sql.keep(db, "differences", query)
