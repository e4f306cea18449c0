"""A ledger's files, as DataFrames. A place is a level here: see `Levels`."""

from collections.abc import Callable, Iterable
from functools import cached_property

from pyspark.sql import DataFrame

from freshsplit._engines.embedded import sql, stored
from freshsplit._engines.embedded.stored import Shelf
from freshsplit._engines.spark import chunks
from freshsplit._engines.spark.cluster import Cluster
from freshsplit._model.commit import File, History
from freshsplit._model.settings import Settings
from freshsplit._model.splits import ASIDE, NEW

IS_ASIDE = -1


class Levels:
    """The splits from 0 up, the reserve, and then new rows. Aside is -1, and removed is NULL."""

    def __init__(self, settings: Settings) -> None:
        self._names = (ASIDE, *settings.places, NEW)
        self.new = len(settings.places)

    def name(self, level: int) -> str:
        return self._names[level + 1]

    def among(self, places: Iterable[str], level: str = "level") -> str:
        levels = [str(self._names.index(place) - 1) for place in places]
        return f"{level} IN ({', '.join(levels)})" if levels else "false"

    def read(self, place: str = "place") -> str:
        """For the embedded engine's queries, as is `written`."""
        return f"({stored.level(self._names, place)} - 1)::INTEGER"

    def written(self, level: str = "level") -> str:
        return f"{sql.literals(self._names)}[{level} + 2]"


class Stored:
    def __init__(self, cluster: Cluster, history: History) -> None:
        self._cluster, self.history = cluster, history
        self._rows = sum(batch.rows for batch in history.batches.values())

    @cached_property
    def levels(self) -> Levels:
        return Levels(self.history.head.settings)

    @cached_property
    def moves(self) -> DataFrame:
        return self._scan(self.history.moves_files, "place", "level")

    @cached_property
    def ended(self) -> DataFrame | None:
        files = self.history.ended_files
        return self._scan(files, "lowest", "lowest") if files else None

    @cached_property
    def positions(self) -> DataFrame:
        """Every row's id, batch, edition, keys, level and reason, and `since` when it is there."""
        keys = stored.fingerprints(self.history.head.settings)
        query = f"""
            SELECT id, edition, max(batch) AS batch, max_by(level, version) AS level,
                max(since) AS since, max_by(reason, version) AS reason
                {"".join(f", min_by({key}, version) AS {key}" for key in keys)}
            FROM $moves GROUP BY id, edition"""
        return self.standing(self._cluster.sql(query, moves=self.moves))

    @cached_property
    def shelves(self) -> list[Shelf]:
        """One for each stretch of the values files, with the editions that have ended too."""
        stored.require_values(self.history)
        return [
            Shelf({column.index: column for column in part.columns}, table)
            for part in self.history.parts
            for table in chunks.tables([self.history.path_of(part)])
        ]

    def values(self, select: Callable[[Shelf], str], rest: str = "") -> DataFrame:
        """The `id` and `edition` of the rows as they stand, and what else is selected."""
        queries = [
            f"SELECT id, edition, {select(shelf)} FROM {shelf.table} {rest}"
            for shelf in self.shelves
        ]
        return self.standing(self._cluster.scan(queries, self._rows))

    def placed(self, select: Callable[[Shelf], str]) -> DataFrame:
        return self.values(select).join(self.positions, ["id", "edition"])

    def standing(self, rows: DataFrame) -> DataFrame:
        return rows if self.ended is None else rows.join(self.ended, ["id", "edition"], "anti")

    def _scan(self, files: Iterable[File], place: str, level: str) -> DataFrame:
        columns = f"* EXCLUDE ({place}), {self.levels.read(place)} AS {level}"
        tables = chunks.tables(self.history.folder / file.path for file in files)
        return self._cluster.scan([f"SELECT {columns} FROM {each}" for each in tables], self._rows)
