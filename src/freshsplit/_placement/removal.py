"""Find the rows that are to be removed, and the editions that a purge erases."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pyarrow as pa

from freshsplit._keys.index import Index
from freshsplit._model.plan import Plan
from freshsplit._model.words import quoted_list
from freshsplit._placement.placement import Placement
from freshsplit._placement.working_rows import WorkingRows
from freshsplit._sql import sql
from freshsplit._sql.forms import as_id, group_key
from freshsplit.errors import LedgerError


class Selection(NamedTuple):
    ids: Sequence[Sequence[str]]
    """The values of each."""
    groups: Mapping[int, Sequence[str]]
    """By the number of the group column."""
    batches: Sequence[int]


class Removal(NamedTuple):
    placement: Placement
    purged: int = 0
    versions: Sequence[int] = ()
    """Those that wrote values of the purged rows."""


def remove(index: Index, selection: Selection, purge: bool) -> Removal:
    """A standing edition that is chosen takes the earlier ones of its row with it."""
    db, rows = index.db, WorkingRows(index, index.settings, index.snapshot.kinds, None)
    editions = sql.keep(db, "editions", f"FROM {index.editions}")
    named = _named(index, selection, editions)
    rows.remove(f"row IN (SELECT row FROM working_rows JOIN {named} USING (id, edition))")
    rows.tombstones.end(rows.removed)
    if not purge:
        return Removal(Placement(rows, Plan()))

    query = f"""
        WITH last AS (
            SELECT id, batch, max(edition) AS edition FROM {editions} GROUP BY ALL
        ) FROM (
            FROM {named} UNION SELECT id, edition FROM {editions}
            SEMI JOIN (FROM last SEMI JOIN {named} USING (id, edition)) USING (id, batch))
        EXCEPT SELECT id, edition FROM {index.ended or rows.tombstones.new} WHERE erased"""
    rows.tombstones.erase(erased := sql.keep(db, "erased", query))
    query = f"SELECT count(DISTINCT id), list(DISTINCT edition) FROM {erased}"
    purged, versions = sql.one_row(db, query)
    return Removal(Placement(rows, Plan()), purged, sorted(versions or ()))


def _named(index: Index, selection: Selection, editions: str) -> str:
    asked = [
        *([_ids(index, selection.ids)] if selection.ids else []),
        *(_groups(index, column, values) for column, values in selection.groups.items()),
        *(("batch", f"SELECT '' AS text, {batch} AS batch") for batch in selection.batches),
    ]
    unknown = sql.union(
        f"SELECT text FROM ({query}) ANTI JOIN {editions} USING ({key})" for key, query in asked
    )
    if found := index.db.execute(f"SELECT DISTINCT text FROM ({unknown}) ORDER BY ALL").fetchall():
        raise LedgerError(
            f"No row has ever had the id or group {quoted_list([t for (t,) in found], most=3)}, "
            "so nothing was removed.",
            "Check the spelling; `freshsplit assignments` lists the ids.",
        )
    is_named = " OR ".join(f"{key} IN (SELECT {key} FROM ({query}))" for key, query in asked)
    return sql.keep(index.db, "named", f"SELECT id, edition FROM {editions} WHERE {is_named}")


def _ids(index: Index, ids: Sequence[Sequence[str]]) -> tuple[str, str]:
    columns = {f"v{at}": list(values) for at, values in enumerate(zip(*ids, strict=True))}
    form, asked = as_id(list(columns)), sql.view(index.db, pa.table(columns))
    return "id", f"SELECT coalesce({form}, '') AS text, {form} AS id FROM {asked}"


def _groups(index: Index, column: int, values: Sequence[str]) -> tuple[str, str]:
    key = group_key("id_form(text)", index.snapshot.head.salt)
    texts = f"unnest({sql.literals(values)}) AS asked(text)"
    return f"g{column}", f"SELECT text, {key} AS g{column} FROM {texts}"
