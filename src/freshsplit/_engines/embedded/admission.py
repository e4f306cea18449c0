"""Give a batch's rows their ids, and tell new rows from repeats, known rows and clashes.

It leaves the view `fresh`: the source, line, id and class of each new row, and its cells as the
texts t0, t1 and so on.
"""

from collections.abc import Sequence
from itertools import accumulate

from freshsplit._engines.embedded import sql, stored
from freshsplit._engines.embedded.forms import as_id, as_text, as_texts
from freshsplit._engines.embedded.loading import Loaded
from freshsplit._engines.embedded.row_ids import generate_ids
from freshsplit._engines.embedded.sql import Connection
from freshsplit._engines.protocol import Arrival, Clash
from freshsplit._inputs.columns import Layout
from freshsplit._model.commit import Column, History


def admit(
    connection: Connection,
    history: History,
    loaded: Sequence[Loaded],
    layout: Layout,
    append: bool,
    twins: Sequence[int],
) -> Arrival:
    staged = stage(connection, loaded, layout)
    _view_cells(connection, history, staged, layout)
    if layout.id:
        connection.execute("CREATE TABLE keys AS SELECT source, line, id, class FROM given")
    else:
        generate_ids(connection, layout, bool(history.commits), append, twins)
    total, with_id, distinct = sql.one_row(
        connection, "SELECT count(*), count(id), count(DISTINCT id) FROM keys"
    )
    if with_id < total:
        return Arrival(without_id=total - with_id)
    if distinct < total and (clash := _drop_repeats(connection)):
        return Arrival(clash_within=clash)

    known = with_more = 0
    if history.commits:
        connection.execute("CREATE TABLE matched AS FROM keys SEMI JOIN known USING (id)")
        (known,) = sql.one_row(connection, "SELECT count(*) FROM matched")
    if known:
        pairs = """
            SELECT matched.id, known.cells AS was, known.has AS had, given.cells AS now, given.has
            FROM matched JOIN given USING (line) JOIN known ON known.id = matched.id"""
        _find_differences(connection, pairs)
        sealed = _drop_sealed_differences(connection, history, layout)
        clash, with_more = _summary(connection)
        if clash or sealed:
            return Arrival(clash_with_ledger=clash, clash_with_sealed=sealed)
        connection.execute("DELETE FROM keys WHERE line IN (SELECT line FROM matched)")

    texts = sql.union(
        f"SELECT line, {as_texts(columns, range(len(layout.names)))} FROM source{number}"
        for number, columns in enumerate(staged)
    )
    connection.execute(f"CREATE VIEW fresh AS FROM keys JOIN ({texts}) USING (line)")
    (unlabelled,) = sql.one_row(connection, "SELECT count(*) - count(class) FROM keys")
    new = dict(connection.execute("SELECT source, count(*) FROM keys GROUP BY source").fetchall())
    return Arrival(
        repeated=total - distinct,
        known=known,
        known_with_more=with_more,
        unlabelled=0 if layout.label is None else unlabelled,
        new=tuple(new.get(source, 0) for source in range(len(staged))),
        columns=tuple(staged),
    )


def stage(
    connection: Connection, loaded: Sequence[Loaded], layout: Layout
) -> list[tuple[Column, ...]]:
    """Make a view `source0`, `source1`... of each source, with the ledger's column numbers."""
    staged = []
    offsets = accumulate((table.rows for table in loaded), initial=0)
    for number, (table, indexes, offset) in enumerate(
        zip(loaded, layout.sources, offsets, strict=False)
    ):
        pairs = list(zip(table.fields, indexes, strict=True))
        renamed = ", ".join(f"{field.key} AS c{index}" for field, index in pairs)
        connection.execute(
            f"CREATE VIEW source{number} AS "
            f"SELECT rowid + {offset} AS line, {renamed} FROM {table.table}"
        )
        staged.append(tuple(field.as_column(index) for field, index in pairs))
    return staged


