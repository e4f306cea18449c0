"""Tell whether rows with one id have the same values."""

from collections.abc import Sequence

from freshsplit._engines.embedded import sql, stored
from freshsplit._engines.embedded.sql import Connection
from freshsplit._engines.facts import Clash
from freshsplit._inputs.columns import Layout
from freshsplit._model.commit import History


def drop_repeats(db: Connection, suspects: str, ignored: Sequence[int]) -> Clash | None:
    """Keep one row of each id, if the others say nothing that it does not."""
    db.execute(f"""
        CREATE TABLE repeats AS
        SELECT id, line, cells, has, row_number() OVER (
            PARTITION BY id ORDER BY list_count(cells) DESC, line) AS copy
        FROM {suspects}""")
    pairs = """
        SELECT id, kept.cells AS was, other.has AS had, other.cells AS now, other.has
        FROM repeats AS kept JOIN repeats AS other USING (id)
        WHERE kept.copy = 1 AND other.copy > 1"""
    _find_differences(db, pairs, ignored)
    db.execute("INSERT INTO skipped SELECT line FROM repeats WHERE copy > 1")
    return summary(db)[0]


def compare_with_known(db: Connection, ignored: Sequence[int]) -> None:
    """Make the table `differences`, of the `matched` rows."""
    pairs = """
        SELECT matched.id, known.cells AS was, known.has AS had, given.cells AS now, given.has
        FROM matched JOIN given USING (line) JOIN known ON known.id = matched.id"""
    _find_differences(db, pairs, ignored)


def drop_sealed_differences(db: Connection, history: History, layout: Layout) -> bool:
    """A count or an example of them would give sealed labels away."""
    if not history.hidden or not sql.one_row(db, "SELECT count(*) FROM differences")[0]:
        return False
    is_sealed = sql.is_among("place", history.hidden)
    sealed = f"SELECT id FROM {stored.positions(history)} WHERE {is_sealed}"
    is_label = f"list_contains({list(layout.labels)}, col)"
    query = f"DELETE FROM differences WHERE {is_label} AND id IN ({sealed})"
    return bool(sql.one_row(db, query)[0])


def summary(db: Connection) -> tuple[Clash | None, int]:
    """Any clash in columns that the first row `had`, and the rows with values in others."""
    clashing, with_more = sql.one_row(
        db,
        "SELECT count(DISTINCT id) FILTER (had), count(DISTINCT id) FILTER (NOT had) "
        "FROM differences",
    )
    if not clashing:
        return None, with_more
    example = sql.one_row(
        db, "SELECT id, col, was, now FROM differences WHERE had ORDER BY ALL LIMIT 1"
    )
    return Clash(clashing, *example), with_more


def _find_differences(db: Connection, pairs: str, ignored: Sequence[int]) -> None:
    db.execute(f"CREATE OR REPLACE TABLE differences AS {differences(pairs, ignored)}")


def differences(pairs: str, ignored: Sequence[int]) -> str:
    """Compare pairs of rows on the columns that the second `has`."""
    return f"""
        FROM (
            SELECT id, generate_subscripts(now, 1) - 1 AS col,
                unnest(was) AS was, unnest(had) AS had, unnest(now) AS now, unnest(has) AS has
            FROM ({pairs}) AS pairs WHERE pairs.was IS DISTINCT FROM pairs.now)
        WHERE has AND NOT list_contains({list(ignored)}::BIGINT[], col)
            AND CASE WHEN was IS NOT DISTINCT FROM now THEN false
                ELSE NOT same_value(was, now) END"""
