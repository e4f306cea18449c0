"""The engine protocol, in DuckDB."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from freshsplit._engines.embedded import (
    admission,
    adoption,
    answers,
    catalog,
    cells,
    checks,
    counts,
    labels,
    output,
    pieces,
    removal,
    rewriting,
    samples,
    sql,
    stand_ins,
    stays,
    stored,
    surveys,
    traits,
    values,
)
from freshsplit._engines.embedded.digests import digest
from freshsplit._engines.embedded.forms import as_id
from freshsplit._engines.embedded.loading import Loaded, check_unchanged, load
from freshsplit._engines.embedded.members import Members
from freshsplit._engines.embedded.placer import EmbeddedPlacer
from freshsplit._engines.facts import (
    UNSEALED,
    Arrival,
    Checks,
    Clock,
    Found,
    Mark,
    Matching,
    Piece,
    Seal,
    TimeSurvey,
    Trace,
    Traits,
)
from freshsplit._engines.protocol import Cells, Placer
from freshsplit._inputs import frames, hugging_face
from freshsplit._inputs.columns import Layout, has_twins
from freshsplit._inputs.sources import Source
from freshsplit._model.commit import Cache, Column, History, Part
from freshsplit._model.plan import BatchKind, Census, Ints, Stays, Summary, ValueCount, Wear
from freshsplit._model.results import Move
from freshsplit._model.settings import Settings
from freshsplit._model.splits import ASIDE, NEW, REMOVED
from freshsplit._rules.strata import Survey


class EmbeddedEngine:
    def __init__(self, connection: sql.Connection, history: History) -> None:
        self._db, self._history = connection, history
        self._loaded: list[Loaded] = []
        self._admitted: tuple[Sequence[Piece], Layout] | None = None

    def load(self, source: Source) -> list[str]:
        self._loaded.append(load(self._db, source, f"loaded{len(self._loaded)}"))
        return [field.name for field in self._loaded[-1].fields]

    def count_loaded(self) -> list[int]:
        return [each.rows for each in self._loaded]

    def sample(self, layout: Layout, shares: Sequence[float]) -> list[list[list[str | None]]]:
        queries = [
            samples.select(columns, layout, f"source{at}", shares[at])
            for at, columns in enumerate(admission.stage(self._db, self._loaded, layout))
        ]
        return [[cells for (cells,) in self._db.execute(query).fetchall()] for query in queries]

    def admit(self, layout: Layout, matching: Matching) -> Arrival:
        arrival = admission.admit(self._db, self._history, self._loaded, layout, matching)
        self._admitted = arrival.pieces, layout
        return arrival

    def readmit(self, layout: Layout, append: bool) -> Arrival:
        arrival = admission.readmit(self._db, self._history, self._loaded, layout, append)
        self._admitted = arrival.pieces, layout
        return arrival

    def count_marks(self, layout: Layout) -> dict[Mark, int]:
        return adoption.count_marks(self._db, layout)

    def spellings(self, settings: Settings) -> list[tuple[str, bool]]:
        return labels.spellings(self._db, self._history, settings)

    def padded_classes(self) -> list[str]:
        return labels.padded(self._db, "label_texts")

    def survey(self, column: int) -> Survey:
        return surveys.survey(self._db, self._tally(column))

    def gaps_at(self, column: int, ranks: Sequence[int]) -> list[tuple[float, float]]:
        return surveys.gaps_at(self._db, self._tally(column), ranks)

    def survey_times(self, column: int) -> TimeSurvey:
        return surveys.time_shapes(self._db, column).survey()

    def unreadable_times(self, column: int, clock: Clock) -> Found:
        return surveys.unreadable_times(self._db, column, clock)

    def differing_times(self, column: int, one: Clock, other: Clock) -> Found:
        return surveys.differing_times(self._db, column, one, other)

    def describe(
        self, layout: Layout, settings: Settings, clock: Clock | None, salt: str | None
    ) -> Traits:
        assert self._admitted
        return traits.describe(self._db, self._admitted[0], layout, settings, clock, salt)

    def count_values(self, layout: Layout, rows: int) -> dict[int, list[ValueCount]]:
        return values.count_values(self._db, self._history, layout, rows)

    def count_past_values(
        self, layout: Layout, rows: int, batches: Sequence[int]
    ) -> list[dict[int, list[ValueCount]]]:
        return values.count_past_values(self._db, self._history, layout, rows, batches)

    def cells(self, layout: Layout) -> Cells:
        if self._loaded:
            return cells.of_sources(self._db, self._loaded, layout)
        return cells.of_splits(self._db, self._history)

    def cells_to_tie(self, columns: Sequence[int]) -> Cells:
        return cells.of_change(self._db, self._history, columns)

    def placer(
        self, settings: Settings, kinds: Mapping[int, BatchKind], wear: Wear | None
    ) -> Placer:
        self._placer = EmbeddedPlacer(Members(self._db, self._history, settings, kinds, wear))
        return self._placer

    def write_values(self, piece: int, path: Path) -> None:
        sql.copy(self._db, f"FROM {self._values(piece)}", path, "parquet")
        self._check_unchanged()

    def digest(self, piece: int, columns: Sequence[Column], unchecked: Sequence[int]) -> str:
        return digest(self._db, self._values(piece), columns, unchecked)

    def write_rest(
        self, ended: Path, old: Path, part: Part, unchecked: Sequence[int], new: Path
    ) -> str | None:
        erased = f"(FROM {sql.read_parquet([ended])} WHERE erased)"
        return removal.write_rest(self._db, erased, old, part, unchecked, new)

    def check(self) -> Checks:
        return checks.check(self._db, self._history)

    def loaded_texts(self, columns: Sequence[int]) -> list[tuple[str, ...]]:
        last = self._loaded[-1]
        texts = (f"coalesce({last.fields[at].key}::VARCHAR, '')" for at in columns)
        return self._db.execute(f"SELECT {', '.join(texts)} FROM {last.table}").fetchall()

    def census(self, strata: bool) -> Census:
        return counts.census(self._db, self._history, strata)

    def summarise(self, strata: bool) -> Summary:
        return counts.summarise(self._db, self._history, strata)

    def count_entries(self) -> dict[tuple[str, int], int]:
        return counts.entries(self._db, self._history)

    def extend_cache(self, merged: Sequence[Path], segment: Path, sample: Path) -> Cache | None:
        history = self._history
        kept = {path: lines for path, lines in history.cache.segments.items() if path not in merged}
        kept[segment] = catalog.write_segment(self._db, history, merged, segment)
        rows = values.write_sample(self._db, history, sample)
        self._history = replace(history, cache=Cache(history.version, kept, sample, rows))
        return self._history.cache

    def rows(self, splits: Sequence[str], seal: Seal = UNSEALED) -> pa.Table:
        rows = self._db.sql(self._select(splits, True, seal)).to_arrow_table()
        self._check_unchanged()
        return rows

    def unsplit(self) -> tuple[pa.Table, list[str], Ints]:
        settings = self._history.head.settings
        places = (*settings.places, ASIDE)
        query = output.select_rows(self._db, self._history, places, True, UNSEALED, marks=True)
        rows = self._db.sql(query).to_arrow_table()
        own = range(0 if settings.id else 1, rows.num_columns - 2)
        return rows.select(own), rows.column(-2).to_pylist(), rows.column(-1).to_numpy()

    def frame(self, splits: Sequence[str], seal: Seal, kind: str | None) -> Any:
        return frames.from_arrow(self.rows(splits, seal), kind or "pandas")

    def part_of(self, data: Any, split: str) -> Any:
        return frames.take(data, np.flatnonzero(self._placer.is_in(split)))

    def export(self, split: str, path: Path, format: str, seal: Seal) -> int:
        typed = format not in ("csv", "tsv")
        names = self._history.head.columns if self._history.commits else ()
        features = hugging_face.of_columns(hugging_face.merged(self._history.features), names)
        query = self._select([split], typed, seal)
        rows = sql.copy(self._db, query, path, format, hugging_face.metadata(features))
        if has_twins(self._admitted[1].names if self._admitted else names):
            rewriting.with_names(path, format, self._db.sql(query).columns)
        self._check_unchanged()
        return rows

    def label_sample(self) -> pa.Table:
        return stand_ins.sample(self._db, self._history)

    def stand_ins(self, column: str, places: Sequence[str]) -> list[tuple[str, str]]:
        return stand_ins.files(self._db, self._history, column, places)

    def answers(self, split: str) -> pa.Table:
        return answers.answers(self._db, self._history, split)

    def stays(self, splits: Sequence[str]) -> Stays:
        return stays.stays(self._db, self._history, splits)

    def last_written(self, split: str) -> int:
        rows = f"{stored.positions(self._history)} WHERE place = {sql.literal(split)}"
        return int(sql.one_row(self._db, f"SELECT coalesce(max(edition), 0) FROM {rows}")[0])

    def classes(self) -> dict[str, bool]:
        return answers.classes(self._db, self._history)

    def label_width(self) -> int:
        return answers.label_width(self._db, self._history)

    def predictions(
        self, ids: Sequence[int], prediction: int | None, numbers: Sequence[int]
    ) -> pa.Table:
        last = self._loaded[-1]
        return answers.predictions(self._db, self._history, last, ids, prediction, numbers)

    def assignments(self, kind: str | None) -> Any:
        batches = self._history.batches
        names = [batch.name for batch in batches.values()]
        self._db.register("batches", pa.table({"batch": list(batches), "name": names}))
        rows = self._db.sql(f"""
            SELECT id, place AS split, name AS batch, if(place = '{ASIDE}', reason, NULL) AS reason
            FROM {stored.positions(self._history)} AS placed JOIN batches USING (batch)
            ORDER BY placed.batch, strlen(id), id""").to_arrow_table()
        return frames.from_arrow(rows, kind or "pandas")

    def all_moves(self) -> pa.Table:
        query = f"SELECT id, version, place FROM {stored.moves(self._history)}"
        return self._db.sql(query).to_arrow_table()

    def trace(self, values: Sequence[object]) -> tuple[str, list[Trace]]:
        texts = [f"${number}::VARCHAR" for number in range(1, len(values) + 1)]
        ((key,),) = self._db.execute(f"SELECT {as_id(texts)}", list(map(str, values))).fetchall()
        query = f"""
            SELECT version, batch, edition, place, reason FROM {stored.moves(self._history)}
            WHERE id = ? ORDER BY version"""
        return key or "", [Trace(*move) for move in self._db.execute(query, [key]).fetchall()]

    def moves_since(self, earlier: History) -> list[Move]:
        query = f"""
            SELECT coalesce(was.place, '{NEW}'), coalesce(now.place, '{REMOVED}'), count(*)
            FROM {stored.positions(self._history)} AS now
            FULL JOIN {stored.positions(earlier)} AS was USING (id)
            WHERE was.place IS DISTINCT FROM now.place GROUP BY ALL"""
        return [Move(*move) for move in self._db.execute(query).fetchall()]

    def _tally(self, column: int) -> str:
        is_label = self._admitted and self._admitted[1].labels == (column,)
        return "label_texts" if is_label else surveys.tally(column)

    def _values(self, piece: int) -> str:
        return f"({pieces.values(piece, self._history.version + 1)})"

    def _select(self, splits: Sequence[str], typed: bool, seal: Seal) -> str:
        if not self._admitted:
            return output.select_rows(self._db, self._history, splits, typed, seal)
        chosen = np.logical_or.reduce([self._placer.is_in(split) for split in splits])
        return output.select_lines(self._db, *self._admitted, chosen, typed)

    def _check_unchanged(self) -> None:
        for loaded in self._loaded:
            check_unchanged(loaded.stamps)
