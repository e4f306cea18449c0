"""The placer protocol, in DuckDB."""

from collections.abc import Sequence
from pathlib import Path

from freshsplit._engines.embedded import periods, sql, ties, traits, units
from freshsplit._engines.embedded.members import Members
from freshsplit._engines.protocol import Disputes
from freshsplit._model.plan import Flags, Ints, Links, Plan, Timeline, Units
from freshsplit._model.results import Move
from freshsplit._model.splits import NEW
from freshsplit.errors import LedgerError


class EmbeddedPlacer:
    def __init__(self, members: Members) -> None:
        self._members, self._db = members, members.db
        self._is_tied = False

    def disputed(self) -> Disputes:
        return traits.disputed(self._db, self._members.settings, self._members.version > 1)

    def largest_units(self, count: int) -> list[int]:
        return ties.largest(self._tied(), count)

    def links(self, contested_only: bool) -> Links:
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
        return units.count(self._members)

    def timeline(self) -> Timeline:
        return periods.timeline(self._members)

    def follow(self, plan: Plan) -> None:
        if plan.placed is not None:
            units.place(self._members, plan.placed)
        if plan.periods:
            periods.place(self._members, plan.periods)

    def moves(self) -> list[Move]:
        query = f"SELECT count(*) FROM members WHERE place = '{NEW}'"
        if left := sql.one_row(self._db, query)[0]:
            raise LedgerError(f"The plan left {left} rows without a place, so nothing was changed.")
        return self._members.moves()

    def newly_aside(self) -> dict[str, int]:
        return self._members.newly_aside()

    def lines_in(self, place: str) -> Ints:
        query = f"""
            SELECT line FROM arrivals JOIN members USING (id)
            WHERE place = {sql.literal(place)} ORDER BY line"""
        return sql.numbers(self._db, query)[0]  # type: ignore[no-any-return]

    def write_moves(self, path: Path) -> None:
        sql.copy(self._db, self._members.select_moves(), path, "parquet")

    def _tied(self) -> Members:
        if not self._is_tied:
            ties.tie(self._db, self._members.keys)
            self._is_tied = True
        return self._members
