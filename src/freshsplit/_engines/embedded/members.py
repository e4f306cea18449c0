"""The table `members`: every stored and arriving row, with where it was and where it is going."""

from collections.abc import Mapping

import pyarrow as pa

from freshsplit._engines.embedded import sql, stored
from freshsplit._engines.embedded.sql import Connection
from freshsplit._model.commit import History
from freshsplit._model.plan import BRIDGE, UNDATED, BatchKind, Wear
from freshsplit._model.results import Move
from freshsplit._model.settings import Settings
from freshsplit._model.splits import ASIDE, NEW


class Members:
    def __init__(
        self,
        db: Connection,
        history: History,
        settings: Settings,
        kinds: Mapping[int, BatchKind],
        wear: Wear,
    ) -> None:
        self.db, self.history, self.settings, self.kinds = db, history, settings, kinds
        self.version = history.version + 1
        self.keys = stored.key_columns(settings)
        columns = ", ".join(["id", "stratum", "draw", "time", *self.keys])
        selects = []
        if history.commits:
            worn = {
                "place": pa.array([place for place, _ in wear.looks], pa.string()),
                "version": pa.array([since for _, since in wear.looks], pa.int32()),
                "looks": pa.array(wear.looks.values(), pa.int64()),
            }
            db.register("worn", pa.table(worn))
            selects.append(f"""
                SELECT {columns}, batch, place, if(place = '{ASIDE}', reason, NULL) AS reason,
                    coalesce(looks, 0) AS looks
                FROM {stored.placed_rows(history)} LEFT JOIN worn USING (place, version)""")
        if self.version in kinds:
            selects.append(f"""
                SELECT {columns}, {self.version} AS batch, '{NEW}' AS place,
                    NULL::VARCHAR AS reason, 0 AS looks
                FROM arrivals""")
        db.execute(f"""
            CREATE TABLE members AS
            SELECT row_number() OVER () AS row, *, place AS was, reason AS old_reason
            FROM ({sql.union(selects)})""")
        if settings.near and self.version in kinds:
            self.put_aside("id IN (SELECT id FROM arrivals WHERE is_bridge)", BRIDGE)
        if settings.time:
            self.put_aside(f"place = '{NEW}' AND time IS NULL", UNDATED)

    def level(self, place: str) -> str:
        return f"(list_position({sql.literals((*self.settings.places, NEW))}, {place}) - 1)"

    def is_of(self, kind: BatchKind) -> str:
        batches = [batch for batch, its_kind in self.kinds.items() if its_kind == kind]
        return f"(batch IN (SELECT unnest({batches}::INTEGER[])))"

    def put_aside(self, condition: str, reason: str) -> None:
        self.db.execute(
            f"UPDATE members SET place = '{ASIDE}', reason = '{reason}' WHERE {condition}"
        )

    def put_new(self, place: str) -> None:
        self.db.execute(f"UPDATE members SET place = ? WHERE place = '{NEW}'", [place])

    def moves(self) -> list[Move]:
        query = "SELECT was, place, count(*) FROM members WHERE place <> was GROUP BY ALL"
        return [Move(*move) for move in self.db.execute(query).fetchall()]

    def newly_aside(self) -> dict[str, int]:
        query = f"""
            SELECT reason, count(*) FROM members
            WHERE place = '{ASIDE}' AND was <> place GROUP BY ALL ORDER BY ALL"""
        return dict(self.db.execute(query).fetchall())

    def select_moves(self) -> str:
        """In order of id: the order of picking would give each row's class away."""
        keys = "".join(f", if(was = '{NEW}', {key}, NULL) AS {key}" for key in self.keys)
        return f"""
            SELECT id, batch, {self.version} AS version, place, reason{keys} FROM members
            WHERE place <> was OR reason IS DISTINCT FROM old_reason ORDER BY id"""
