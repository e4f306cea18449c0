"""Give a batch's rows their ids, and tell new rows from repeats, known rows and corrections."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from freshsplit._batch import comparison, faults, late_labels
from freshsplit._batch.admitted import Admitted, Arrival
from freshsplit._batch.loaded import Chunk, Loaded
from freshsplit._batch.pieces import cut
from freshsplit._batch.row_ids import generate_ids, given_id
from freshsplit._inputs.columns import Layout
from freshsplit._keys.index import Index
from freshsplit._sql import sql
from freshsplit._sql.repeats import find_repeats, quick_key
from freshsplit._sql.sql import TempTable


class Matching(NamedTuple):
    """What to make of rows that the ledger knows."""

    append: bool = False
    """No row is known, unless the whole batch equals one of the batches `twins`."""
    twins: Sequence[int] = ()
    update: bool = False
    with_purged: bool = False
    to_train: bool = False
    """Rows that wait for a label are taken, with one or without."""


class Identified(NamedTuple):
    chunks: list[Chunk]
    ids: str
    """The `line` and `id` of the rows that are still in."""
    skipped: tuple[TempTable, ...] = ()
    """The lines of the others."""

    def without(self, lines: TempTable) -> "Identified":
        if not lines.rows:
            return self
        ids = f"(FROM {self.ids} ANTI JOIN {lines} USING (line))"
        return self._replace(ids=ids, skipped=(*self.skipped, lines))

    def known_to(self, index: Index) -> TempTable:
        """The `line`, `id`, `batch`, `edition` and `turn` of those that the ledger holds."""
        query = f"""
            SELECT given.line, id, batch, edition, stored.line AS turn
            FROM {self.ids} AS given JOIN {index.with_ids(self.ids)} AS stored USING (id)"""
        return sql.keep(index.db, "known", query)


def admit(loaded: Loaded, layout: Layout, matching: Matching) -> Admitted:
    """Keep the rows that the ledger does not know, and those that correct known ones."""
    index = loaded.backend.index
    db, rows = index.db, identify(loaded, layout, matching)
    arrival = Arrival(repeated=sum(lines.rows for lines in rows.skipped))
    if not index.snapshot.commits:
        return _admitted(loaded, layout, rows, arrival)
    if any(commit.purged for commit in index.snapshot.commits) and not matching.with_purged:
        query = f"SELECT line FROM {rows.ids} SEMI JOIN {index.purged} USING (id)"
        rows = rows.without(purged := sql.keep(db, "purged", query))
        arrival = replace(arrival, purged=purged.rows)
    known, corrected = rows.known_to(index), None
    if layout.by_row_id:
        faults.refuse_unknown_row_ids(loaded, f"FROM {rows.ids} ANTI JOIN {known} USING (id)")
    if not known.rows:
        return replace(_admitted(loaded, layout, rows, arrival), known=known)
    differences = comparison.with_stored(loaded, layout, rows.chunks, known, matching.update)
    first, differences = late_labels.sort_out(loaded, layout, rows.chunks, known, differences)
    changed = [first, differences] if matching.update else [first]
    if differences.rows and not matching.update:
        faults.refuse_clashes_with_ledger(loaded, layout, differences)
        more = f"(SELECT id FROM {differences} EXCEPT SELECT id FROM {first})"
        arrival = replace(arrival, known_with_more=sql.count(db, more))
    elif differences.rows:
        arrival = replace(
            arrival, corrected=sql.found(db, f"SELECT DISTINCT id FROM {differences}").rows
        )
    entering = None
    if first.rows or matching.to_train:
        query = f"FROM {late_labels.waiting(loaded, known if matching.to_train else first)}"
        changed.append(entering := sql.keep(db, "entering", query))
    same = f"SELECT line FROM {known}"
    if any(table.rows for table in changed):
        ids = sql.union(f"SELECT id FROM {table}" for table in changed)
        corrected = sql.keep(db, "corrected", f"FROM {known} SEMI JOIN ({ids}) USING (id)")
        same += f" ANTI JOIN {corrected} USING (line)"
    rows = rows.without(skipped := sql.keep(db, "same", same))
    arrival = replace(arrival, known=skipped.rows, labelled=first.rows)
    blank = late_labels.come_without(
        loaded, layout, rows.chunks, corrected if arrival.corrected else None
    )
    batch = _admitted(loaded, layout, rows, arrival, corrected, blank)
    return replace(batch, known=known, entering=entering if entering and entering.rows else None)


def readmit(loaded: Loaded, layout: Layout, append: bool, keeps_labels: bool) -> Admitted:
    """Keep the rows that the version after the snapshot wrote, and that no purge has erased.

    In format 1, a correction with an empty label erased the stored one, and one with only
    ids and labels wrote its own spelling of the ids.
    """
    index, rows = loaded.backend.index, identify(loaded, layout, Matching(append))
    db, snapshot = index.db, index.snapshot
    latest = Index(db, snapshot.latest)
    is_next = f"edition = {snapshot.version + 1}"
    wanted = f"SELECT id FROM {latest.editions} WHERE {is_next}"
    if latest.ended:
        wanted += f" EXCEPT SELECT id FROM {latest.ended} WHERE erased AND {is_next}"
    others = f"SELECT line FROM {rows.ids} WHERE id NOT IN ({wanted})"
    rows, corrected = rows.without(sql.keep(db, "others", others)), None
    if snapshot.commits:  # a row whose earlier values are not here still belongs to its batch
        query = f"""
            SELECT given.line, id, placed.batch, stored.line AS turn
            FROM {rows.ids} AS given JOIN {index.positions} AS placed USING (id)
            LEFT JOIN {index.arrivals} AS stored USING (id)"""
        corrected = found if (found := sql.keep(db, "corrected", query)).rows else None
    blank = late_labels.come_without(
        loaded, layout, rows.chunks, corrected if keeps_labels else None
    )
    return _admitted(loaded, layout, rows, Arrival(), corrected, blank, keeps_labels)


def identify(loaded: Loaded, layout: Layout, matching: Matching) -> Identified:
    backend, chunks = loaded.backend, loaded.chunks(layout)
    if not (layout.id or layout.by_row_id):
        ids = generate_ids(loaded, layout, matching.append, matching.twins)
        shared = backend.share(f"FROM {ids}")
        named = [replace(chunk, named=chunk.joined("", shared).rows) for chunk in chunks]
        return Identified(named, ids)
    cast = "::VARCHAR" if len(loaded.sources) > 1 else ""
    chunks = [
        replace(c, named=f"(SELECT *, ({given_id(c.columns, layout)}){cast} AS id FROM {c.rows})")
        for c in chunks
    ]
    given, total = (
        loaded.scan(chunks, lambda c: f"SELECT line, id FROM {c.named}"),
        sum(loaded.sizes),
    )
    rows = Identified(chunks, f"(SELECT line, id::VARCHAR AS id FROM {given})")
    keys = f"SELECT if(id IS NULL, NULL, {quick_key('id')}) FROM {given}"
    alike = find_repeats(backend.index.db, keys, total)
    if alike.rows < total:
        raise faults.without_id(loaded, layout, total - alike.rows)
    if not alike.table.rows:
        return rows
    suspects = f"""(
        SELECT line, id::VARCHAR AS id FROM {given}
        WHERE {quick_key("id")} IN (FROM {alike.table}))"""
    repeats, differences = comparison.within(loaded, layout, chunks, suspects)
    faults.refuse_clashes_within(loaded, layout, differences)
    return rows.without(repeats)


def _admitted(
    loaded: Loaded,
    layout: Layout,
    rows: Identified,
    arrival: Arrival,
    corrected: TempTable | None = None,
    blank: TempTable | None = None,
    keeps_labels: bool = True,
) -> Admitted:
    db, chunks = loaded.backend.index.db, rows.chunks
    if rows.skipped:
        shared = loaded.backend.share(sql.union(f"FROM {lines}" for lines in rows.skipped))
        chunks = [chunk.joined("ANTI", shared) for chunk in chunks]
    ends = list(accumulate(loaded.sizes))
    source = f"len(list_filter({ends}, lambda bound: bound <= line))"

    def less(sizes: Sequence[int], tables: Sequence[str]) -> list[int]:
        lines = sql.union(f"SELECT line FROM {table}" for table in tables)
        query = f"SELECT {source}, count(*) FROM ({lines}) GROUP BY ALL"
        found = dict(db.execute(query).fetchall()) if tables else {}
        return [size - found.get(at, 0) for at, size in enumerate(sizes)]

    kept = less(loaded.sizes, rows.skipped)
    arrival = replace(arrival, new=tuple(less(kept, [corrected] if corrected else [])))
    if corrected:
        is_last = sql.has_rows(db, f"{corrected} WHERE line = {ends[-1] - 1}")
        arrival = replace(arrival, corrects_last_row=is_last)
    pieces = cut(loaded, chunks, kept, corrected, blank, layout if keeps_labels else None)
    return Admitted(loaded, layout, arrival, pieces, rows.chunks, corrected)
