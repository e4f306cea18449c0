"""Tell a known row's first label from a correction. An empty label is neither."""

from collections.abc import Sequence
from typing import NamedTuple

from freshsplit._batch.loaded import Chunk, Loaded
from freshsplit._inputs.columns import Layout
from freshsplit._keys.table import is_waiting
from freshsplit._model.nested import nested_field
from freshsplit._model.settings import ANNOTATING
from freshsplit._sql import labels, sql
from freshsplit._sql.sql import TempTable


class Sorted(NamedTuple):
    first: TempTable
    """The `id` of each row that gets its first label."""
    differences: TempTable
    """Those that are left."""


def sort_out(
    loaded: Loaded, layout: Layout, chunks: Sequence[Chunk], known: str, differences: TempTable
) -> Sorted:
    """Whatever else was empty may come with a first label, such as who gave it."""
    db, is_label = loaded.backend.index.db, f"list_contains({_columns(loaded, layout)}::INT[], col)"
    query = f"FROM {known} SEMI JOIN (FROM {differences} WHERE {is_label}) USING (id)"
    if not (
        layout.labels and differences.rows and (suspects := sql.keep(db, "suspects", query)).rows
    ):
        return Sorted(sql.sized("(SELECT '' AS id WHERE false)", 0), differences)
    states = _states(loaded, layout, chunks, suspects)
    left = f"""
        SELECT {differences}.* FROM {differences} LEFT JOIN {states} USING (id)
        WHERE NOT coalesce(
            (is_given AND NOT is_stored AND ({is_label} OR was IS NULL))
            OR (NOT is_given AND {is_label}), false)"""
    first = f"SELECT id FROM {states} WHERE is_given AND NOT is_stored"
    return Sorted(sql.keep(db, "first_labels", first), sql.keep(db, "differences", left))


def come_without(
    loaded: Loaded, layout: Layout, chunks: Sequence[Chunk], corrected: TempTable | None
) -> TempTable | None:
    """The `line` of each corrected row that has a label in the ledger, and an empty one here."""
    if not (corrected and layout.labels):
        return None
    query = f"SELECT line FROM {_states(loaded, layout, chunks, corrected)}"
    found = sql.keep(loaded.backend.index.db, "blank", f"{query} WHERE is_stored AND NOT is_given")
    return found if found.rows else None


def waiting(loaded: Loaded, known: str) -> str:
    """The `id` and `batch` of those of the known rows that wait for a label."""
    index = loaded.backend.index
    if not index.snapshot.head.unlabelled:
        return "(SELECT '' AS id, 0 AS batch WHERE false)"
    rows = f"(FROM {index.unsettled} WHERE {is_waiting()})"
    return f"(SELECT id, batch FROM {rows} SEMI JOIN {known} USING (id))"


def _states(loaded: Loaded, layout: Layout, chunks: Sequence[Chunk], known: str) -> TempTable:
    """Whether the label of each `line` and `id` `is_given`, and whether one `is_stored`."""
    index, lines = loaded.backend.index, loaded.backend.share(f"SELECT line FROM {known}")
    has_label = labels.is_label("class", index.settings)
    given = loaded.scan(
        [chunk.joined("SEMI", lines) for chunk in chunks],
        lambda c: (
            f"SELECT line, {labels.class_of(c.columns, layout.labels)} AS class FROM {c.rows}"
        ),
    )
    query = f"""
        SELECT line, id, is_given, is_stored AND id NOT IN (SELECT id FROM {waiting(loaded, known)})
            AS is_stored
        FROM {known} JOIN (SELECT line, {has_label} AS is_given FROM {given}) USING (line)
        JOIN (SELECT id, {has_label} AS is_stored FROM {index.with_ids(known)}) USING (id)"""
    return sql.keep(index.db, "labels", query)


def _columns(loaded: Loaded, layout: Layout) -> list[int]:
    """Those of the label, and those that hold or describe it."""
    settings = loaded.backend.index.settings
    names = [*ANNOTATING * settings.is_annotated]
    if settings.label and (field := nested_field(settings.label, layout.names)):
        names.append(field.column)
    return [*layout.labels, *(at for at, name in enumerate(layout.names) if name in names)]
