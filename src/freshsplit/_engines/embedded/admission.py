"""Give a batch's rows their ids, and tell new rows from repeats, known rows and corrections.

It leaves the view `keys`, with the source, line, id and class of each new or corrected row. The
table `skipped` has the other lines, and `corrected` the batch and turn of each corrected row.
`label_texts` counts the rows by how they write their label.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from freshsplit._engines.embedded import catalog, comparison, pieces, sql, stored, surveys
from freshsplit._engines.embedded.forms import as_id, id_form, is_integer, joined_id
from freshsplit._engines.embedded.loading import Loaded
from freshsplit._engines.embedded.repeats import find_repeats, quick_key
from freshsplit._engines.embedded.row_ids import generate_ids
from freshsplit._engines.embedded.sql import Connection
from freshsplit._engines.facts import Arrival, Matching
from freshsplit._inputs.columns import GIVEN_ID, Layout
from freshsplit._model.commit import Column, History

_Staged = Sequence[tuple[Column, ...]]


def admit(
    db: Connection, history: History, loaded: Sequence[Loaded], layout: Layout, matching: Matching
) -> Arrival:
    staged, arrival = _identify(db, history, loaded, layout, matching)
    if arrival.without_id or arrival.clash_within:
        return arrival
    if any(commit.purged for commit in history.commits) and not matching.with_purged:
        purged = f"SELECT line FROM keys SEMI JOIN {stored.purged(history)} USING (id)"
        (count,) = sql.one_row(db, f"INSERT INTO skipped {purged}")
        arrival = replace(arrival, purged=count)
    if history.commits:
        known_ids = f"SELECT id FROM {catalog.editions(history)}"
        db.execute(f"INSERT INTO matched SELECT line, id FROM keys WHERE id IN ({known_ids})")
    if layout.by_row_id and (found := sql.found(db, "FROM keys ANTI JOIN matched USING (id)")).rows:
        return Arrival(unknown_row_ids=found)
    if known := sql.count(db, "matched"):
        _view_known(db, history, layout)
        comparison.compare_with_known(db, layout.ignored(matching.update))
        if matching.update:
            _correct(db, history, "SELECT id FROM differences")
        else:
            sealed = comparison.drop_sealed_differences(db, history, layout)
            clash, with_more = comparison.summary(db)
            if clash or sealed:
                return Arrival(clash_with_ledger=clash, clash_with_sealed=sealed)
            arrival = replace(arrival, known_with_more=with_more)
        db.execute("INSERT INTO skipped SELECT line FROM matched ANTI JOIN corrected USING (id)")
    arrival = _finish(db, history, loaded, staged, layout, arrival)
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
    db.execute(f"INSERT INTO skipped SELECT line FROM keys WHERE id NOT IN ({wanted})")
    if history.commits:
        _correct(db, history, "SELECT id FROM keys")
    arrival = _finish(db, history, loaded, staged, layout, arrival)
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
            f"CREATE OR REPLACE VIEW source{number} AS "
            f"SELECT rowid + {offset} AS line, {renamed} FROM {table.numbered}"
        )
        staged.append(tuple(field.as_column(index) for field, index in pairs if index != GIVEN_ID))
    return staged


def given_id(columns: Sequence[Column], layout: Layout) -> str:
    """The id that a source's row brings. A whole number stays one, which is quicker to handle."""
    if layout.by_row_id:
        return as_id(["given_id::VARCHAR"])
    if any(layout.id == (column.index,) and is_integer(column) for column in columns):
        return f"c{layout.id[0]}"
    forms = {column.index: id_form(column) for column in columns}
    return joined_id([forms[index] for index in layout.id])


