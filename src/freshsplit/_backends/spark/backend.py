"""What the driver and the executors hand each other goes through Parquet files."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from freshsplit._backends.source_table import SourceTable
from freshsplit._backends.spark import chunks, folders, loading, tasks
from freshsplit._backends.spark.cluster import Cluster
from freshsplit._backends.spark.output import ChunkRows, JoinedRows
from freshsplit._inputs.sources import Source
from freshsplit._keys.index import Index
from freshsplit._model.urls import is_copy
from freshsplit._sql import sql
from freshsplit._values.output import Output


@dataclass(frozen=True)
class SparkBackend:
    index: Index
    cluster: Cluster

    def with_index(self, index: Index) -> "SparkBackend":
        return SparkBackend(index, self.cluster)

    def load(self, source: Source) -> SourceTable:
        if isinstance(source.content, Path) and is_copy(source.content):
            source = replace(source, content=self.cluster.visible(source.content), spool=None)
        return loading.load(self.cluster, self.index.db, source)

    def chunks(self, path: Path) -> list[str]:
        return [span.table for span in chunks.spans(self.cluster.visible(path), numbered=False)]

    def scan(self, queries: Sequence[str]) -> str:
        folder = self.cluster.new_folder()
        works = [partial(tasks.write, query=query, folder=folder) for query in queries]
        files = sql.file_list(part.path for part in self.cluster.run(works))
        return f"read_parquet({files}, hive_partitioning = false, union_by_name = true)"

    def share(self, query: str) -> str:
        if self.index.db.sql(query).columns[0] == "line":  # so that a task reads only its range
            query = f"FROM ({query}) ORDER BY line"
        return sql.read_parquet([self._for_executors(query)])

    def rows(self, queries: Sequence[str], names: Sequence[str] | None = None) -> ChunkRows:
        return ChunkRows(self, self.cluster, queries, names)

    def join(self, output: Output) -> ChunkRows | JoinedRows:
        if output.index.source:  # it has been checked on the driver
            path = self._for_executors(output.query())
            return self.rows([f"FROM {chunk}" for chunk in self.chunks(path)], output.names)
        return JoinedRows(self, self.cluster, output)

    def _for_executors(self, query: str) -> Path:
        path = self.cluster.new_folder() / "shared.parquet"
        sql.copy(self.index.db, query, path, "parquet")
        path.chmod(folders.READABLE)
        return path
