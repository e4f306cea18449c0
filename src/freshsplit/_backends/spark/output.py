"""Rows on their way out, in DuckDB's types and order."""

import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from pyspark.sql import DataFrame

from freshsplit._backends.duckdb.backend import DuckDBBackend
from freshsplit._backends.protocol import Backend
from freshsplit._backends.spark import chunks, folders, tasks
from freshsplit._backends.spark.cluster import Cluster
from freshsplit._model.runner import SPARK
from freshsplit._model.urls import is_copy
from freshsplit._sql import sql
from freshsplit._values.output import Output

_Metadata = Mapping[str, str] | None


@dataclass(frozen=True)
class ChunkRows:
    """A task writes each chunk as it is, so nothing is shuffled."""

    backend: Backend
    cluster: Cluster
    queries: Sequence[str]
    names: Sequence[str] | None

    def frame(self, kind: str | None) -> Any:
        index = self.backend.index
        if kind not in (None, SPARK):
            return DuckDBBackend(index).rows(self.queries, self.names).frame(kind)
        # The queries may read scratch files, which end with the command.
        rows = self.cluster.frame(self.queries, index.db).localCheckpoint()
        return rows.toDF(*(self.names or index.db.sql(self.queries[0]).columns))

    def write(self, path: Path, format: str, metadata: _Metadata = None) -> int:
        def write(folder: Path) -> list[tasks.Written]:
            how = folder, format, metadata, self.names or ()
            return self.cluster.run([_writer(query, *how) for query in self.queries])

        return _write_parts(self.cluster, path, write)


@dataclass(frozen=True)
class JoinedRows:
    backend: Backend
    cluster: Cluster
    output: Output

    def frame(self, kind: str | None) -> Any:
        if kind not in (None, SPARK):
            return DuckDBBackend(self.output.index).join(self.output).frame(kind)
        return self._sorted()[0].toDF(*self.output.names)

    def write(self, path: Path, format: str, metadata: _Metadata = None) -> int:
        (rows, cells), names = self._sorted(), self.output.names
        query = f"SELECT {sql.named(dict(zip(names, cells, strict=True)))} FROM rows"

        def write(folder: Path) -> list[tasks.Written]:
            return self.cluster.on_partitions(rows, _writer(query, folder, format, metadata, names))

        return _write_parts(self.cluster, path, write)

    def _sorted(self) -> tuple[DataFrame, list[str]]:
        """Also returns how to read each column back: Spark holds JSON as text."""
        output, index, width = self.output, self.output.index, len(self.output.names)
        tables = [
            output.values(part.columns, chunk)
            for part in index.snapshot.parts
            for chunk in self.backend.chunks(index.snapshot.path_of(part.values.file))
        ]
        both, head = [], index.snapshot.head
        for is_sealed in {place in output.seal.places for place in output.places}:
            places = [each for each in output.places if (each in output.seal.places) == is_sealed]
            order = output.order(str(is_sealed))
            cells = ", ".join([*output.cells(str(is_sealed)).values(), *order, "id", "edition"])
            queries = [f"SELECT {cells} FROM ({table}) AS kept" for table in tables]
            values = self.cluster.frame(queries, index.db)
            shared = self.backend.share(f"SELECT id, edition FROM ({output.positions(places)})")
            ranges = chunks.ranges(sum(map((head.sizes | head.readable).__getitem__, places)))
            parts = [f"FROM {shared} WHERE {chunks.within(each)}" for each in ranges]
            chosen = self.cluster.frame(parts, index.db).localCheckpoint()
            both.append(values.join(chosen.toDF(*values.columns[-2:]), values.columns[-2:], "semi"))
        rows = both[0].unionByName(both[1]) if both[1:] else both[0]
        keys = [rows[f"c{width + at}"].asc_nulls_last() for at in range(len(order))]
        types = index.db.execute(f"DESCRIBE {queries[0]}").fetchall()[:width]
        columns = [f"c{at}" for at in range(width)]
        read = [f"c{at}::JSON" if each[1] == "JSON" else f"c{at}" for at, each in enumerate(types)]
        return rows.orderBy(*keys).select(*columns), read


def _writer(
    query: str, folder: Path, format: str, metadata: _Metadata, names: Sequence[str]
) -> Callable[[sql.Connection], tasks.Written]:
    return partial(
        tasks.write, query=query, folder=folder, format=format, metadata=metadata, names=names
    )


def _write_parts(cluster: Cluster, path: Path, write: Callable[[Path], list[tasks.Written]]) -> int:
    """The parts are named by their order and digest."""
    if is_copy(path):  # the executors do not see it
        rows = _write_parts(cluster, shared := cluster.new_folder() / path.name, write)
        shutil.move(shared, path)
        return rows
    with folders.inbox(path) as folder:
        parts = write(folder)
        for number, part in enumerate([part for part in parts if part.rows] or parts[:1]):
            part.path.rename(path / f"{number:06}-{part.sha256}{part.path.suffix}")
    return sum(part.rows for part in parts)
