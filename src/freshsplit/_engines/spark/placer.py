"""The placer protocol, in Spark."""

from collections.abc import Sequence
from pathlib import Path

from pyspark.sql import DataFrame

from freshsplit._engines.facts import Disputes
from freshsplit._engines.spark import periods, ties
from freshsplit._engines.spark.members import Members
from freshsplit._engines.spark.refusals import refused
from freshsplit._engines.spark.stored import IS_ASIDE
from freshsplit._engines.spark.units import Counted
from freshsplit._model.plan import UNDATED, Flags, Links, Plan, Timeline, Units
from freshsplit._model.results import Move
from freshsplit.errors import LedgerError


class SparkPlacer:
    remove = count_leaving = write_ended = refused("remove")
    learn = too_high = fall = set_aside_seen = refused("verify --repair")
    adopt = latest_adopted = displaced = count_new = refused("--split-column")
    is_in = refused("audit")
    placed_units = lower = refused("serve")

    def __init__(self, members: Members) -> None:
        self.members, self._stored = members, members.stored
        self._ended = self._stored.ended if self._stored.history.commits else None
        self._ties: DataFrame | None = None

    def take_arrivals(self, sync: bool) -> bool:
        if self.members.settings.time:
            self.members.put_aside(
                f"$members WHERE {self.members.is_new} AND time IS NULL", UNDATED
            )
        return False

    def keep_leaks(self) -> None:
        """A ledger that may have any is refused."""

    def recall(self) -> None:
        if self._ended is not None:
            ties.recall(self.members, self._ended)
            self._ties = None

    def count_returning(self) -> int:
        if self._ended is None:
            return 0
        new = self.members.rows.where(f"was = {self.members.levels.new}")
        return new.join(self._ended.where("edition IS NOT NULL"), "id", "semi").count()

    def disputed(self, columns: Sequence[int]) -> Disputes:
        members = self.members
        is_sealed = members.levels.among(members.settings.hidden, "was")
        query = f"""
            WITH twins AS (
                SELECT content, bool_or({is_sealed}) AS secret
                FROM $members WHERE content IS NOT NULL GROUP BY content
                HAVING count(*) > 1 AND max(edition) = {members.version}
            ), sets AS (
                SELECT secret, array_sort(collect_list(id)) AS ids FROM (
                    SELECT content, secret, min(id) AS id FROM $members JOIN twins USING (content)
                    WHERE label IS NOT NULL GROUP BY content, secret, label)
                GROUP BY content, secret HAVING count(*) > 1)
            SELECT count_if(NOT secret), min(ids) FILTER (WHERE NOT secret), bool_or(secret)
            FROM sets"""
        sets, ids, secret = members.sql(query).collect()[0]
        return Disputes(sets, ids or [], bool(secret))

    def largest_units(self, count: int) -> list[int]:
        sizes = self._tied().groupBy("unit").count().orderBy("count", ascending=False)
        return [row["count"] for row in sizes.take(count)]

    def links(self, contested_only: bool) -> Links:
        links, self._linked = ties.links(self.members, self._tied(), contested_only)
        return links

    def cut(self, kept: Flags) -> None:
        if not kept.all():
            ties.cut(self.members, self._linked, kept)
            self._ties = None

    def keep_from(self, places: Sequence[str]) -> None:
        ties.keep_from(self.members, places)

    def put_new(self, place: str) -> None:
        level = self.members.settings.places.index(place)
        self.members.move(f"SELECT n, {level} AS target FROM $members WHERE {self.members.is_new}")

    def units(self) -> Units:
        if self.members.keys and self._stored.history.commits:
            ties.join(self.members, self._tied())
        self._counted = Counted(self.members, self._tied())
        return self._counted.units

    def timeline(self) -> Timeline:
        return periods.timeline(self.members)

    def follow(self, plan: Plan) -> None:
        if plan.placed is not None:
            self._counted.place(plan.placed)
        if plan.periods:
            periods.place(self.members, plan.periods)

    def moves(self) -> list[Move]:
        levels = self.members.levels
        counts = self.members.rows.groupBy("was", "level").count().collect()
        if left := sum(rows for _, level, rows in counts if level == levels.new):
            raise LedgerError(f"The plan left {left} rows without a place, so nothing was changed.")
        return [Move(levels.name(a), levels.name(b), rows) for a, b, rows in counts if a != b]

    def newly_aside(self) -> dict[str, int]:
        rows = self.members.rows.where(f"level = {IS_ASIDE} AND was <> level")
        return dict(sorted(map(tuple, rows.groupBy("reason").count().collect())))

    def write_moves(self, path: Path) -> None:
        """In order of id. A row that comes back to the split that it left keeps its looks."""
        members, version = self.members, self.members.version
        moved = members.rows.where("level <> was OR NOT reason <=> old_reason")
        earlier = moved.selectExpr("id", "level AS lowest", "since").limit(0)
        keys = "".join(f", if(edition = {version}, {key}, NULL) AS {key}" for key in members.keys)
        query = f"""
            SELECT id, batch, edition, {version} AS version,
                if(level = was, since, coalesce(first_stay, {version})) AS since,
                level, reason{keys}
            FROM $moved LEFT JOIN (
                SELECT id, lowest AS level, min(since) AS first_stay FROM $memory GROUP BY 1, 2)
            USING (id, level) ORDER BY id"""
        rows = members.sql(
            query, moved=moved, memory=earlier if self._ended is None else self._ended
        )
        columns = [
            f"{members.levels.written()} AS place" if c == "level" else c for c in rows.columns
        ]
        members.cluster.write(rows, f"SELECT {', '.join(columns)} FROM rows", path, "parquet")

    def ends_editions(self) -> bool:
        return False

    def _tied(self) -> DataFrame:
        if self._ties is None:
            self._ties = ties.tie(self.members)
        return self._ties
