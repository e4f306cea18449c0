"""Give a batch's rows their ids, and tell new rows from repeats, known rows and corrections.

It leaves the view `fresh`: the source, line, id and class of each new or corrected row, and its
cells as the texts t0, t1 and so on. The table `corrected` has the batch and turn of the latter.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from freshsplit._engines.embedded import comparison, pieces, sql, stored
from freshsplit._engines.embedded.forms import as_id, as_text
from freshsplit._engines.embedded.loading import Loaded
from freshsplit._engines.embedded.row_ids import generate_ids
from freshsplit._engines.embedded.sql import Connection
from freshsplit._engines.facts import Arrival, Matching
from freshsplit._inputs.columns import GIVEN_ID, Layout
from freshsplit._model.commit import Column, History

_Staged = Sequence[tuple[Column, ...]]
_NONE_KNOWN = """
    SELECT '' AS id, 0 AS batch, 0 AS edition, 0 AS line, '' AS class, [''] AS cells, [true] AS has
    WHERE false"""


def admit(
    db: Connection, history: History, loaded: Sequence[Loaded], layout: Layout, matching: Matching
) -> Arrival:
    staged, arrival = _identify(db, history, loaded, layout, matching)
    if arrival.without_id or arrival.clash_within:
        return arrival
    if layout.by_row_id and (found := sql.found(db, "FROM keys ANTI JOIN known USING (id)")).rows:
        return Arrival(unknown_row_ids=found)
    db.execute("CREATE TABLE matched AS FROM keys SEMI JOIN known USING (id)")
    (known,) = sql.one_row(db, "SELECT count(*) FROM matched")
    changed = "SELECT id FROM keys WHERE false"
    if known:
        comparison.compare_with_known(db, layout.ignored(matching.update))
        if matching.update:
            changed = "SELECT id FROM differences"
        else:
            sealed = comparison.drop_sealed_differences(db, history, layout)
            clash, with_more = comparison.summary(db)
            if clash or sealed:
                return Arrival(clash_with_ledger=clash, clash_with_sealed=sealed)
            arrival = replace(arrival, known_with_more=with_more)
        db.execute(f"DELETE FROM keys WHERE id IN (SELECT id FROM matched EXCEPT {changed})")
    arrival = _finish(db, history, staged, layout, arrival, changed)
    return replace(arrival, known=known - arrival.corrected)


def readmit(
    db: Connection, history: History, loaded: Sequence[Loaded], layout: Layout, append: bool
) -> Arrival:
    """Keep the rows that the version after `history` wrote, and that no purge has erased."""
    staged, arrival = _identify(db, history, loaded, layout, Matching(append))
    if arrival.without_id or arrival.clash_within:
        return arrival
    latest = replace(history, commits=history.commits + history.later, later=())
    wanted = f"SELECT id FROM {stored.editions(latest)} WHERE edition = {history.version + 1}"
    if latest.ended_files:
        wanted += f"""
            EXCEPT SELECT id FROM {stored.ended(latest)}
            WHERE erased AND edition = {history.version + 1}"""
    db.execute(f"DELETE FROM keys WHERE id NOT IN ({wanted})")
    arrival = _finish(db, history, staged, layout, arrival, "SELECT id FROM keys")
    if history.commits:  # rows whose earlier values are not here still belong to their batch
        db.execute(f"""
            INSERT INTO corrected SELECT id, batch, NULL FROM {stored.positions(history)}
            SEMI JOIN keys USING (id) ANTI JOIN corrected USING (id)""")
    return arrival


def stage(db: Connection, loaded: Sequence[Loaded], layout: Layout) -> list[tuple[Column, ...]]:
    """Make a view `source0`, `source1`... of each source, with the ledger's column numbers."""
    staged = []
    offsets = accumulate((table.rows for table in loaded), initial=0)
    for number, (table, indexes, offset) in enumerate(
        zip(loaded, layout.sources, offsets, strict=False)
    ):
        pairs = list(zip(table.fields, indexes, strict=True))
        renamed = ", ".join(
            f"{field.key} AS {'given_id' if index == GIVEN_ID else f'c{index}'}"
            for field, index in pairs
        )
        db.execute(
            f"CREATE VIEW source{number} AS "
            f"SELECT rowid + {offset} AS line, {renamed} FROM {table.table}"
        )
        staged.append(tuple(field.as_column(index) for field, index in pairs if index != GIVEN_ID))
    return staged


def _identify(
    db: Connection, history: History, loaded: Sequence[Loaded], layout: Layout, matching: Matching
) -> tuple[_Staged, Arrival]:
    """Make the table `keys`, with a line for each id."""
    staged = stage(db, loaded, layout)
    _view_cells(db, history, staged, layout)
    if layout.id or layout.by_row_id:
        db.execute("CREATE TABLE keys AS SELECT source, line, id, class FROM given")
    else:
        generate_ids(db, history, layout, matching)
    total, with_id, distinct = sql.one_row(
        db, "SELECT count(*), count(id), count(DISTINCT id) FROM keys"
    )
    if with_id < total:
        return staged, Arrival(without_id=total - with_id)
    clash = comparison.drop_repeats(db, layout.ignored(False)) if distinct < total else None
    return staged, Arrival(clash_within=clash, repeated=total - distinct)


def _finish(
    db: Connection, history: History, staged: _Staged, layout: Layout, arrival: Arrival, ids: str
) -> Arrival:
    db.execute(
        f"CREATE TABLE corrected AS SELECT id, batch, line AS turn FROM known WHERE id IN ({ids})"
    )
    query = "SELECT source, count(*) FROM keys ANTI JOIN corrected USING (id) GROUP BY source"
    new = dict(db.execute(query).fetchall())
    unlabelled, corrected, is_last = sql.one_row(
        db,
        f"""SELECT count(*) - count(class), count(turn),
            max(line) FILTER (turn IS NOT NULL) = (SELECT max(line) FROM source{len(staged) - 1})
        FROM keys LEFT JOIN corrected USING (id)""",
    )
    return replace(
        arrival,
        unlabelled=0 if layout.label is None else unlabelled,
        new=tuple(new.get(source, 0) for source in range(len(staged))),
        corrected=corrected,
        corrects_last_row=bool(is_last),
        pieces=pieces.cut(db, history, staged, len(layout.names)),
    )


def _view_cells(db: Connection, history: History, staged: _Staged, layout: Layout) -> None:
    """Make the views `given` and `known`, in which rows of any types can be compared."""

    def as_cells(columns: Sequence[Column]) -> str:
        texts = {column.index: as_text(column) for column in columns}
        label = "NULL::VARCHAR" if layout.label is None else f"class_form({texts[layout.label]})"
        return f"{label} AS class, {stored.cells(columns, len(layout.names))}"

    def id_of(columns: Sequence[Column]) -> str:
        if layout.by_row_id:
            return as_id(["given_id::VARCHAR"])
        texts = {column.index: as_text(column) for column in columns}
        return as_id([texts[index] for index in layout.id]) if layout.id else "NULL::VARCHAR"

    given = sql.union(
        f"SELECT {number} AS source, line, {id_of(columns)} AS id, {as_cells(columns)} "
        f"FROM source{number}"
        for number, columns in enumerate(staged)
    )
    known = sql.union(
        f"SELECT id, batch, edition, line, {as_cells([*shelf.columns.values()])} FROM {shelf.table}"
        for shelf in (stored.shelves(history) if history.commits else ())
    )
    db.execute(f"CREATE VIEW given AS {given}; CREATE VIEW known AS {known or _NONE_KNOWN}")
