"""Join the user's table to a ledger of keys, as far as its rows are those that were recorded."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import groupby

from freshsplit._backends import open_backend
from freshsplit._backends.protocol import Backend
from freshsplit._batch import checksums, comparison, late_labels
from freshsplit._batch.admission import Matching, identify
from freshsplit._batch.loaded import Chunk, Loaded, load
from freshsplit._inputs.columns import Layout, hints_for, lay_out
from freshsplit._inputs.sources import resolve_sources
from freshsplit._keys.index import Index
from freshsplit._keys.joined import Cells, Joined
from freshsplit._model.reading import Reading
from freshsplit._model.warnings import warn
from freshsplit._model.words import counted
from freshsplit._sql import sql
from freshsplit._sql.forms import as_text
from freshsplit._sql.sql import TempTable
from freshsplit._store.snapshot import Snapshot
from freshsplit.errors import InputError, UsageError


def with_source(snapshot: Snapshot, source: object) -> Snapshot:
    """A file with the name of one that was added is read with the same flags."""
    if snapshot.head.settings.keep is None:
        raise UsageError(
            "--source is for a ledger of keys, and this one has every column.", "Leave it out."
        )
    readings = {part.source: part.reading for part in snapshot.parts}
    found = resolve_sources(source, Reading(), hints_for(snapshot.head.settings, snapshot))
    read = (replace(each, reading=readings.get(each.name, each.reading)) for each in found)
    return replace(snapshot, source=tuple(read), runner=snapshot.runner.for_data(source))


@contextmanager
def open_joined(snapshot: Snapshot, uses_cache: bool = False) -> Iterator[Backend]:
    """A back end whose stored rows have the cells of the snapshot's source too."""
    with open_backend(snapshot, uses_cache) as backend:
        if not snapshot.source:
            yield backend
            return
        loaded = load(backend, snapshot.source)
        yield backend.with_index(replace(backend.index, source=_join(loaded)))
        loaded.check_unchanged()


def _join(loaded: Loaded) -> Joined:
    index, db = loaded.backend.index, loaded.backend.index.db
    # The labels are the ledger's, so the table needs none, whatever else it has.
    layout = lay_out(loaded.headers, index.settings, index.snapshot, needs_label=False)
    rows = identify(loaded, layout, Matching())
    if not (known := rows.known_to(index)).rows:
        raise InputError(
            f"{loaded.name} has none of the ledger's rows.",
            "Give the table that they were added from, with their ids as they were.",
        )
    further = _further_columns(loaded, layout, rows.chunks, known)
    differences = comparison.with_stored(loaded, layout, rows.chunks, known, False)
    more = f"{differences} WHERE col = {checksums.SOME_COLUMN} AND NOT had"
    if rows_with_more := sql.count(db, more):
        warn(
            f"Left out {checksums.named(layout, further)} for {counted(rows_with_more)} of "
            f"{loaded.name}, as those were added without it. To have it, run `freshsplit add "
            "--update`."
        )
    differences = late_labels.sort_out(loaded, layout, rows.chunks, known, differences).differences
    # To refuse a sealed row for its label would tell whether a guess was right.
    sealed = (
        f"SELECT id FROM {index.positions} WHERE {sql.is_among('place', index.snapshot.hidden)}"
    )
    query = f"""
        SELECT id, col, now FROM {differences} WHERE had
            AND NOT (list_contains({list(layout.labels)}::BIGINT[], col) AND id IN ({sealed}))"""
    changed = _never_recorded(index, layout, sql.keep(db, "changed", query))
    query = f"SELECT id, edition, line FROM {known} ANTI JOIN {changed} USING (id)"
    tables = [
        Cells(chunks[0].columns, loaded.scan(chunks, lambda chunk: f"FROM {chunk.rows}"))
        for chunks in ([*its] for _, its in groupby(rows.chunks, lambda chunk: chunk.source))
    ]
    loose = [at for at in layout.ignored(False) if at in layout.omitted]
    features = [source.features for source in loaded.sources]
    return Joined(loaded.name, tables, sql.keep(db, "same", query), changed, loose, features)


def _never_recorded(index: Index, layout: Layout, differences: TempTable) -> str:
    """The `id` of each row, and the `name` of a stored column in which it differs, if any.

    A cell that is as in another of its editions is no change: the ledger's own is used.
    """
    rest: str = differences
    if differences.rows and any(each.corrected for each in index.snapshot.latest.commits):
        cells = sql.union(
            f"""SELECT id, {at} AS position, {as_text(column)} AS cell
            FROM {group.table} SEMI JOIN {differences} USING (id)"""
            for group in index.values_ever(index.snapshot.latest.all_parts)
            for at, column in group.columns.items()
        )
        cells = cells or "SELECT '' AS id, 0 AS position, '' AS cell WHERE false"
        rest = f"""(
            FROM {differences} AS given ANTI JOIN ({cells}) AS held
            ON given.id = held.id AND col = held.position AND same_value(cell, now))"""
    name = f"if(col = {checksums.SOME_COLUMN}, NULL, {sql.literals(layout.names)}[col + 1])"
    return sql.keep(index.db, "changed", f"SELECT id, min({name}) AS name FROM {rest} GROUP BY id")


def _further_columns(loaded: Loaded, layout: Layout, chunks: list[Chunk], known: str) -> set[int]:
    """Those that some rows were added without. None of the others may be missing."""
    further = set[int]()
    for some in checksums.alike(loaded, layout, chunks, known):
        if lacking := some.had - some.given:
            raise InputError(
                f"{loaded.sources[some.chunks[0].source].name} lacks "
                f"{checksums.named(layout, lacking)}, so its rows cannot be checked.",
                "Give the table with all the columns that it had when its rows were added.",
            )
        further |= some.given - some.had
    return further
