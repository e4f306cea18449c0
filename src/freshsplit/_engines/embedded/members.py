"""The table `members`: every stored and arriving row, with where it was and where it is going.

Rows that are being removed are in `leaving` instead.
"""

from collections.abc import Mapping

import pyarrow as pa

from freshsplit._engines.embedded import sql, stored
from freshsplit._engines.embedded.sql import Connection
from freshsplit._model.commit import History
from freshsplit._model.plan import BRIDGE, UNDATED, BatchKind, Wear
from freshsplit._model.results import Move
from freshsplit._model.settings import Settings
from freshsplit._model.splits import ASIDE, NEW, REMOVED

_NO_TRAITS = "'' AS stratum, 0 AS draw, NULL::DOUBLE AS time"


class Members:
    def __init__(
        self,
        db: Connection,
        history: History,
        settings: Settings,
        kinds: Mapping[int, BatchKind],
        wear: Wear | None,
    ) -> None:
        """Without `wear` no rule will be asked, and no values file is read."""
        self.db, self.history, self.settings, self.kinds = db, history, settings, kinds
        self.version = history.version + 1
        self.keys, self.fingerprints = stored.key_columns(settings), stored.fingerprints(settings)
        self.has_arrivals = self.version in kinds
        columns = ", ".join(["id", "stratum", "draw", "time", *self.fingerprints])
        selects = []
        if history.commits:
            looks = wear.looks if wear else {}
            worn = {
                "place": pa.array([place for place, _ in looks], pa.string()),
                "since": pa.array([since for _, since in looks], pa.int32()),
                "looks": pa.array(looks.values(), pa.int64()),
            }
            db.register("worn", pa.table(worn))
            rows = f"(SELECT *, {_NO_TRAITS} FROM {stored.positions(history)})"
            selects.append(f"""
                SELECT {columns}, batch, edition, since, place,
                    if(place = '{ASIDE}', reason, NULL) AS reason, coalesce(looks, 0) AS looks
                FROM {stored.placed_rows(history) if wear else rows}
                LEFT JOIN worn USING (place, since)""")
        if self.has_arrivals:
            selects.append(f"""
                SELECT {columns}, {self.version} AS batch, {self.version} AS edition,
                    {self.version} AS since, '{NEW}' AS place, NULL::VARCHAR AS reason, 0 AS looks
                FROM arrivals ANTI JOIN corrected USING (id)""")
        db.execute(f"""
            CREATE TABLE members AS
            SELECT row_number() OVER () AS row, *, place AS was, reason AS old_reason
            FROM ({sql.union(selects)});
            CREATE TABLE leaving AS FROM members WHERE false""")

    def take_corrections(self) -> None:
        changes = (f"{name} = arrivals.{name}" for name in ["stratum", "time", *self.fingerprints])
        self.db.execute(f"""
            UPDATE members SET {", ".join(changes)}, edition = {self.version},
                reason = nullif(reason, '{UNDATED}')
            FROM arrivals JOIN corrected USING (id) WHERE members.id = arrivals.id""")

    def set_aside_unplaceable(self) -> None:
        if self.settings.near:
            self.put_aside("id IN (SELECT id FROM arrivals WHERE is_bridge)", BRIDGE)
        if self.settings.time:
            self.put_aside(f"edition = {self.version} AND time IS NULL", UNDATED)

    def remove(self, condition: str) -> None:
        self.db.execute(f"""
            INSERT INTO leaving
            SELECT * REPLACE ('{REMOVED}' AS place, NULL AS reason) FROM members WHERE {condition};
            DELETE FROM members WHERE row IN (SELECT row FROM leaving)""")

    def level(self, place: str) -> str:
        return stored.level((*self.settings.places, NEW), place)

    def place_at(self, level: str) -> str:
        return f"{sql.literals(self.settings.places)}[{level} + 1]"

    def is_of(self, kind: BatchKind) -> str:
        batches = [batch for batch, its_kind in self.kinds.items() if its_kind == kind]
        return f"(batch IN (SELECT unnest({batches}::INTEGER[])))"

    def put_aside(self, condition: str, reason: str) -> int:
        query = f"UPDATE members SET place = '{ASIDE}', reason = '{reason}' WHERE {condition}"
        return int(sql.one_row(self.db, query)[0])

    def put_new(self, place: str) -> None:
        self.db.execute(f"UPDATE members SET place = ? WHERE place = '{NEW}'", [place])

    def moves(self) -> list[Move]:
        query = """
            SELECT was, place, count(*) FROM (FROM members UNION ALL FROM leaving)
            WHERE place <> was GROUP BY ALL"""
        return [Move(*move) for move in self.db.execute(query).fetchall()]

    def newly_aside(self) -> dict[str, int]:
        query = f"""
            SELECT reason, count(*) FROM members
            WHERE place = '{ASIDE}' AND was <> place GROUP BY ALL ORDER BY ALL"""
        return dict(self.db.execute(query).fetchall())

    def spent(self) -> tuple[int, ...]:
        query = "SELECT edition FROM ending EXCEPT SELECT edition FROM members"
        found = {edition for (edition,) in self.db.execute(query).fetchall() if edition}
        return tuple(sorted(found.difference(*(commit.spent for commit in self.history.commits))))

    def select_moves(self) -> str:
        """In order of id: the order of picking would give each row's class away.

        A row that comes back to the split that it left has the looks of its first stay.
        """
        given = "arrivals" if self.has_arrivals else "(FROM members WHERE false)"
        keys = "".join(f", given.{key}" for key in self.fingerprints)
        return f"""
            SELECT id, moved.batch, moved.edition, {self.version} AS version,
                if(moved.place = moved.was, moved.since, coalesce(back.since, {self.version}))
                    AS since,
                moved.place, moved.reason{keys}
            FROM (
                FROM (FROM members UNION ALL FROM leaving)
                WHERE place <> was OR reason IS DISTINCT FROM old_reason
                    OR edition = {self.version}) AS moved
            LEFT JOIN (SELECT id, lowest AS place, min(since) AS since FROM memory GROUP BY ALL)
                AS back USING (id, place)
            LEFT JOIN {given} AS given USING (id) ORDER BY id"""