def _view_cells(
    connection: Connection, history: History, staged: Sequence[tuple[Column, ...]], layout: Layout
) -> None:
    """Make the views `given` and `known`, in which rows of any types can be compared."""

    def as_cells(columns: Sequence[Column]) -> str:
        texts = {column.index: as_text(column) for column in columns}
        label = "NULL::VARCHAR" if layout.label is None else f"class_form({texts[layout.label]})"
        return f"{label} AS class, {stored.cells(columns, len(layout.names))}"

    def id_of(columns: Sequence[Column]) -> str:
        texts = {column.index: as_text(column) for column in columns}
        return as_id([texts[index] for index in layout.id]) if layout.id else "NULL"

    given = sql.union(
        f"SELECT {number} AS source, line, {id_of(columns)} AS id, {as_cells(columns)} "
        f"FROM source{number}"
        for number, columns in enumerate(staged)
    )
    connection.execute(f"CREATE VIEW given AS {given}")
    if history.commits:
        known = sql.union(
            f"SELECT id, batch, {as_cells(list(shelf.columns.values()))} FROM {shelf.table}"
            for shelf in stored.shelves(history)
        )
        connection.execute(f"CREATE VIEW known AS {known}")


def _drop_repeats(connection: Connection) -> Clash | None:
    """Keep one row of each id, if the others say nothing that it does not."""
    connection.execute("""
        CREATE TABLE repeats AS
        SELECT repeated.id, line, cells, has, row_number() OVER (
            PARTITION BY repeated.id ORDER BY list_count(cells) DESC, line) AS copy
        FROM (FROM keys WHERE id IN (SELECT id FROM keys GROUP BY id HAVING count(*) > 1))
            AS repeated
        JOIN given USING (line)""")
    pairs = """
        SELECT id, kept.cells AS was, other.has AS had, other.cells AS now, other.has
        FROM repeats AS kept JOIN repeats AS other USING (id)
        WHERE kept.copy = 1 AND other.copy > 1"""
    _find_differences(connection, pairs)
    clash, _ = _summary(connection)
    connection.execute("DELETE FROM keys WHERE line IN (SELECT line FROM repeats WHERE copy > 1)")
    return clash


def _find_differences(connection: Connection, pairs: str) -> None:
    """Compare pairs of rows on the columns that the second `has`."""
    connection.execute(f"""
        CREATE OR REPLACE TABLE differences AS
        FROM (
            SELECT id, generate_subscripts(now, 1) - 1 AS col,
                unnest(was) AS was, unnest(had) AS had, unnest(now) AS now, unnest(has) AS has
            FROM ({pairs}) AS pairs WHERE pairs.was IS DISTINCT FROM pairs.now)
        WHERE has AND CASE WHEN was IS NOT DISTINCT FROM now THEN false
            ELSE NOT same_value(was, now) END""")


def _drop_sealed_differences(connection: Connection, history: History, layout: Layout) -> bool:
    """A count or an example of them would give sealed labels away."""
    if not history.hidden or not sql.one_row(connection, "SELECT count(*) FROM differences")[0]:
        return False
    is_sealed = sql.is_among("place", history.hidden)
    sealed = f"SELECT id FROM {stored.positions(history)} WHERE {is_sealed}"
    query = f"DELETE FROM differences WHERE col = {layout.label} AND id IN ({sealed})"
    return bool(sql.one_row(connection, query)[0])


def _summary(connection: Connection) -> tuple[Clash | None, int]:
    """Any clash in columns that the first row `had`, and the rows with values in others."""
    clashing, with_more = sql.one_row(
        connection,
        "SELECT count(DISTINCT id) FILTER (had), count(DISTINCT id) FILTER (NOT had) "
        "FROM differences",
    )
    if not clashing:
        return None, with_more
    example = sql.one_row(
        connection, "SELECT id, col, was, now FROM differences WHERE had ORDER BY ALL LIMIT 1"
    )
    return Clash(clashing, *example), with_more
