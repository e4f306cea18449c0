"""Whole columns, for the work that has to see every value: near duplicates, audits and advice.

It keeps the table `gathered`, with the cells as the texts t0, t1 and so on.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from freshsplit._engines.embedded import admission, sql, stored, surveys, trait_forms
from freshsplit._engines.embedded.forms import as_texts
from freshsplit._engines.embedded.loading import Loaded
from freshsplit._engines.embedded.sql import Connection
from freshsplit._engines.facts import Clock
from freshsplit._inputs.columns import Layout
from freshsplit._model.commit import History
from freshsplit._model.plan import BRIDGE, UNDATED, Flags, Floats, Ints
from freshsplit._model.settings import Settings

_CELLS_AT_ONCE = 10**6


class EmbeddedCells:
    def __init__(self, db: Connection, query: str) -> None:
        self._db = db
        db.execute(f"CREATE TABLE gathered AS {query}")

    def mark(self, name: str) -> pa.Array:
        return self._column(sql.identifier(name))

    def files(self, column: int) -> list[bytes | str | None]:
        text = f"t{column}"
        is_object = f"""prefix({text}, '{{"') AND json_valid({text})"""
        is_binary = rf"regexp_matches({text}[:100], '\\x(00|89|FF)')"
        held = f"CASE WHEN {is_object} THEN {text} ->> 'bytes' WHEN {is_binary} THEN {text} END"
        path = f"CASE WHEN {is_object} THEN {text} ->> 'path' ELSE {text} END"
        query = f"SELECT try_cast({held} AS BLOB) AS held, if(held IS NULL, {path}, NULL)"
        return [each or name for each, name in self._db.sql(f"{query} FROM gathered").fetchall()]

    def texts(self, column: int) -> pa.Array:
        return self._column(f"nullif(unpadded(t{column}), '')")

    def folded(self, column: int, form: str = "value") -> pa.Array:
        return self._column(f"folded_form({form}_form(t{column}))")

    def parsed(self, columns: Sequence[int]) -> Iterator[tuple[pa.Array, Floats, int]]:
        """Planning a query takes longer than running it on one short column."""
        step = max(_CELLS_AT_ONCE // max(sql.count(self._db, "gathered"), 1), 1)
        for start in range(0, len(columns), step):
            some = [f"t{column}" for column in columns[start : start + step]]
            found = self._db.sql(f"""
                SELECT folded_form(value_form(cell)), quantity(cell), NOT is_missing(cell)
                FROM (SELECT unnest([{", ".join(some)}]) AS cell FROM gathered)""").to_arrow_table()
            texts = found[0].cast(pa.large_string()).combine_chunks()
            numbers, filled = (found[at].to_numpy().reshape(-1, len(some)) for at in (1, 2))
            for at in range(len(some)):
                its = texts.take(np.arange(at, len(texts), len(some)))
                yield its, numbers[:, at].copy(), int(filled[:, at].sum())

    def ids(self, column: int) -> pa.Array:
        return self._column(f"id_form(t{column})")

    def labels(self, columns: Sequence[int], settings: Settings) -> pa.Array:
        text = stored.joined_label([f"t{column}" for column in columns])
        if not settings.is_multilabel(str(settings.label)):
            return self._column(f"class_form({text})")
        return self._column(
            f"to_json(if({text} <> '', {trait_forms.labels_in(text, settings)}, NULL))"
        )

    def numbers(self, column: int, decimal_mark: str = ".") -> Floats:
        return self._floats(f"quantity(replace(t{column}, {sql.literal(decimal_mark)}, '.'))")

    def times(self, column: int, clock: Clock) -> Floats:
        return self._floats(surveys.as_time(f"t{column}", clock))

    def vectors(self, column: int) -> pa.Array:
        # NumPy prints a vector with spaces in place of commas.
        spaced = rf"regexp_split_to_array(trim(t{column}, e'[] \n'), '[\s,]+')"
        return self._column(f"try_cast({spaced} AS FLOAT[])")

    def tie(self, keys: Ints, bridges: Flags, pictures: pa.Array | None) -> None:
        ties = {"id": self.mark("id"), "level": self.mark("level"), "key": keys, "bridge": bridges}
        self._db.register("near", pa.table(ties | {"hashes": pictures or pa.nulls(len(keys))}))
        self._db.execute("""
            UPDATE described SET content = nullif(key, -1), is_bridge = bridge, pictures = hashes
            FROM near WHERE near.id = described.id AND level < 0""")

    def _column(self, value: str) -> pa.Array:
        table = self._db.sql(f"SELECT {value} FROM gathered").to_arrow_table()
        found = table.column(0)
        return (found.cast(pa.large_string()) if found.type == "string" else found).combine_chunks()

    def _floats(self, value: str) -> Floats:
        return self._column(value).to_numpy(zero_copy_only=False)  # type: ignore[no-any-return]


def of_sources(db: Connection, loaded: Sequence[Loaded], layout: Layout) -> EmbeddedCells:
    rows = sql.union(
        f"SELECT line, {number} AS part, {as_texts(columns, range(len(layout.names)))} "
        f"FROM source{number}"
        for number, columns in enumerate(admission.stage(db, loaded, layout))
    )
    return _surveyed(db, f"FROM ({rows}) ORDER BY line")


def of_splits(db: Connection, history: History) -> EmbeddedCells:
    head = history.head
    names, columns = head.settings.splits.names, range(len(head.columns))
    label = [at for at in columns if head.columns[at] in head.settings.labels]
    hidden = [f"if({sql.is_among('place', history.hidden)}, NULL, t{at}) AS t{at}" for at in label]
    return _surveyed(
        db,
        f"""SELECT list_position({sql.literals(names)}, place) - 1 AS part,
            * {f"REPLACE ({', '.join(hidden)})" if hidden else ""}
        FROM {_stored(history, columns)} WHERE {sql.is_among("place", names)}
        ORDER BY batch, line""",
    )


def of_change(db: Connection, history: History, columns: Sequence[int]) -> EmbeddedCells:
    texts = "".join(f", t{index}" for index in columns)
    selects = [
        f"""SELECT id, draw, content AS key, -1 AS level, source AS part, pictures{texts}
        FROM arrivals JOIN fresh USING (line)"""
    ]
    if history.commits and stored.shelves(history):
        places = sql.literals(history.head.settings.places)
        selects.append(f"""
            SELECT id, draw, content, coalesce(list_position({places}, place) - 1, len({places})),
                -1, pictures{texts}
            FROM {_stored(history, columns)}
            WHERE coalesce(reason, '') NOT IN ('{BRIDGE}', '{UNDATED}')""")
    if history.ended_files:  # a row that is gone still keeps its near duplicates down
        level = stored.level(history.head.settings.places, "lowest")
        selects += [
            f"""SELECT id, draw, content, {level}, -1, pictures,
                {as_texts(shelf.columns.values(), columns)}
            FROM {shelf.table} JOIN {stored.ended(history)} AS ended USING (id, edition)
            WHERE lowest IS NOT NULL"""
            for shelf in stored.shelves_of(history, history.all_parts)
        ]
    return EmbeddedCells(db, f"FROM ({sql.union(selects)}) ORDER BY draw, id, level")


def _surveyed(db: Connection, query: str) -> EmbeddedCells:
    """Let the surveys take these rows for new ones."""
    trait_forms.define_folding(db)
    cells = EmbeddedCells(db, query)
    db.execute("CREATE VIEW fresh AS FROM gathered")
    return cells


def _stored(history: History, columns: Sequence[int]) -> str:
    def from_shelf(shelf: stored.Shelf) -> str:
        texts = as_texts(shelf.columns.values(), columns)
        return f"SELECT id, line, draw, pictures, {texts} FROM {shelf.table}"

    values = sql.union(map(from_shelf, stored.shelves(history)))
    return f"(FROM ({values}) JOIN {stored.positions(history)} USING (id))"
