"""Tell whether known rows have changed in the columns that a ledger of keys does not store."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from freshsplit._batch.loaded import Chunk, Loaded
from freshsplit._inputs.columns import Layout
from freshsplit._model.words import quoted, quoted_list
from freshsplit._sql import sql
from freshsplit._sql.forms import as_text, checksum
from freshsplit._sql.sql import TempTable
from freshsplit.errors import InputError

SOME_COLUMN = -1
"""The `col` of a difference that only a checksum shows."""


class Alike(NamedTuple):
    """Known rows of one source, whose checksums cover the same columns."""

    chunks: Sequence[Chunk]
    rows: str
    """Their `line`, `id` and `stored` checksum."""
    had: set[int]
    given: set[int]
    """Of the columns that are not stored."""


def alike(loaded: Loaded, layout: Layout, chunks: Sequence[Chunk], known: str) -> Iterator[Alike]:
    index = loaded.backend.index
    (editions,) = sql.one_row(index.db, f"SELECT list(DISTINCT edition) FROM {known}")
    groups = index.values_ever(part for at in editions for part in index.snapshot.written[at])
    for source, its in groupby(chunks, lambda chunk: chunk.source):
        own, start = [*its], sum(loaded.sizes[:source])
        lines = f"(FROM {known} WHERE line >= {start} AND line < {start + loaded.sizes[source]})"
        given = {each.index for each in layout.summed(own[0].columns)}
        for group in groups:
            stored = "checksum" if group.omitted else "NULL::UINTEGER"
            rows = f"""(
                SELECT given.line, id, {stored} AS stored
                FROM {lines} AS given JOIN {group.table} USING (id, edition))"""
            if len(groups) == len(loaded.sources) == 1 or sql.has_rows(index.db, rows):
                yield Alike(own, rows, {each.index for each in group.omitted}, given)


def with_omitted(
    loaded: Loaded, layout: Layout, chunks: Sequence[Chunk], known: str, differences: TempTable
) -> TempTable:
    """Add to the differences in the stored columns. A row brings all of the others, or none."""
    selects = [f"FROM {differences}"]
    for some in alike(loaded, layout, chunks, known):
        if not some.had <= some.given:
            _refuse_partial(loaded, layout, some, differences)
        elif some.given:
            selects.append(_changes(loaded, layout, some))
    found = sql.keep(loaded.backend.index.db, "differences", " UNION ALL BY NAME ".join(selects))
    _refuse_other_ids(loaded, layout, found)
    return found


def _changes(loaded: Loaded, layout: Layout, some: Alike) -> str:
    """Values in further columns are a difference too, but one that the row has not `had`."""
    summed, salt = layout.summed(some.chunks[0].columns), loaded.backend.index.snapshot.head.salt
    old = [each for each in summed if each.index in some.had]
    more = [f"unpadded({as_text(each)}) <> ''" for each in summed if each.index not in some.had]
    cells = f"""{checksum(old, salt) if old else "NULL::UINTEGER"} AS given,
        {" OR ".join(more) or "false"} AS has_more"""
    rows = sql.keep(loaded.backend.index.db, "summed", f"FROM {some.rows}")
    wanted = loaded.backend.share(f"SELECT line FROM {rows}")
    chosen = [chunk.joined("SEMI", wanted) for chunk in some.chunks]
    given = loaded.scan(chosen, lambda chunk: f"SELECT line, {cells} FROM {chunk.named}")
    return f"""
        SELECT id, {SOME_COLUMN} AS col, given IS DISTINCT FROM stored AS had,
            if(had, '', NULL) AS was, '' AS now, true AS has
        FROM {rows} JOIN {given} USING (line) WHERE had OR has_more"""


def _refuse_partial(loaded: Loaded, layout: Layout, some: Alike, differences: str) -> None:
    """Neither the checksum nor the content's key can be worked out from a part of the cells."""
    index, is_content = loaded.backend.index, f"list_contains({[*layout.content]}::BIGINT[], col)"
    in_content = f"(FROM {differences} WHERE {is_content}) SEMI JOIN {some.rows} USING (id)"
    has_key = index.settings.ties_duplicates and some.had & {*layout.content}
    if some.given & some.had or (has_key and sql.has_rows(index.db, in_content)):
        raise InputError(
            f"{loaded.sources[some.chunks[0].source].name} has known rows without "
            f"{named(layout, some.had - some.given)}. The ledger has one checksum for all the "
            "columns that it does not keep, and cannot check a part.",
            "Give whole rows, or only ids and labels. If a column is gone, give it empty, with "
            "--update.",
        )


def named(layout: Layout, columns: set[int]) -> str:
    return quoted_list([layout.names[at] for at in sorted(columns)], most=3)


def _refuse_other_ids(loaded: Loaded, layout: Layout, differences: str) -> None:
    """A generated id is a digest of the cells, and only that joins the row to a source."""
    snapshot = loaded.backend.index.snapshot
    if not layout.by_row_id or layout.id:
        return
    first = {*range(len(snapshot.commits[0].columns))} - {*layout.labels}
    query = f"FROM {differences} WHERE had AND list_contains({[SOME_COLUMN, *first]}, col)"
    if (found := sql.found(loaded.backend.index.db, query)).rows:
        raise InputError(
            f"In {loaded.name}, row {quoted(found.example)} has other values, and a ledger of keys "
            "without --id knows a row by those.",
            "Remove the row, and add it as a new one.",
        )
