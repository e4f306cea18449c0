"""The ids that rows bring, and those that are generated: a digest, and a repeat number."""

import json
from collections.abc import Iterable, Sequence

from freshsplit._batch.loaded import Chunk, Loaded
from freshsplit._inputs.columns import Layout
from freshsplit._keys.index import Index
from freshsplit._model.commit import Column
from freshsplit._model.nested import nested_field
from freshsplit._sql import labels, sql
from freshsplit._sql.forms import as_id, as_text, id_form, is_integer, joined_id, value_forms
from freshsplit._sql.repeats import find_repeats, quick_key

_DIGITS = 20
_LABEL = "coalesce(value_form(class), '') AS label"


def given_id(columns: Sequence[Column], layout: Layout) -> str:
    """The id that a source's row brings. A whole number stays one, which is quicker to handle."""
    if layout.by_row_id:
        return as_id(["given_id::VARCHAR"])
    if any(layout.id == (column.index,) and is_integer(column) for column in columns):
        return f"c{layout.id[0]}"
    forms = {column.index: id_form(column) for column in columns}
    return joined_id([forms[index] for index in layout.id])


def generate_ids(loaded: Loaded, layout: Layout, append: bool, twins: Sequence[int]) -> str:
    """A table of each `line` and its `id`.

    Rows of equal content differ at most in their label. Each takes the id of a known row with
    its label, then that of any known row left over (which shows up as a clash), then the lowest
    free number. So a row that comes back has the id with which it was removed. To `append`, no
    row is known, unless the whole batch equals one of the batches `twins`.
    """
    index, chunks = loaded.backend.index, loaded.chunks(layout)
    db, has_rows = index.db, bool(index.snapshot.commits)

    def digest(chunk: Chunk) -> str:
        return f"SELECT line, {_digest(chunk.columns, layout)} AS digest FROM {chunk.rows}"

    def label(chunk: Chunk) -> str:
        cell = labels.class_of(chunk.columns, layout.labels)
        return f"SELECT line, {cell} AS class FROM {chunk.rows}"

    given = sql.keep(db, "given", f"FROM {loaded.scan(chunks, digest)}")
    # Most rows of a first batch have a digest of their own, and need no numbering.
    is_alike = "true"
    if not has_rows:
        alike = find_repeats(db, f"SELECT {quick_key('digest')} FROM {given}", given.rows).table
        if not alike.rows:
            return f"(SELECT line, digest || '-1' AS id FROM {given})"
        is_alike = f"{quick_key('digest')} IN (FROM {alike})"
    query = f"""
        SELECT *, row_number() OVER (PARTITION BY digest, label ORDER BY line) AS copy FROM (
            SELECT line, digest, {_LABEL}
            FROM (FROM {given} WHERE {is_alike}) JOIN {loaded.scan(chunks, label)} USING (line))"""
    digests = sql.keep(db, "digests", query)
    known = f"(SELECT id, batch, line AS arrived, digest, {_LABEL} FROM ({_known(index, layout)}))"
    query = f"""
        SELECT *, row_number() OVER (PARTITION BY digest, label ORDER BY batch, arrived) AS copy
        FROM {known} SEMI JOIN {digests} USING (digest)"""
    namesakes = sql.keep(db, "namesakes", query)
    is_new = append and not _repeats_a_batch(db, digests, known, twins)
    candidates = f"(FROM {namesakes} WHERE {not is_new})"
    held = index.positions if index.is_partial and has_rows else namesakes
    numbered = sql.keep(db, "numbered", _numbered(digests, candidates, held))
    others = f"SELECT line, digest || '-1' FROM {given} WHERE NOT {is_alike}"
    return f"(FROM {numbered} UNION ALL {others})"


def _numbered(digests: str, candidates: str, held: str) -> str:
    return f"""
        WITH left_over AS (
            SELECT id, digest, row_number() OVER (PARTITION BY digest ORDER BY id) AS turn
            FROM {candidates} ANTI JOIN {digests} USING (digest, label, copy)
        ), unmatched AS (
            -- Ordered by a hash, so that a repeat number does not follow the labels' order.
            SELECT *, row_number() OVER (
                PARTITION BY digest ORDER BY md5(digest || copy || ':' || label)) AS turn
            FROM {digests} ANTI JOIN {candidates} USING (digest, label, copy)
        ), numbered AS (
            SELECT line, id, digest,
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
        SELECT line, id FROM {digests} JOIN {candidates} USING (digest, label, copy)
        UNION ALL
        SELECT line, coalesce(id, digest || '-' || (
            turn + coalesce(len(list_filter(free_below, lambda free: free < turn)), 0)))
        FROM numbered LEFT JOIN taken USING (digest)"""


def _digest(columns: Iterable[Column], layout: Layout) -> str:
    by_index = {column.index: column for column in columns}
    forms = value_forms(digested := [by_index.get(index) for index in layout.digested])
    if layout.labels and (field := nested_field(layout.names[layout.labels[0]], layout.names)):
        texts = [as_text(each) if each else "NULL" for each in digested]
        if (parent := layout.index(field.column)) in layout.digested:
            at, steps = layout.digested.index(parent), sql.literal(json.dumps(field.steps))
            texts[at] = f"without_field({texts[at]}, {steps})"
            forms = (
                f"to_json(list_transform([{', '.join(texts)}], lambda c: value_form(c)))::VARCHAR"
            )
    return f"left(md5({forms}), {_DIGITS})"


def _known(index: Index, layout: Layout) -> str:
    """A row whose content was corrected is known in its new form too."""
    snapshot, as_named = index.snapshot, f"left(id, {_DIGITS})"
    if not snapshot.commits:
        return "SELECT '' AS id, 0 AS batch, 0 AS line, '' AS class, '' AS digest WHERE false"
    selects = [f"SELECT id, batch, line, class, {as_named} AS digest FROM {index.arrivals}"]
    if any(commit.corrected for commit in snapshot.commits) and not layout.omitted:
        selects += [
            f"""SELECT id, batch, line, {labels.class_of(group.columns.values(), layout.labels)},
                {_digest(group.columns.values(), layout)} AS digest
            FROM {group.table} WHERE edition > batch AND digest <> {as_named}"""
            for group in index.values()
        ]
    return sql.union(selects)


def _repeats_a_batch(db: sql.Connection, digests: str, known: str, twins: Sequence[int]) -> bool:
    """Whether one of these batches holds exactly the rows given."""
    summary = "count(*), sum(hash(digest, label))"
    same = f"""(
        SELECT {summary} FROM {digests} INTERSECT
        SELECT {summary} FROM {known}
        WHERE list_contains({list(twins)}::INTEGER[], batch) GROUP BY batch)"""
    return sql.has_rows(db, same)
