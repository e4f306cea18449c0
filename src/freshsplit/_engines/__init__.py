"""Engines decide which rows move, in set operations."""

from collections.abc import Iterator
from contextlib import contextmanager

from freshsplit._engines.protocol import Engine
from freshsplit._model.commit import History


@contextmanager
def open_engine(history: History) -> Iterator[Engine]:
    """An engine that sees the ledger as `history` leaves it."""
    from freshsplit._engines.embedded.engine import EmbeddedEngine
    from freshsplit._engines.embedded.sql import connect

    with connect(history.runner.memory_limit) as connection:
        yield EmbeddedEngine(connection, history)
