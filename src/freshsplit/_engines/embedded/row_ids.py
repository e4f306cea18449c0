"""Generate ids for rows that come without: a digest of the content, and a repeat number."""

from collections.abc import Iterable, Sequence

from freshsplit._engines.embedded import catalog, sql, stored
from freshsplit._engines.embedded.forms import value_forms
from freshsplit._engines.embedded.repeats import find_repeats, quick_key
from freshsplit._engines.embedded.sql import Connection
from freshsplit._engines.facts import Matching
from freshsplit._inputs.columns import Layout
from freshsplit._model.commit import Column, History

DIGITS = 20
_LABEL = "coalesce(value_form(class), '') AS label"


def generate_ids(
    connection: Connection,
    history: History,
    staged: Sequence[Sequence[Column]],
    layout: Layout,
    matching: Matching,
    rows: int,
) -> None:
    """Make the view `generated_ids`, with the `id` of each `line` of the sources.

    Rows of equal content differ at most in their label. Each takes the id of a known row with
    its label, then that of any known row left over (which shows up as a clash), then the lowest
    free number. So a row that comes back has the id with which it was removed.
    """
    given = sql.union(
        f"SELECT line, {digest_of(columns, layout)} AS digest FROM source{number}"
        for number, columns in enumerate(staged)
    )
    classes = sql.union(
        f"SELECT line, {stored.class_of(columns, layout.labels)} AS class FROM source{number}"
        for number, columns in enumerate(staged)
    )
    connection.execute(f"""
        CREATE TABLE all_digests AS {given};
        CREATE VIEW known_digests AS
        SELECT id, batch, line AS arrived, digest, {_LABEL} FROM ({_known(history, layout)})""")
    # Most rows of a first batch have a digest of their own, and need no numbering.
    is_alike = "true"
    if not history.commits:
        find_repeats(connection, "alike", f"SELECT {quick_key('digest')} FROM all_digests", rows)
        is_alike = f"{quick_key('digest')} IN (FROM alike)"
    connection.execute(f"""
        CREATE TABLE digests AS
        SELECT *, row_number() OVER (PARTITION BY digest, label ORDER BY line) AS copy FROM (
            SELECT line, digest, {_LABEL}
            FROM (FROM all_digests WHERE {is_alike}) JOIN ({classes}) USING (line));
        CREATE TABLE namesakes AS
        SELECT *, row_number() OVER (PARTITION BY digest, label ORDER BY batch, arrived) AS copy
        FROM known_digests SEMI JOIN digests USING (digest)""")
    candidates = "namesakes"
    if matching.append and not _repeats_a_batch(connection, matching.twins):
        candidates = "(FROM namesakes WHERE false)"
    held = stored.positions(history) if history.is_partial and history.commits else "namesakes"
    connection.execute(f"""
        CREATE TABLE numbered_ids AS
        WITH left_over AS (
            SELECT id, digest, row_number() OVER (PARTITION BY digest ORDER BY id) AS turn
            FROM {candidates} ANTI JOIN digests USING (digest, label, copy)
        ), unmatched AS (
            -- Ordered by a hash, so that a repeat number does not follow the labels' order.
            SELECT *, row_number() OVER (
                PARTITION BY digest ORDER BY md5(digest || copy || ':' || label)) AS turn
            FROM digests ANTI JOIN {candidates} USING (digest, label, copy)
        ), numbered AS (
            SELECT line, id, digest,
                turn - count(id) OVER (PARTITION BY digest) AS turn
            FROM unmatched LEFT JOIN left_over USING (digest, turn)
        ), taken AS (
            -- Below the nth number in use there are `number - n` free ones.
            SELECT digest, list(number - turn) AS free_below FROM (
                SELECT *, row_number() OVER (PARTITION BY digest ORDER BY number) AS turn FROM (
                    SELECT DISTINCT left(id, {DIGITS}) AS digest,
                        id[{DIGITS + 2}:]::BIGINT AS number
                    FROM {held}))
            GROUP BY digest)
        SELECT line, id FROM digests JOIN {candidates} USING (digest, label, copy)
        UNION ALL
        SELECT line, coalesce(id, digest || '-' || (
            turn + coalesce(len(list_filter(free_below, lambda free: free < turn)), 0)))
        FROM numbered LEFT JOIN taken USING (digest);
        CREATE VIEW generated_ids AS FROM numbered_ids
        UNION ALL SELECT line, digest || '-1' FROM all_digests WHERE NOT {is_alike}""")


def digest_of(columns: Iterable[Column], layout: Layout) -> str:
    by_index = {column.index: column for column in columns}
    forms = value_forms([by_index.get(index) for index in layout.digested])
    return f"left(md5({forms}), {DIGITS})"


def _known(history: History, layout: Layout) -> str:
    """A row whose content was corrected is known in its new form too."""
    if not history.commits:
        return "SELECT '' AS id, 0 AS batch, 0 AS line, '' AS class, '' AS digest WHERE false"
    as_named = f"left(id, {DIGITS})"
    selects = [
        f"SELECT id, batch, line, class, {as_named} AS digest FROM {catalog.editions(history)}"
    ]
    if any(commit.corrected for commit in history.commits):
        selects += [
            f"""SELECT id, batch, line, {stored.class_of(shelf.columns.values(), layout.labels)},
                {digest_of(shelf.columns.values(), layout)} AS digest
            FROM {shelf.table} WHERE edition > batch AND digest <> {as_named}"""
            for shelf in stored.shelves(history)
        ]
    return sql.union(selects)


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
