"""Generate ids for rows that come without: a digest of the content, and a repeat number."""

from collections.abc import Sequence

from freshsplit._engines.embedded import sql, stored
from freshsplit._engines.embedded.sql import Connection
from freshsplit._engines.facts import Matching
from freshsplit._inputs.columns import Layout
from freshsplit._model.commit import History

_DIGITS = 20


def generate_ids(
    connection: Connection, history: History, layout: Layout, matching: Matching
) -> None:
    """Make the table `keys` from the views `given` and `known`.

    Rows of equal content differ at most in their label. Each takes the id of a known row with
    its label, then that of any known row left over (which shows up as a clash), then the lowest
    free number. So a row that comes back has the id with which it was removed.
    """
    content = f"list_select(cells, {[index + 1 for index in layout.digested]}::BIGINT[])"
    forms = f"list_transform({content}, lambda cell: value_form(cell))"
    digest = f"left(md5(to_json({forms})::VARCHAR), {_DIGITS})"
    connection.execute(f"""
        CREATE TABLE digests AS
        SELECT *, row_number() OVER (PARTITION BY digest, label ORDER BY line) AS copy
        FROM (
            SELECT source, line, class, coalesce(value_form(class), '') AS label,
                {digest} AS digest
            FROM given)""")
    connection.execute(f"""
        CREATE VIEW known_digests AS
        SELECT id, batch, line AS arrived, digest, coalesce(value_form(class), '') AS label FROM (
            SELECT id, batch, line, class, left(id, {_DIGITS}) AS digest FROM known
            -- A row whose content was corrected is known in its new form too.
            UNION ALL SELECT id, batch, line, class, {digest} AS digest FROM known
            WHERE edition > batch AND digest <> left(id, {_DIGITS}));
        CREATE TABLE namesakes AS
        SELECT *, row_number() OVER (PARTITION BY digest, label ORDER BY batch, arrived) AS copy
        FROM known_digests SEMI JOIN digests USING (digest)""")
    candidates = "namesakes"
    if matching.append and not _repeats_a_batch(connection, matching.twins):
        candidates = "(FROM namesakes WHERE false)"
    held = stored.positions(history) if history.is_partial and history.commits else "namesakes"
    connection.execute(f"""
        CREATE TABLE keys AS
        WITH left_over AS (
            SELECT id, digest, row_number() OVER (PARTITION BY digest ORDER BY id) AS turn
            FROM {candidates} ANTI JOIN digests USING (digest, label, copy)
        ), unmatched AS (
            -- Ordered by a hash, so that a repeat number does not follow the labels' order.
            SELECT *, row_number() OVER (
                PARTITION BY digest ORDER BY md5(digest || copy || ':' || label)) AS turn
            FROM digests ANTI JOIN {candidates} USING (digest, label, copy)
        ), numbered AS (
            SELECT source, line, id, class, digest,
                turn - count(id) OVER (PARTITION BY digest) AS turn
            FROM unmatched LEFT JOIN left_over USING (digest, turn)
        ), taken AS (
            -- Below the nth number in use there are `number - n` free ones.
            SELECT digest, list(number - turn) AS free_below FROM (
                SELECT *, row_number() OVER (PARTITION BY digest ORDER BY number) AS turn FROM (
                    SELECT DISTINCT left(id, {_DIGITS}) AS digest,
                        id[{_DIGITS + 2}:]::BIGINT AS number
                    FROM {held}))
            GROUP BY digest)
        SELECT source, line, id, class FROM digests JOIN {candidates} USING (digest, label, copy)
        UNION ALL
        SELECT source, line, coalesce(id, digest || '-' || (
            turn + coalesce(len(list_filter(free_below, lambda free: free < turn)), 0))), class
        FROM numbered LEFT JOIN taken USING (digest)""")


def _repeats_a_batch(connection: Connection, twins: Sequence[int]) -> bool:
    """Whether one of these batches holds exactly the rows given."""
    summary = "count(*), sum(hash(digest, label))"
    (found,) = sql.one_row(
        connection,
        f"""SELECT count(*) FROM (
            SELECT {summary} FROM digests INTERSECT
            SELECT {summary} FROM known_digests
            WHERE list_contains({list(twins)}::INTEGER[], batch) GROUP BY batch)""",
    )
    return bool(found)
