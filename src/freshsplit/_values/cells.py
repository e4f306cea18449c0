"""Whole columns, for work that has to see every value: near duplicates, audits and advice."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa

from freshsplit._keys.index import Index
from freshsplit._keys.joined import SchemaGroup
from freshsplit._keys.table import is_waiting, level
from freshsplit._model.chats import are_chats
from freshsplit._model.plan import BRIDGE, UNDATED, Floats
from freshsplit._model.settings import Settings
from freshsplit._sql import labels, sql
from freshsplit._sql.forms import as_texts
from freshsplit._sql.sql import Connection
from freshsplit._values.tally import Tally, TimeParser, as_time

_CELLS_AT_ONCE, _FIRST_ROWS = 10**6, 20
_NAME = "edition || ':' || id"


class Cells:
    """Some rows, always in the same order. An empty cell is null or NaN."""

    def __init__(self, db: Connection, query: str) -> None:
        """The query gives the cells as the texts t0, t1 and so on, and the marks."""
        self._db, self._table = db, sql.keep(db, "cells", query)

    def tally(self, column: int) -> Tally:
        return Tally.of(self._db, f"(SELECT t{column} AS text, 1 AS rows FROM {self._table})")

    def mark(self, name: str) -> pa.Array:
        return self._column(sql.identifier(name))

    def chats(self, columns: Sequence[int]) -> list[int]:
        """Those of these columns that hold conversations, going by the first rows."""
        first = self._db.sql(f"FROM {self._table} LIMIT {_FIRST_ROWS}").to_arrow_table()
        return [at for at in columns if are_chats(first[f"t{at}"].drop_null().to_pylist())]

    def keep_user_turns(self, columns: Iterable[int]) -> None:
        for at in columns:
            self._db.execute(f"UPDATE {self._table} SET t{at} = user_turns(t{at})")

    def files(self, column: int) -> list[bytes | str | None]:
        """The bytes that each cell holds, or else its path."""
        text = f"t{column}"
        is_object = f"""prefix({text}, '{{"') AND json_valid({text})"""
        is_binary = rf"regexp_matches({text}[:100], '\\x(00|89|FF)')"
        held = f"CASE WHEN {is_object} THEN {text} ->> 'bytes' WHEN {is_binary} THEN {text} END"
        path = f"CASE WHEN {is_object} THEN {text} ->> 'path' ELSE {text} END"
        query = f"SELECT try_cast({held} AS BLOB) AS held, if(held IS NULL, {path}, NULL)"
        return [
            each or name for each, name in self._db.sql(f"{query} FROM {self._table}").fetchall()
        ]

    def texts(self, column: int) -> pa.Array:
        return self._column(f"nullif(unpadded(t{column}), '')")

    def folded(self, column: int, form: str = "value") -> pa.Array:
        """In value form, or in id form, and then folded."""
        return self._column(f"folded_form({form}_form(t{column}))")

    def parsed(self, columns: Sequence[int]) -> Iterator[tuple[pa.Array, Floats, int]]:
        """Each column folded, and as numbers; and how many cells are not empty, NA or the like.

        Several go into one query, since planning takes longer than running it on a short column.
        """
        step = max(_CELLS_AT_ONCE // max(self._table.rows, 1), 1)
        for start in range(0, len(columns), step):
            some = [f"t{column}" for column in columns[start : start + step]]
            query = f"""
                SELECT folded_form(value_form(cell)), quantity(cell), NOT is_missing(cell)
                FROM (SELECT unnest([{", ".join(some)}]) AS cell FROM {self._table})"""
            found = self._db.sql(query).to_arrow_table()
            texts = found[0].cast(pa.large_string()).combine_chunks()
            numbers, filled = (found[at].to_numpy().reshape(-1, len(some)) for at in (1, 2))
            for at in range(len(some)):
                its = texts.take(np.arange(at, len(texts), len(some)))
                yield its, numbers[:, at].copy(), int(filled[:, at].sum())

    def ids(self, column: int) -> pa.Array:
        return self._column(f"id_form(t{column})")

    def labels(self, columns: Sequence[int], settings: Settings) -> pa.Array:
        """In class form; several labels as a sorted JSON list."""
        text = labels.joined_label([f"t{column}" for column in columns])
        if not settings.is_multilabel(str(settings.label)):
            return self._column(f"class_form({text})")
        return self._column(f"to_json(if({text} <> '', {labels.labels_in(text, settings)}, NULL))")

    def numbers(self, column: int, decimal_mark: str = ".") -> Floats:
        return self._floats(f"quantity(replace(t{column}, {sql.literal(decimal_mark)}, '.'))")

    def times(self, column: int, parser: TimeParser) -> Floats:
        return self._floats(as_time(f"t{column}", parser))

    def vectors(self, column: int) -> pa.Array:
        # NumPy prints a vector with spaces in place of commas.
        spaced = rf"regexp_split_to_array(trim(t{column}, e'[] \n'), '[\s,]+')"
        return self._column(f"try_cast({spaced} AS FLOAT[])")

    def _column(self, value: str) -> pa.Array:
        table = self._db.sql(f"SELECT {value} FROM {self._table}").to_arrow_table()
        found = table.column(0)
        return (found.cast(pa.large_string()) if found.type == "string" else found).combine_chunks()

    def _floats(self, value: str) -> Floats:
        return self._column(value).to_numpy(zero_copy_only=False)  # type: ignore[no-any-return]


def of_places(index: Index, names: Sequence[str]) -> Cells:
    """The rows in some places, without sealed labels, marked with `id`, `part` and `pictures`."""
    head = index.snapshot.head
    index.require_columns()
    index.require_rows(f"FROM {index.positions} WHERE {sql.is_among('place', names)}")
    columns = range(len(head.columns))
    label = [at for at in columns if head.columns[at] in head.settings.labels]
    hidden = [
        f"if({sql.is_among('place', index.snapshot.hidden)}, NULL, t{at}) AS t{at}" for at in label
    ]
    return Cells(
        index.db,
        f"""SELECT list_position({sql.literals(names)}, place) - 1 AS part,
            * {f"REPLACE ({', '.join(hidden)})" if hidden else ""}
        FROM {_stored(index, columns)} WHERE {sql.is_among("place", names)}
        ORDER BY batch, line""",
    )


def of_change(index: Index, new: str, columns: Sequence[int], names: pa.Array | None) -> Cells:
    """Some new rows, and the stored ones that could be in a split, in order of draw.

    They are marked with `id`, content `key`, `level` (-1 if new), source `part`, `pictures`, and a
    `name` for their edition. With `names`, only those come.
    """
    snapshot, texts = index.snapshot, "".join(f", t{at}" for at in columns)
    chosen = ""
    if names is not None:
        chosen = f"WHERE {_NAME} IN (FROM {sql.view(index.db, pa.table({'name': names}))})"
    selects = [
        f"""SELECT {snapshot.version + 1} AS edition, id, draw, content AS key, -1 AS level,
            source AS part, pictures{texts} FROM {new}"""
    ]
    if snapshot.commits and index.values():
        places = index.settings.places
        selects.append(f"""
            SELECT edition, id, draw, content, coalesce({level(places)}, {len(places)}), -1,
                pictures{texts}
            FROM {_stored(index, columns, chosen)}
            WHERE coalesce(reason, '') NOT IN ('{BRIDGE}', '{UNDATED}')
                AND NOT {is_waiting()}""")
    if index.ended:  # a row that is gone still keeps its near duplicates down
        selects += [
            f"""SELECT edition, id, draw, content, {level(index.settings.places, "lowest")}, -1,
                pictures, {as_texts(group.columns.values(), columns)}
            FROM {group.table} JOIN {index.ended} AS ended USING (id, edition)
            WHERE lowest IS NOT NULL"""
            for group in index.values_ever(snapshot.all_parts)
        ]
    rows = f"(SELECT *, {_NAME} AS name FROM ({sql.union(selects)}) {chosen})"
    return Cells(index.db, f"FROM {rows} ORDER BY draw, id, level, edition")


def _stored(index: Index, columns: Sequence[int], chosen: str = "") -> str:
    def from_group(group: SchemaGroup) -> str:
        texts = as_texts(group.columns.values(), columns)
        return f"SELECT id, line, draw, pictures, {texts} FROM (FROM {group.table} {chosen})"

    values = sql.union(map(from_group, index.values()))
    return f"(FROM ({values}) JOIN {index.positions} USING (id))"
