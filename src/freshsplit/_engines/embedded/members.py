"""The stored and the arriving rows, with where each was and where it is going.

The table `members` has those that need working on one by one. The others are in the view
`resting`, which is only counted and dealt. Rows that are being removed are in `leaving`.
"""

from collections.abc import Mapping

from freshsplit._engines.embedded import catalog, resting, sql, stored
from freshsplit._engines.embedded.sql import Connection
from freshsplit._model.commit import History
from freshsplit._model.plan import BRIDGE, UNDATED, BatchKind, Wear
from freshsplit._model.results import Move
from freshsplit._model.settings import Settings
from freshsplit._model.splits import ASIDE, NEW, REMOVED

_NO_TRAITS = "'' AS stratum, 0 AS draw, NULL::DOUBLE AS time, NULL::VARCHAR AS class"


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
        self.pools = stored.pools(settings, self.keys)
        self.has_arrivals = self.version in kinds
        columns = ", ".join(["id", "stratum", "draw", "time", *self.fingerprints])
        selects = []
        if history.commits:
            rows = f"(SELECT *, {_NO_TRAITS} FROM {stored.positions(history)})"
            selects.append(f"""
                SELECT {columns}, NULL::BIGINT AS line, class, batch, edition, since, place,
                    if(place = '{ASIDE}', reason, NULL) AS reason, {_looks(wear)} AS looks
                FROM {catalog.rows(history) if wear else rows}""")
        is_correcting = self.has_arrivals and sql.has_rows(db, "corrected")
        if self.has_arrivals:
            selects.append(f"""
                SELECT {columns}, line, NULL::VARCHAR AS class, {self.version} AS batch,
                    {self.version} AS edition, {self.version} AS since, '{NEW}' AS place,
                    NULL::VARCHAR AS reason, 0::BIGINT AS looks
                FROM arrivals{" ANTI JOIN corrected USING (id)" * is_correcting}""")
        is_plain = not (settings.time or settings.near or settings.split_column or is_correcting)
        may_rest = wear is not None and is_plain and not settings.pools_groups
        # Resting rows are read several times, and without the cache each time would be a join.
        db.execute(f"""
            CREATE {"TABLE" if may_rest and not history.is_cached else "VIEW"} pool AS
            {sql.union(selects)};
            CREATE TABLE members AS
            SELECT 0::BIGINT AS row, *, place AS was, reason AS old_reason FROM pool LIMIT 0;
            CREATE TABLE leaving AS FROM members;
            CREATE VIEW dealt AS SELECT *, 0 AS level FROM members WHERE false""")
        self._shares = [resting.Share("pool", "true")]
        with sql.joins_as_written(db):
            if may_rest:
                self._shares = resting.part(db, history, self.keys, self.has_arrivals)
            self._take(sql.union(f"FROM {rows} WHERE {awake}" for rows, awake, _ in self._shares))

    def wake(self) -> bool:
        """Make all rows members. Returns whether any were resting."""
        if not sql.has_rows(self.db, "resting"):
            return False
        self._shares = [resting.Share("pool", "true")]
        self._take("SELECT * EXCLUDE (unit) FROM resting")
        return True

    def _take(self, rows: str) -> None:
        others = sql.union(
            f"SELECT *, {unit} AS unit FROM {table} WHERE NOT ({awake})"
            for table, awake, unit in self._shares
        )
        self.db.execute(f"""
            INSERT INTO members
            SELECT row_number() OVER () + {sql.count(self.db, "members")}, *, place, reason
            FROM ({rows});
            CREATE OR REPLACE VIEW resting AS {others}""")

    def take_corrections(self) -> None:
        changes = (
            f"{name} = arrivals.{name}" for name in ["line", "stratum", "time", *self.fingerprints]
        )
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
        return stored.is_of(self.kinds, kind)

    def put_aside(self, condition: str, reason: str) -> int:
        query = f"UPDATE members SET place = '{ASIDE}', reason = '{reason}' WHERE {condition}"
        return int(sql.one_row(self.db, query)[0])

    def put_new(self, place: str) -> None:
        self.db.execute(f"UPDATE members SET place = ? WHERE place = '{NEW}'", [place])

    def moves(self) -> list[Move]:
        query = f"""
            SELECT was, place, count(*) FROM (FROM members UNION ALL FROM leaving)
            WHERE place <> was GROUP BY ALL UNION ALL
            SELECT was, {self.place_at("level")}, rows
            FROM (SELECT was, level, count(*) AS rows FROM dealt GROUP BY ALL)"""
        totals = (
            f"SELECT was, place, sum(rows) FROM ({query}) AS moves(was, place, rows) GROUP BY ALL"
        )
        return [Move(*move) for move in self.db.execute(totals).fetchall()]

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
        own_keys = "".join(f", if(was = '{NEW}', {key}, NULL)" for key in self.fingerprints)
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
            LEFT JOIN {given} AS given USING (id)
            UNION ALL SELECT id, batch, edition, {self.version}, {self.version},
                {self.place_at("level")}, reason{own_keys}
            FROM dealt ORDER BY id"""


def _looks(wear: Wear | None) -> str:
    """The looks that a row has had at its place."""
    by_place: dict[str, list[int]] = {}
    for (place, since), looks in sorted((wear.looks if wear else {}).items()):
        by_version = by_place.setdefault(place, [])
        by_version += [0] * (since - 1 - len(by_version)) + [looks]
    cases = "".join(
        f" WHEN {sql.literal(place)} THEN {looks}[since]" for place, looks in by_place.items()
    )
    return f"coalesce(CASE place{cases} END, 0)::BIGINT" if cases else "0::BIGINT"
