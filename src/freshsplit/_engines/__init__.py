"""Engines decide which rows move, in set operations."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from freshsplit._model.commit import History
from freshsplit._model.extras import require
from freshsplit._model.runner import SPARK

if TYPE_CHECKING:
    from freshsplit._engines.protocol import Engine


@contextmanager
def open_engine(history: History) -> Iterator[Engine]:
    """An engine that sees the ledger as `history` leaves it."""
    if history.runner.engine == SPARK:
        require("spark", "The Spark engine")
        from freshsplit._engines.spark.cluster import open_cluster
        from freshsplit._engines.spark.engine import SparkEngine

        with open_cluster(history.runner.master) as cluster:
            yield SparkEngine(cluster, history)
        return
    from freshsplit._engines.embedded.engine import EmbeddedEngine
    from freshsplit._engines.embedded.sql import connect

    with connect(history.runner.memory_limit) as connection:
        yield EmbeddedEngine(connection, history)
