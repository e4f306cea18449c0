"""A batch that has its key table: what is left to read of its rows, and their way out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from freshsplit._backends.protocol import Rows
from freshsplit._batch.admitted import Admitted
from freshsplit._batch.key_forms import Row
from freshsplit._batch.loaded import Chunk, Loaded
from freshsplit._batch.pieces import Piece
from freshsplit._keys.joined import SchemaGroup
from freshsplit._keys.picks import not_sampled
from freshsplit._keys.table import KeyTable
from freshsplit._model.plan import Flags, Ints, ValueCount
from freshsplit._model.settings import Settings
from freshsplit._sql import sql
from freshsplit._sql.forms import all_texts, as_texts, checksum
from freshsplit._sql.repeats import Repeats
from freshsplit._sql.sql import Found, TempTable
from freshsplit._store.signatures import Signatures
from freshsplit._values import digests, drift
from freshsplit._values.cells import Cells, of_change
from freshsplit._values.conversion import unify
from freshsplit._values.tally import TimeParser


@dataclass(frozen=True)
class Keyed:
    batch: Admitted
    settings: Settings
    parser: TimeParser | None
    table: KeyTable
    strata: TempTable
    """The `stratum` of each way to spell the balanced columns, as s0, s1 and so on."""
    salt: str
    contents: Repeats | None = None
    has_pictures: bool = False
    signatures: Signatures | None = None

    def lacking(self, column: str) -> Found:
        """The rows in which a column of the key table is empty."""
        return sql.found(self.batch.index.db, f"FROM {self.table.rows} WHERE {column} IS NULL")

    def count_strata(self) -> int:
        return sql.count(self.batch.index.db, f"(SELECT DISTINCT stratum FROM {self.strata})")

    def unread(self) -> Found:
        """The files that the content names, and that are not there."""

        def select(chunk: Chunk) -> str:
            paths = ", ".join(self._row(chunk).paths())
            folder = sql.literal(self.batch.layout.folders[chunk.source])
            return f"""FROM (SELECT DISTINCT unnest([{paths}]::VARCHAR[]) AS path FROM {chunk.rows})
                WHERE is_unread(path, {folder})"""

        query = f"SELECT DISTINCT path FROM {self.batch.scan(select)}"
        return sql.found(self.batch.index.db, query, "path")

    def entering(self, waits: bool) -> TempTable:
        """The keys of the rows to be placed. If it `waits`, a new one needs a label for that."""
        table, batch = self.table, self.batch
        apart = [table.corrected, table.unlabelled if waits else None]
        if not (ids := sql.union(f"SELECT id FROM {each}" for each in apart if each)):
            return sql.sized(table.rows, table.size)
        query = f"FROM {table.rows} WHERE id NOT IN ({ids})"
        if batch.entering:
            query += f" OR id IN (SELECT id FROM {batch.entering})"
        return sql.sized(f"({query})", sql.count(batch.index.db, f"({query})"))

    def count_values(self, entering: str, rows: int) -> dict[int, list[ValueCount]]:
        """For drift, among so many new and old samples with the lowest draws."""
        layout, index = self.batch.layout, self.batch.index
        if self.table.unlabelled:
            entering = f"(FROM {entering} ANTI JOIN {self.table.unlabelled} USING (id))"
        if self.batch.entering:
            entering = f"(FROM {entering} ANTI JOIN {not_sampled(index)} USING (id))"
        new = self.batch.scan(
            lambda each: (
                f"SELECT {all_texts(each.columns, layout.compared)} AS cells FROM {each.rows}"
            ),
            f"(FROM {entering} ORDER BY draw, id LIMIT {rows})",
        )
        return drift.count_values(self.batch.index, layout, new, rows)

    def cells(self, columns: Sequence[int], names: pa.Array | None = None) -> Cells:
        """Some columns of these and the stored rows, or of those named, for near duplicates."""
        texts = self.batch.scan(
            lambda c: (
                f"SELECT line, {c.source} AS source, {as_texts(c.columns, columns)} FROM {c.rows}"
            )
        )
        new = f"(FROM {self.table.rows} JOIN {texts} USING (line))"
        return of_change(self.batch.index, new, columns, names)

    def with_near(
        self, rows: Cells, keys: Ints, bridges: Flags, pictures: pa.Array | None
    ) -> "Keyed":
        """For each of those rows: a content key, or -1; whether it is a bridge; and its hashes."""
        db = self.batch.index.db
        near = {"id": rows.mark("id"), "level": rows.mark("level"), "key": keys, "bridge": bridges}
        found = sql.view(db, pa.table(near | {"hashes": pictures or pa.nulls(len(keys))}))
        query = f"""
            SELECT given.* REPLACE (
                nullif(key, -1) AS content, bridge AS is_bridge, hashes::UBIGINT[] AS pictures)
            FROM {self.table.rows} AS given JOIN {found} USING (id) WHERE level < 0"""
        table = replace(self.table, rows=sql.keep(db, "keys", query), repeated_content=None)
        return replace(self, table=table, has_pictures=pictures is not None)

    def write_values(self, piece: Piece, path: Path) -> None:
        queries = [f"FROM {self._values(chunk)}" for chunk in piece.chunks]
        rows = _Checked(self.batch.loaded, self.batch.loaded.backend.rows(queries))
        rows.write(path, values_format(self.settings))

    def digest(self, piece: Piece, unchecked: Sequence[int], written: Path | None = None) -> str:
        """Of what `write_values` stores or has `written`, without the `unchecked` columns."""
        backend, layout = self.batch.loaded.backend, self.batch.layout
        columns = digests.checked(layout.stored(piece.columns), unchecked)
        tables = backend.chunks(written) if written else map(self._values, piece.chunks)
        has_checksum = bool(piece.omitted(layout))
        sums = backend.scan([digests.add_up(rows, columns, has_checksum) for rows in tables])
        return str(digests.of_sums(self.batch.index.db, sums, columns))

    def rows(self, chosen: Flags, typed: bool = True) -> Rows:
        """Some lines of a first batch, in their order. Untyped, each cell is its text."""
        loaded, layout = self.batch.loaded, self.batch.layout
        chunks, ids = loaded.chunks(layout), [layout.names[at] for at in layout.id]
        groups = {c.source: SchemaGroup({e.index: e for e in c.columns}, c.rows) for c in chunks}
        conversion = unify(self.batch.index.db, [*groups.values()], layout.names, ids, typed)

        def select(chunk: Chunk) -> str:
            lines = chunk.lines or range(len(chosen))
            bits = np.packbits(chosen[lines.start : lines.stop]).tobytes().hex()
            is_chosen = f"get_bit(unhex('{bits}')::BIT, (line - {lines.start})::INTEGER) = 1"
            own = f"SELECT {conversion.select(chunk.columns)} FROM {chunk.rows} WHERE {is_chosen}"
            return f"SELECT {sql.named(conversion.cells)} FROM ({own})"

        return _Checked(loaded, loaded.backend.rows([*map(select, chunks)], [*conversion.cells]))

    def _values(self, chunk: Chunk) -> str:
        """Working the keys out again is quicker than a join. A corrected row keeps its turn."""
        row, version = self._row(chunk), self.batch.index.snapshot.version + 1
        strata, *further = self._shared
        for shared in further:
            chunk = chunk.joined("LEFT", shared)
        batch, line = str(version), "line"
        if self.batch.corrected:
            batch, line = f"coalesce(batch, {version})", "coalesce(turn, line)"
        same = (f"s{at} IS NOT DISTINCT FROM {text}" for at, text in enumerate(row.balanced()))
        draw = f"draw('{self.settings.seed}', id::VARCHAR) AS draw," * (self.settings.keep is None)
        cells = [f"c{column.index}" for column in self.batch.layout.stored(chunk.columns)]
        if chunk.carried:
            cells.append("checksum")
        elif summed := self.batch.layout.summed(chunk.columns):
            cells.append(f"{checksum(summed, self.salt)} AS checksum")
        return f"""(
            SELECT id::VARCHAR AS id, {batch} AS batch, {version} AS edition, stratum, {draw}
                {row.time(self.parser) if self.parser else "NULL::DOUBLE"} AS time,
                {"pictures" if self.has_pictures else "NULL::UBIGINT[]"} AS pictures,
                {line} AS line, {", ".join(cells)}
            FROM {chunk.named} JOIN {strata} ON {" AND ".join(same) or "true"})"""

    @cached_property
    def _shared(self) -> list[str]:
        queries = [f"SELECT * REPLACE (stratum::VARCHAR AS stratum) FROM {self.strata}"]
        if self.batch.corrected:
            queries.append(f"SELECT line, batch, turn FROM {self.batch.corrected}")
        if self.has_pictures:
            queries.append(f"SELECT line, pictures FROM {self.table.rows}")
        return [self.batch.loaded.backend.share(query) for query in queries]

    def _row(self, chunk: Chunk) -> Row:
        return Row(chunk.columns, self.batch.layout, self.settings)


def values_format(settings: Settings) -> str:
    return "parquet" if settings.keep is None else sql.NARROW


class _Checked(NamedTuple):
    """Rows that are refused if their files have changed since they were placed."""

    loaded: Loaded
    rows: Rows

    def frame(self, kind: str | None) -> Any:
        found = self.rows.frame(kind)
        self.loaded.check_unchanged()
        return found

    def write(self, path: Path, format: str, metadata: Mapping[str, str] | None = None) -> int:
        written = self.rows.write(path, format, metadata)
        self.loaded.check_unchanged()
        return written
