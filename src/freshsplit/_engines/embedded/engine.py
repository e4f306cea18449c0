"""The engine protocol, in DuckDB."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import duckdb
import pyarrow as pa

from freshsplit._engines.embedded import (
    admission,
    answers,
    cells,
    sql,
    stored,
    surveys,
    traits,
    values,
)
from freshsplit._engines.embedded.forms import as_id
from freshsplit._engines.embedded.loading import Loaded, load
from freshsplit._engines.embedded.members import Members
from freshsplit._engines.embedded.output import Holdings, select_rows
from freshsplit._engines.embedded.placer import EmbeddedPlacer
from freshsplit._engines.protocol import (
    Arrival,
    Cells,
    Clock,
    Found,
    Placer,
    TimeSurvey,
    Trace,
    Traits,
)
from freshsplit._inputs.columns import Layout
from freshsplit._inputs.sources import Source
from freshsplit._model.commit import History
from freshsplit._model.plan import BatchKind, Cell, Census, ValueCount, Wear
from freshsplit._model.results import Move
from freshsplit._model.settings import Settings
from freshsplit._model.splits import ASIDE, NEW
from freshsplit._rules.strata import Survey
from freshsplit.errors import UsageError


class EmbeddedEngine:
    def __init__(self, connection: sql.Connection, history: History) -> None:
        self._db, self._history = connection, history
        self._loaded: list[Loaded] = []
        self._admitted: Holdings | None = None

    def load(self, source: Source) -> list[str]:
        self._loaded.append(load(self._db, source, f"loaded{len(self._loaded)}"))
        return [field.name for field in self._loaded[-1].fields]

    def admit(self, layout: Layout, append: bool, twins: Sequence[int]) -> Arrival:
        arrival = admission.admit(self._db, self._history, self._loaded, layout, append, twins)
        shelves = [
            stored.Shelf({column.index: column for column in columns}, f"({self._values(source)})")
            for source, columns in enumerate(arrival.columns)
        ]
        id = [layout.names[index] for index in layout.id]
        self._admitted = Holdings(shelves, "members", layout.names, id, adds_row_id=False)
        return arrival

    def survey(self, column: int) -> Survey:
        return surveys.survey(self._db, column)

    def gaps_at(self, column: int, ranks: Sequence[int]) -> list[tuple[float, float]]:
        return surveys.gaps_at(self._db, column, ranks)

    def survey_times(self, column: int) -> TimeSurvey:
        return surveys.survey_times(self._db, column)

    def unreadable_times(self, column: int, clock: Clock) -> Found:
        try:
            return surveys.unreadable_times(self._db, column, clock)
        except duckdb.InvalidInputException as error:
            raise UsageError(
                f"--time-format {clock.format} cannot be used: {sql.reason(error)}",
                "Give a strptime pattern, such as %d/%m/%Y %H:%M.",
            ) from error

    def differing_times(self, column: int, one: Clock, other: Clock) -> Found:
        return surveys.differing_times(self._db, column, one, other)

    def describe(
        self, layout: Layout, settings: Settings, clock: Clock | None, salt: str
    ) -> Traits:
        return traits.describe(self._db, layout, settings, clock, salt)

    def count_values(self, layout: Layout, rows: int) -> dict[int, list[ValueCount]]:
        return values.count_values(self._db, self._history, layout, rows)

    def cells(self, layout: Layout) -> Cells:
        if self._loaded:
            return cells.of_sources(self._db, self._loaded, layout)
        return cells.of_splits(self._db, self._history)

    def cells_to_tie(self, columns: Sequence[int]) -> Cells:
        return cells.of_change(self._db, self._history, columns)

    def placer(self, settings: Settings, kinds: Mapping[int, BatchKind], wear: Wear) -> Placer:
        return EmbeddedPlacer(Members(self._db, self._history, settings, kinds, wear))

    def write_values(self, source: int, path: Path) -> None:
        sql.copy(self._db, self._values(source), path, "parquet")

    def census(self, strata: bool) -> Census:
        rows = (stored.placed_rows if strata else stored.positions)(self._history)
        stratum = "stratum" if strata else "''"
        query = f"SELECT batch, {stratum}, place, count(*) FROM {rows} GROUP BY ALL"
        return {Cell(*cell): count for *cell, count in self._db.execute(query).fetchall()}

    def count_groups(self, column: int) -> dict[str, int]:
        rows = stored.positions(self._history)
        groups = f"count(DISTINCT g{column}) + count(*) - count(g{column})"
        return dict(self._db.sql(f"SELECT place, {groups} FROM {rows} GROUP BY place").fetchall())

    def count_aside(self) -> dict[str, int]:
        query = f"""
            SELECT reason, count(*) FROM {stored.positions(self._history)}
            WHERE place = '{ASIDE}' GROUP BY ALL ORDER BY ALL"""
        return dict(self._db.execute(query).fetchall())

    def count_entries(self) -> dict[tuple[str, int], int]:
        samples = [batch for batch, kind in self._history.kinds.items() if kind == "sample"]
        query = f"""
            SELECT place, version, count(*) FROM {stored.positions(self._history)}
            WHERE list_contains({samples}, batch) GROUP BY ALL"""
        return {(place, since): rows for place, since, rows in self._db.sql(query).fetchall()}

    def rows(self, splits: Sequence[str], sealed: Sequence[str] = ()) -> pa.Table:
        return self._db.sql(self._select(splits, True, sealed)).to_arrow_table()

    def export(self, split: str, path: Path, format: str, sealed: Sequence[str]) -> None:
        typed = format not in ("csv", "tsv")
        sql.copy(self._db, self._select([split], typed, sealed), path, format)

    def answers(self, split: str) -> pa.Table:
        return answers.answers(self._db, self._history, split)

    def classes(self) -> dict[str, bool]:
        return answers.classes(self._db, self._history)

    def predictions(
        self, ids: Sequence[int], prediction: int | None, numbers: Sequence[int]
    ) -> pa.Table:
        last = self._loaded[-1]
        return answers.predictions(self._db, self._history, last, ids, prediction, numbers)

    def assignments(self) -> pa.Table:
        batches = self._history.batches
        names = [batch.name for batch in batches.values()]
        self._db.register("batches", pa.table({"batch": list(batches), "name": names}))
        return self._db.sql(f"""
            SELECT id, place AS split, name AS batch, if(place = '{ASIDE}', reason, NULL) AS reason
            FROM {stored.positions(self._history)} AS placed JOIN batches USING (batch)
            ORDER BY placed.batch, strlen(id), id""").to_arrow_table()

    def all_moves(self) -> pa.Table:
        query = f"SELECT id, version, place FROM {stored.moves(self._history)}"
        return self._db.sql(query).to_arrow_table()

    def trace(self, values: Sequence[object]) -> tuple[str, list[Trace]]:
        texts = [f"${number}::VARCHAR" for number in range(1, len(values) + 1)]
        ((key,),) = self._db.execute(f"SELECT {as_id(texts)}", list(map(str, values))).fetchall()
        query = f"""
            SELECT version, batch, place, reason FROM {stored.moves(self._history)}
            WHERE id = ? ORDER BY version"""
        return key or "", [Trace(*move) for move in self._db.execute(query, [key]).fetchall()]

    def moves_since(self, earlier: History) -> list[Move]:
        query = f"""
            SELECT coalesce(was.place, '{NEW}'), now.place, count(*)
            FROM {stored.positions(self._history)} AS now
            LEFT JOIN {stored.positions(earlier)} AS was USING (id)
            WHERE was.place IS DISTINCT FROM now.place GROUP BY ALL"""
        return [Move(*move) for move in self._db.execute(query).fetchall()]

    def _values(self, source: int) -> str:
        return f"""
            SELECT id, {self._history.version + 1} AS batch, stratum, draw, time, pictures,
                source{source}.*
            FROM source{source} JOIN arrivals USING (line)"""

    def _select(self, splits: Sequence[str], typed: bool, sealed: Sequence[str]) -> str:
        held = self._admitted
        if held is None:
            history, head = self._history, self._history.head
            id, positions = head.settings.id, stored.positions(history)
            held = Holdings(
                stored.shelves(history), positions, head.columns, id, not id, head.settings.label
            )
        return select_rows(self._db, held, splits, typed, sealed)
