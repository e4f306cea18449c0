"""The stored labels, in the form in which they are scored."""

from collections.abc import Callable, Sequence
from typing import Any

import pyarrow as pa

from freshsplit._keys.components import components
from freshsplit._keys.index import Index
from freshsplit._keys.joined import SchemaGroup
from freshsplit._keys.table import key_columns, pools
from freshsplit._model.splits import ASIDE
from freshsplit._sql import labels, sql
from freshsplit._sql.forms import all_texts, as_texts
from freshsplit._values.tally import vector_width


def of_split(index: Index, split: str, takes_all: bool = False) -> pa.Table:
    """Each row's `id`, `batch`, `edition`, `label`, `stratum`, `time`, `since` and `unit`.

    They come by id, and those without a label only if it `takes_all`.
    A unit is named by its lowest draw.
    """
    query = f"""
        WITH chosen AS MATERIALIZED (
            FROM ({_cells(index)}) JOIN {index.positions} USING (id)
            WHERE place = {sql.literal(split)})
        SELECT row_number() OVER () AS row, *
        FROM (SELECT *, {_label(index)} AS label FROM chosen)
        WHERE {takes_all} OR label IS NOT NULL"""
    rows, settings = sql.keep(index.db, "labelled", query), index.settings
    units = components(index.db, pools(settings, key_columns(settings)), rows)
    return index.db.sql(f"""
        SELECT id, batch, edition, label, stratum, time, since,
            min(draw) OVER (PARTITION BY coalesce(unit, row)) AS unit
        FROM {rows} LEFT JOIN {units} USING (row) ORDER BY id""").to_arrow_table()


def cells_of(index: Index, split: str | None, columns: Sequence[int]) -> str:
    """A query for the `id` of a split's rows, and the texts of these columns as `cells`."""
    rows = sql.union(
        f"SELECT id, {all_texts(group.columns.values(), columns)} AS cells FROM {group.table}"
        for group in index.values()
    )
    places = [split] if split else [*index.settings.places, ASIDE]
    chosen = f"(FROM {index.positions} WHERE {sql.is_among('place', places)})"
    index.require_columns(index.snapshot.head.columns[at] for at in columns)
    index.require_rows(f"FROM {chosen}")
    return f"FROM ({rows}) SEMI JOIN {chosen} USING (id)"


def texts_of(index: Index, names: Sequence[str], split: str | None = None) -> dict[str, list[Any]]:
    """The `id` of every row, or of a split's, and the texts of these columns."""
    columns = [*map(index.snapshot.head.columns.index, names)]
    cells = sql.named({name: f"cells[{at}]" for at, name in enumerate(names, start=1)})
    query = f"SELECT id, {cells} FROM ({cells_of(index, split, columns)})"
    return index.db.sql(query).to_arrow_table().to_pydict()  # type: ignore[no-any-return]


def described(index: Index, ids: Sequence[str]) -> pa.Table:
    """What a model would know of some rows, in their order, as texts. Files have no such cells."""
    snapshot, settings = index.snapshot, index.settings
    apart = {*settings.id, *settings.labels, *settings.group, *settings.counters, settings.time}
    names = [*settings.content, *settings.beside] or snapshot.commits[0].columns
    apart |= {settings.split_column, *settings.by_file, *(names if settings.files else ())}
    if index.source:
        index.require_rows(f"FROM {sql.view(index.db, pa.table({'id': pa.array(ids, 'string')}))}")
    else:
        apart |= {name for name in names if not settings.stores(name)}
    columns = [at for at, name in enumerate(snapshot.head.columns) if name in {*names} - apart]
    return (
        _by_id(index, ids, lambda group: as_texts(group.columns.values(), columns))
        if columns
        else pa.table({})
    )


def labels_of(index: Index, ids: Sequence[str]) -> list[Any]:
    """As they are scored."""

    def label(group: SchemaGroup) -> str:
        indexes, settings = index.snapshot.label_indexes, index.settings
        cell = labels.label_text(group.columns.values(), indexes, settings)
        return f"{cell} AS cell, {_label(index)} AS label"

    return _by_id(index, ids, label)["label"].to_pylist()  # type: ignore[no-any-return]


def _by_id(index: Index, ids: Sequence[str], cells: Callable[[SchemaGroup], str]) -> pa.Table:
    turns = sql.view(
        index.db, pa.table({"id": pa.array(ids, pa.string()), "turn": range(len(ids))})
    )
    rows = sql.union(
        f"SELECT turn, {cells(group)} FROM {group.table} JOIN {turns} USING (id)"
        for group in index.values()
    )
    return index.db.sql(f"SELECT * EXCLUDE (turn) FROM ({rows}) ORDER BY turn").to_arrow_table()


def classes(index: Index) -> dict[str, bool]:
    """The ledger's classes in order, and whether each is in an open split."""
    name = "unnest(label)" if index.settings.has_several_labels else "label"
    query = f"""
        SELECT name, bool_or(NOT {sql.is_among("place", index.snapshot.hidden)}) FROM (
            SELECT {name} AS name, place FROM (
                SELECT {_label(index)} AS label, place FROM (
                    SELECT DISTINCT cell, place
                    FROM ({_cells(index)}) JOIN {index.positions} USING (id))))
        WHERE name IS NOT NULL GROUP BY name ORDER BY name"""
    return dict(index.db.execute(query).fetchall())


def label_width(index: Index) -> int:
    """If every stored label is a vector of 0 and 1 of one length, that length; else 0."""
    texts = f"(SELECT DISTINCT cell AS text FROM ({_cells(index)}) WHERE class_form(cell) NOT NULL)"
    return vector_width(index.db, texts)


def _label(index: Index) -> str:
    """That of a `cell`, unless it is empty."""
    return f"if(class_form(cell) IS NULL, NULL, {labels.for_scoring('cell', index.settings)})"


def _cells(index: Index) -> str:
    settings, indexes = index.settings, index.snapshot.label_indexes
    return sql.union(
        f"""SELECT id, draw, stratum, time,
            {labels.label_text(group.columns.values(), indexes, settings)} AS cell
        FROM {group.table}"""
        for group in index.values()
    )
