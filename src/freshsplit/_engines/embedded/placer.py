"""The placer protocol, in DuckDB."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from freshsplit._engines.embedded import (
    adoption,
    falls,
    labels,
    memory,
    periods,
    removal,
    sql,
    stored,
    ties,
    units,
)
from freshsplit._engines.embedded.members import Members
from freshsplit._engines.facts import Disputes, Found, Mark, Removal, Selection
from freshsplit._model.commit import History
from freshsplit._model.plan import Flags, Ints, Links, PlacedUnits, Plan, Timeline, Units
from freshsplit._model.results import Move
from freshsplit._model.splits import ASIDE, NEW
from freshsplit.errors import LedgerError


class EmbeddedPlacer:
    def __init__(self, members: Members) -> None:
        self._members, self._db = members, members.db
        self._is_tied = False
        self._places = (*members.settings.places, ASIDE)
        self._levels: NDArray[np.int8] | None = None
        memory.begin(members)

    def take_arrivals(self, sync: bool) -> bool:
        members = self._members
        if sync or sql.has_rows(self._db, "corrected"):
            members.wake()
        if sync:
            absent = "id NOT IN (SELECT id FROM matched)"
            members.remove(f"place <> '{NEW}' AND {members.is_of('sample')} AND {absent}")
        has_leaks = self._note_leaks()
        ending = "SELECT id FROM corrected UNION ALL SELECT id FROM leaving"
        if sql.one_row(self._db, f"SELECT count(*) FROM ({ending})")[0]:
            memory.end(members, ending)
            members.take_corrections()
        if has_leaks:
            falls.part_leaks(members)
        members.set_aside_unplaceable()
        return bool(members.settings.near) and memory.extend_to_sets(members)

    def keep_leaks(self) -> None:
        if self._note_leaks():
            falls.part_leaks(self._members)

    def remove(self, selection: Selection, purge: bool) -> Removal:
        return removal.remove(self._members, selection, purge)

    def learn(self, other: History) -> None:
        memory.learn(self._members, other)

    def adopt(self, levels: Mapping[Mark, int]) -> Found:
        return adoption.adopt(self._members, levels)

    def latest_adopted(self) -> dict[int, float]:
        return adoption.latest_times(self._members)

    def displaced(self) -> Found:
        return adoption.displaced(self._members)

    def too_high(self, all_rows: bool) -> Found:
        self._is_tied = False
        remembered = "true" if all_rows else f"edition = {self._members.version}"
        return falls.too_high(self._members, remembered)

    def fall(self) -> None:
        falls.fall(self._members)

    def set_aside_seen(self) -> None:
        periods.set_aside_seen(self._members)

    def recall(self) -> None:
        if not memory.is_empty(self._members):
            self._is_tied |= falls.recall(self._members)

    def count_returning(self) -> int:
        if not self._members.history.ended_files:
            return 0
        query = f"""
            SELECT count(*) FROM members WHERE was = '{NEW}' AND id IN (
                SELECT id FROM {stored.ended(self._members.history)} WHERE edition IS NOT NULL)"""
        return int(sql.one_row(self._db, query)[0])

    def disputed(self, columns: Sequence[int]) -> Disputes:
        return labels.disputed(self._members, columns)

    def largest_units(self, count: int) -> list[int]:
        return units.largest(self._tied(), count)

    def links(self, contested_only: bool) -> Links:
        if not self._members.history.commits and self._members.wake():
            self._is_tied = False
        return ties.links(self._tied(), contested_only)

    def cut(self, kept: Flags) -> None:
        if not kept.all():
            ties.cut(self._members, kept)
            self._is_tied = False

    def keep_from(self, places: Sequence[str]) -> None:
        ties.keep_from(self._members, places)

    def put_new(self, place: str) -> None:
        self._members.put_new(place)

    def units(self) -> Units:
        ties.join(self._tied())
        with sql.joins_as_written(self._db):
            self._units = units.count(self._members)
        return self._units

    def placed_units(self) -> PlacedUnits:
        if self._members.wake():
            self._is_tied = False
        return units.one_by_one(self._tied())

    def lower(self, placed: PlacedUnits, levels: Ints) -> None:
        units.lower(self._members, placed, levels)

    def timeline(self) -> Timeline:
        return periods.timeline(self._members)

    def follow(self, plan: Plan) -> None:
        if plan.placed is not None:
            with sql.joins_as_written(self._db):
                units.place(self._members, self._units, plan.placed)
        if plan.periods:
            periods.place(self._members, plan.periods)

    def count_new(self) -> int:
        return sql.count(self._db, f"members WHERE place = '{NEW}'")

    def moves(self) -> list[Move]:
        if self._members.history.commits:
            moves, left = self._members.moves(), self.count_new()
        else:
            counts = ((place, int(self.is_in(place).sum())) for place in self._places)
            moves = [Move(NEW, place, rows) for place, rows in counts if rows]
            left = sql.count(self._db, "arrivals") - sum(move.rows for move in moves)
        if left:
            raise LedgerError(f"The plan left {left} rows without a place, so nothing was changed.")
        return moves

    def count_leaving(self) -> tuple[int, int]:
        staying = f"FROM members WHERE was <> '{NEW}' AND {self._members.is_of('sample')}"
        query = f"SELECT (SELECT count(*) FROM leaving), (SELECT count(*) {staying})"
        leaving, others = sql.one_row(self._db, query)
        return leaving, others

    def newly_aside(self) -> dict[str, int]:
        return self._members.newly_aside()

    def is_in(self, place: str) -> Flags:
        """For each line of a first batch, whether its row is going to a place."""
        if self._levels is None:
            (lines,) = sql.one_row(self._db, "SELECT max(line) + 1 FROM arrivals")
            self._levels = np.full(lines, -1, dtype=np.int8)
            query = f"""
                SELECT line, {stored.level(self._places)}::TINYINT FROM members
                WHERE place <> '{NEW}'
                UNION ALL SELECT line, level::TINYINT FROM dealt"""
            with sql.joins_as_written(self._db):
                for line, level in sql.stream(self._db, query):
                    self._levels[line] = level
        return self._levels == self._places.index(place)  # type: ignore[no-any-return]

    def write_moves(self, path: Path) -> None:
        sql.copy(self._db, self._members.select_moves(), path, "parquet")

    def ends_editions(self) -> bool:
        return bool(sql.one_row(self._db, "SELECT count(*) FROM ending")[0])

    def write_ended(self, path: Path) -> tuple[int, ...]:
        sql.copy(self._db, "FROM ending ORDER BY ALL", path, "parquet")
        return self._members.spent()

    def _note_leaks(self) -> bool:
        members, settings = self._members, self._members.settings
        if may_leak := bool(settings.split_column and members.keys and not settings.time):
            falls.note_leaks(members)
        return may_leak

    def _tied(self) -> Members:
        if not self._is_tied:
            ties.tie(self._db, self._members.pools)
            self._is_tied = True
        return self._members
