"""The engine protocol, in DuckDB."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from freshsplit._engines.embedded import admission, sql, stored
from freshsplit._engines.embedded.forms import as_id
from freshsplit._engines.embedded.loading import Loaded, load
from freshsplit._engines.embedded.output import select_rows
from freshsplit._engines.protocol import Arrival
from freshsplit._inputs.columns import Layout
from freshsplit._inputs.sources import Source
from freshsplit._model.commit import History
from freshsplit._model.plan import Cell, Census, Transfer
from freshsplit._model.results import Move
from freshsplit._model.settings import Settings
from freshsplit._model.splits import NEW
from freshsplit.errors import LedgerError

_WRITERS = {
    "csv": "FORMAT csv, HEADER",
    "tsv": "FORMAT csv, HEADER, DELIMITER '\t'",
    "jsonl": "FORMAT json",
    "parquet": "FORMAT parquet",
}


class EmbeddedEngine:
    def __init__(self, connection: sql.Connection, history: History) -> None:
        self._db, self._history = connection, history
        self._version = history.version + 1
        self._loaded: list[Loaded] = []

    def load(self, source: Source) -> list[str]:
        self._loaded.append(load(self._db, source, f"loaded{len(self._loaded)}"))
        return [field.name for field in self._loaded[-1].fields]

    def admit(
        self, layout: Layout, settings: Settings, append: bool, twins: Sequence[int]
    ) -> Arrival:
        return admission.admit(
            self._db, self._history, self._loaded, layout, settings, append, twins
        )

    def census(self, strata: bool = True) -> Census:
        rows = self._units() if strata else stored.positions(self._history)
        stratum = "stratum" if strata else "''"
        query = f"SELECT batch, {stratum}, place, count(*) FROM {rows} GROUP BY ALL"
        return {Cell(*cell): count for *cell, count in self._db.execute(query).fetchall()}

    def write_values(self, source: int, path: Path) -> None:
        query = f"""
            SELECT id, {self._version} AS batch, stratum, draw, source{source}.*
            FROM source{source} JOIN arrivals USING (line)"""
        self._copy(query, path, "parquet")

    def write_moves(self, transfers: Sequence[Transfer], path: Path) -> None:
        lines = [(*transfer.cell, *transfer[1:]) for transfer in transfers]
        names = ["batch", "stratum", "place", "skip", "rows", "target"]
        self._db.register("plan", pa.table(list(map(list, zip(*lines, strict=True))), names=names))
        # In order of id: the order of picking would give each row's class away.
        query = f"""
            SELECT id, batch, {self._version} AS version, target AS place
            FROM (
                SELECT *, row_number() OVER (
                    PARTITION BY batch, stratum, place ORDER BY draw, id) AS rank
                FROM {self._units()} SEMI JOIN plan USING (batch, stratum, place))
            JOIN plan USING (batch, stratum, place)
            WHERE rank > skip AND rank <= skip + "rows"
            ORDER BY id"""
        picked, planned = self._copy(query, path, "parquet"), sum(t.rows for t in transfers)
        if picked != planned:
            raise LedgerError(f"The plan moves {planned} rows, but {picked} were picked.")

    def rows(self, splits: Sequence[str]) -> pa.Table:
        return self._db.sql(select_rows(self._history, splits, typed=True)).to_arrow_table()

    def export(self, split: str, path: Path, format: str) -> None:
        typed = format not in ("csv", "tsv")
        self._copy(select_rows(self._history, [split], typed), path, format)

    def assignments(self) -> pa.Table:
        batches = self._history.batches
        names = [batch.name for batch in batches.values()]
        self._db.register("batches", pa.table({"batch": list(batches), "name": names}))
        return self._db.sql(f"""
            SELECT id, place AS split, name AS batch
            FROM {stored.positions(self._history)} AS placed JOIN batches USING (batch)
            ORDER BY placed.batch, strlen(id), id""").to_arrow_table()

    def trace(self, values: Sequence[object]) -> tuple[str, list[tuple[int, int, str]]]:
        texts = [f"${number}::VARCHAR" for number in range(1, len(values) + 1)]
        ((key,),) = self._db.execute(f"SELECT {as_id(texts)}", list(map(str, values))).fetchall()
        query = f"SELECT version, batch, place FROM {stored.moves(self._history)} WHERE id = ?"
        return key or "", sorted(self._db.execute(query, [key]).fetchall())

    def moves_since(self, earlier: History) -> list[Move]:
        query = f"""
            SELECT coalesce(was.place, '{NEW}'), now.place, count(*)
            FROM {stored.positions(self._history)} AS now
            LEFT JOIN {stored.positions(earlier)} AS was USING (id)
            WHERE was.place IS DISTINCT FROM now.place GROUP BY ALL"""
        return [Move(*move) for move in self._db.execute(query).fetchall()]

    def _units(self) -> str:
        """A table of the stored rows and the admitted ones, made on first use."""
        selects = [stored.units(self._history)] if self._history.commits else []
        if self._loaded:
            selects.append(
                f"SELECT id, {self._version} AS batch, stratum, draw, '{NEW}' AS place "
                "FROM arrivals"
            )
        self._db.execute(f"CREATE TABLE IF NOT EXISTS units AS {sql.union(selects)}")
        return "units"

    def _copy(self, query: str, path: Path, format: str) -> int:
        (rows,) = sql.one_row(
            self._db, f"COPY ({query}) TO {sql.literal(str(path))} ({_WRITERS[format]})"
        )
        return int(rows)
