"""The rows that wait for a label: which may be held out, which are for training, and their marks.

A model that takes the hard rows leaves the easy ones. So before a model first sees a batch, a
random part of it is kept for the held-out splits, and only that part is ever drawn from.
"""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from freshsplit._keys.index import Index
from freshsplit._keys.table import fingerprints, is_waiting, key_columns
from freshsplit._model.plan import DRAWN, PASSED, PICKED, UNLABELLED
from freshsplit._model.splits import ASIDE
from freshsplit._sql import sql
from freshsplit._sql.sql import TempTable

_LOTS = 2**24
"""The last digits of a draw, which have no say in its order."""


class Pool:
    """Each row has its `id`, `draw` and `content`, and whether it is `for_training`."""

    def __init__(self, index: Index, kept: float, has_model: bool) -> None:
        """`kept` is the share of a new batch that no model gets to choose from."""
        self._index, settings, head = index, index.settings, index.snapshot.head
        marked = f"{index.moves} WHERE reason IN ('{PICKED}', '{PASSED}')"
        last = sql.one_row(index.db, f"SELECT coalesce(max(version), 0) FROM {marked}")[0]
        lowest, keys = sql.literal(settings.places[0]), key_columns(settings)
        is_low = f"place = {lowest} OR reason IN ('{PICKED}', '{PASSED}')"
        is_high = f"place <> '{ASIDE}' OR reason = '{DRAWN}' OR ({is_waiting()} AND batch < {last})"
        self.is_parted = (has_model or bool(last)) and not settings.time
        """Whether the rows for training are no sample."""
        by_lot = f"first % {_LOTS} >= {round(kept * _LOTS)}" if self.is_parted else "false"
        for_training = f"is_low OR (NOT is_high AND {by_lot})"
        if settings.time:
            self.is_parted = bool(head.boundaries)
            for_training = (
                f"time < '{head.boundaries[0]!r}'::DOUBLE" if head.boundaries else "false"
            )
        content = "content" if "content" in keys else "NULL::BIGINT"
        is_open = f"coalesce(reason IN ('{UNLABELLED}', '{PASSED}'), false)"
        query = f"""
            SELECT id, batch, edition, since, reason, draw, time, {content} AS content,
                coalesce({", ".join([*keys[:1], "draw"])}) AS unit, {is_open} AS is_open,
                coalesce({is_low}, false) AS low, coalesce({is_high}, false) AS high
            FROM {index.rows}"""
        every = sql.keep(index.db, "every", query)
        query = f"""
            SELECT id, batch, edition, since, reason, draw, content,
                coalesce({for_training}, false) AS for_training,
                coalesce(content IN (SELECT content FROM {every} WHERE NOT is_open), false)
                    AS is_copy
            FROM {every} JOIN (
                SELECT unit, min(draw) AS first, bool_or(low) AS is_low, bool_or(high) AS is_high
                FROM {every} GROUP BY unit) USING (unit)
            WHERE is_open"""
        self._open = sql.keep(index.db, "pool", query)
        self._marks: list[str] = []

    @property
    def size(self) -> int:
        return self._open.rows

    def left(self, for_training: bool | None) -> str:
        """Those that have not been taken, nor a duplicate of them labelled or picked."""
        rows = f"FROM {self._open} WHERE NOT is_copy"
        if for_training is not None:
            rows += f" AND for_training = {for_training}"
        for taken in self._marks:
            rows += f""" AND id NOT IN (SELECT id FROM {taken})
                AND NOT coalesce(content IN (SELECT content FROM {taken}), false)"""
        return f"({rows})"

    def first(self, rows: str, order: str, count: int) -> list[str]:
        """The ids of so many of these rows, of which no two are duplicates."""

        def among(some: str) -> list[str]:
            is_first = f"row_number() OVER (PARTITION BY content ORDER BY {order}) = 1"
            query = f"""
                SELECT id FROM {some} QUALIFY content IS NULL OR {is_first}
                ORDER BY {order} LIMIT {count}"""
            return [id for (id,) in self._index.db.execute(query).fetchall()]

        # The first few mostly have enough, which spares a window over the whole pool.
        found = among(f"(FROM {rows} ORDER BY {order} LIMIT {4 * count})")
        return found if len(found) == count else among(rows)

    def draw(self, count: int, for_training: bool | None = False) -> int:
        """At random. Returns how many there were."""
        return self.take(self.first(self.left(for_training), "draw DESC, id", count), DRAWN).rows

    def take(self, ids: Sequence[str], mark: str) -> TempTable:
        named = sql.view(self._index.db, pa.table({"id": pa.array(ids, pa.string())}))
        query = (
            f"SELECT id, content, '{mark}' AS mark FROM {self._open} SEMI JOIN {named} USING (id)"
        )
        self._marks.append(found := sql.keep(self._index.db, "taken", query))
        return found

    @property
    def taken(self) -> str:
        return f"({sql.union(f'FROM {each}' for each in self._marks)})"

    def count(self, mark: str) -> int:
        return sql.count(self._index.db, f"{self.taken} WHERE mark = '{mark}'")

    def write_moves(self, path: Path) -> None:
        """No row leaves its place, but each line has a new reason."""
        index = self._index
        keys = "".join(f", NULL::BIGINT AS {key}" for key in fingerprints(index.settings))
        passes = f"for_training AND {self.is_parted and not index.settings.time}"
        query = f"""
            SELECT id, batch, edition, {index.snapshot.version + 1} AS version, since,
                '{ASIDE}' AS place, coalesce(mark, '{PASSED}') AS reason{keys}
            FROM {self._open} AS rows LEFT JOIN {self.taken} USING (id)
            WHERE mark IS NOT NULL OR ({passes} AND rows.reason = '{UNLABELLED}') ORDER BY id"""
        sql.copy(index.db, query, path, "parquet")
