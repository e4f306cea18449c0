"""Back ends do the wide work: they read and write the users' rows, a chunk at a time."""

from collections.abc import Iterator
from contextlib import contextmanager

from freshsplit._backends.duckdb.backend import DuckDBBackend
from freshsplit._backends.protocol import Backend
from freshsplit._keys.index import open_index
from freshsplit._model.extras import require
from freshsplit._model.runner import SPARK
from freshsplit._store.snapshot import Snapshot


@contextmanager
def open_backend(
    snapshot: Snapshot, uses_cache: bool = False, is_partial: bool = False
) -> Iterator[Backend]:
    with open_index(snapshot, uses_cache, is_partial) as index:
        if snapshot.runner.engine != SPARK:
            yield DuckDBBackend(index)
            return
        require("spark", "The Spark engine")
        from freshsplit._backends.spark.backend import SparkBackend
        from freshsplit._backends.spark.cluster import open_cluster

        with open_cluster(snapshot.runner.master) as cluster:
            yield SparkBackend(index, cluster)
