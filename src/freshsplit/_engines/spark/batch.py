"""The arriving rows, which stay in their files. Only their ids and traits go through Spark."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from pyspark.sql import DataFrame

from freshsplit._engines.embedded import samples, sql
from freshsplit._engines.embedded.forms import as_texts
from freshsplit._engines.embedded.sql import Connection
from freshsplit._engines.spark import tasks
from freshsplit._engines.spark.cluster import Cluster
from freshsplit._engines.spark.loading import Loaded
from freshsplit._inputs.columns import Layout
from freshsplit._model.commit import Column

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Stretch:
    number: int
    source: int
    columns: tuple[Column, ...]
    table: str
    """With each row's `line` and its cells c0, c1 and so on; once admitted, also its `id`."""


@dataclass(frozen=True)
class Batch:
    cluster: Cluster
    layout: Layout
    stretches: Sequence[Stretch]
    rows: int

    @classmethod
    def of(cls, cluster: Cluster, loaded: Sequence[Loaded], layout: Layout) -> "Batch":
        stretches: list[Stretch] = []
        start = 0
        for source, (table, indexes) in enumerate(zip(loaded, layout.sources, strict=True)):
            pairs = list(zip(table.fields, indexes, strict=True))
            cells = ", ".join(f"{field.key} AS c{index}" for field, index in pairs)
            columns = tuple(field.as_column(index) for field, index in pairs)
            for chunk in table.chunks:
                rows = f"(SELECT rowid + {start} AS line, {cells} FROM ({chunk.query}))"
                stretches.append(Stretch(len(stretches), source, columns, rows))
                start += chunk.rows
        return cls(cluster, layout, stretches, start)

    def select(self, cells: Callable[[Stretch], str], rest: str = "") -> DataFrame:
        queries = [f"SELECT {cells(each)} FROM {each.table} {rest}" for each in self.stretches]
        return self.cluster.scan(queries, self.rows)

    def on_texts(self, column: int, work: Callable[[Connection], _Result]) -> list[_Result]:
        """For each stretch, which is the view `fresh` of one column, as in the embedded engine."""

        def task(db: Connection, rows: str) -> _Result:
            db.execute(f"CREATE VIEW fresh AS {rows}")
            return work(db)

        views = (f"SELECT {as_texts(s.columns, [column])} FROM {s.table}" for s in self.stretches)
        return self.cluster.run([partial(task, rows=view) for view in views])

    def sample(self, shares: Sequence[float]) -> list[list[list[str | None]]]:
        def task(db: Connection, query: str) -> list[list[str | None]]:
            return [cells for (cells,) in db.execute(query).fetchall()]

        queries = [
            samples.select(each.columns, self.layout, each.table, shares[each.source])
            for each in self.stretches
        ]
        found: list[list[list[str | None]]] = [[] for _ in shares]
        results = self.cluster.run([partial(task, query=query) for query in queries])
        for stretch, rows in zip(self.stretches, results, strict=True):
            found[stretch.source] += rows
        return found

    def tally(self, column: int) -> DataFrame:
        """The `rows` that have each `text` in a column."""
        texts = self.select(
            lambda s: f"{as_texts(s.columns, [column])}, count(*) AS n", "GROUP BY ALL"
        )
        query = f"SELECT t{column} AS text, sum(n) AS `rows` FROM $texts GROUP BY 1"
        return self.cluster.sql(query, texts=texts)

    def only(self, keys: DataFrame) -> "Batch":
        """The rows of these `stretch`, `line` and `id`, which go to a file for each stretch."""
        folder = self.cluster.new_folder()

        def write(db: Connection) -> dict[int, tasks.Written]:
            numbers = db.execute("SELECT DISTINCT stretch FROM rows").fetchall()
            query = "SELECT line, id FROM rows WHERE stretch = {}"
            return {at: tasks.write(db, query.format(at), folder, "parquet") for (at,) in numbers}

        spread = keys.repartition(len(self.stretches), "stretch")
        found = self.cluster.on_partitions(spread, write)
        files = {number: file for each in found for number, file in each.items()}

        def joined(stretch: Stretch, path: Path) -> Stretch:
            table = f"(FROM {stretch.table} JOIN {sql.read_parquet([path])} USING (line))"
            return replace(stretch, table=table)

        kept = [joined(s, files[s.number].path) for s in self.stretches if s.number in files]
        return replace(self, stretches=kept, rows=sum(file.rows for file in files.values()))

    def of_source(self, source: int) -> "Batch":
        return replace(self, stretches=[each for each in self.stretches if each.source == source])