def _identify(
    db: Connection, history: History, loaded: Sequence[Loaded], layout: Layout, matching: Matching
) -> tuple[_Staged, Arrival]:
    """Make the views `named0`, `named1`... of the sources with their ids, `given` and `keys`."""
    staged, total = stage(db, loaded, layout), sum(table.rows for table in loaded)
    is_generated = not (layout.id or layout.by_row_id)
    if is_generated:
        generate_ids(db, history, staged, layout, matching, total)
    selects = []
    for number, columns in enumerate(staged):
        rows = f"* FROM source{number} JOIN generated_ids USING (line)"
        if not is_generated:
            rows = f"*, {given_id(columns, layout)} AS id FROM source{number}"
        db.execute(f"CREATE VIEW named{number} AS SELECT {rows}")
        selects.append(f"""
            SELECT {number} AS source, line, id::VARCHAR AS id,
                {stored.class_of(columns, layout.labels)} AS class,
                {stored.cells(columns, len(layout.names))}
            FROM named{number}""")
    db.execute(f"""
        CREATE TABLE skipped (line BIGINT);
        CREATE TABLE matched (line BIGINT, id VARCHAR);
        CREATE TABLE corrected (id VARCHAR, batch INTEGER, turn BIGINT);
        CREATE VIEW given AS {sql.union(selects)};
        CREATE VIEW keys AS SELECT source, line, id, class FROM given ANTI JOIN skipped USING (line)
        """)
    if is_generated:
        return staged, Arrival()
    named = "named0" if len(staged) == 1 else "given"
    hashes = f"SELECT if(id IS NULL, NULL, {quick_key('id')}) FROM {named}"
    with_id, distinct = find_repeats(db, "repeated_hashes", hashes, total)
    if with_id < total or distinct == total:
        return staged, Arrival(without_id=total - with_id)
    lines = f"SELECT line FROM {named} WHERE {quick_key('id')} IN (FROM repeated_hashes)"
    suspects = f"(FROM given WHERE line IN ({lines}))"
    clash = comparison.drop_repeats(db, suspects, layout.ignored(False))
    return staged, Arrival(clash_within=clash, repeated=sql.count(db, "skipped"))


def _correct(db: Connection, history: History, ids: str) -> None:
    db.execute(f"""
        INSERT INTO corrected
        SELECT id, batch, line FROM {catalog.editions(history)} WHERE id IN ({ids})""")


def _finish(
    db: Connection,
    history: History,
    loaded: Sequence[Loaded],
    staged: _Staged,
    layout: Layout,
    arrival: Arrival,
) -> Arrival:
    ends = [*accumulate(table.rows for table in loaded)]
    corrected, lines = (
        sql.count(db, "corrected"),
        "SELECT line FROM keys SEMI JOIN corrected USING (id)",
    )
    old = f"(FROM skipped UNION ALL {lines})" if corrected else "skipped"
    sources = f"len(list_filter({ends}, lambda bound: bound <= line))"
    not_new = dict(db.execute(f"SELECT {sources}, count(*) FROM {old} GROUP BY ALL").fetchall())
    found = pieces.cut(db, history, staged, len(layout.names))
    unlabelled = 0
    if layout.label is not None:
        db.execute(f"""
            CREATE TABLE label_texts AS SELECT *, class_form(text) AS class
            FROM {surveys.tally_of(stored.joined_label([f"t{at}" for at in layout.labels]))}""")
        query = "SELECT coalesce(sum(rows), 0) FROM label_texts WHERE class IS NULL"
        (unlabelled,) = sql.one_row(db, query)
    return replace(
        arrival,
        unlabelled=unlabelled,
        new=tuple(table.rows - not_new.get(source, 0) for source, table in enumerate(loaded)),
        corrected=corrected,
        corrects_last_row=bool(corrected)
        and sql.has_rows(db, f"({lines}) WHERE line = {ends[-1] - 1}"),
        pieces=found,
    )


def _view_known(db: Connection, history: History, layout: Layout) -> None:
    """The stored rows, in the form of `given`, in which rows of any types can be compared."""
    known = sql.union(
        f"SELECT id, {stored.cells(shelf.columns.values(), len(layout.names))} FROM {shelf.table}"
        for shelf in stored.shelves(history)
    )
    db.execute(f"CREATE VIEW known AS {known}")
