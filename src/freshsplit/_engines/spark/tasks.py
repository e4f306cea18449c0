"""What runs on an executor."""

import uuid
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from freshsplit._engines.embedded import sql
from freshsplit._engines.embedded.sql import Connection
from freshsplit._engines.embedded.trait_forms import define_file_form, define_folding
from freshsplit._inputs.folders import sha256
from freshsplit.errors import FreshsplitError, FreshsplitWarning

Batches = Iterator[pa.RecordBatch]
_MEMORY = 10**9


class Outcome(NamedTuple):
    value: Any
    error: FreshsplitError | None
    warnings: list[str]


class Written(NamedTuple):
    path: Path
    rows: int
    sha256: str


@contextmanager
def connect() -> Iterator[Connection]:
    """A task has one core."""
    with sql.connect(_MEMORY) as db:
        db.execute("SET threads = 1")
        define_folding(db)
        define_file_form(db)
        yield db


def outcome(work: Callable[[Connection], object]) -> Outcome:
    """What the user should be told goes back to the driver as a value."""
    value, error = None, None
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            with connect() as db:
                value = work(db)
        except FreshsplitError as raised:
            error = raised
    told = [str(each.message) for each in caught if each.category is FreshsplitWarning]
    return Outcome(value, error, told)


def results(db: Connection, queries: Iterable[str], schema: pa.Schema) -> Batches:
    for query in queries:
        for batch in db.sql(query).to_arrow_reader(2**15):
            yield batch.cast(schema)


def receive(db: Connection, batches: Batches, schema: pa.Schema) -> None:
    """Make the table `rows` of a partition."""
    first = next(batches, None)
    given = pa.RecordBatchReader.from_batches(
        first.schema if first else schema, chain([first] if first else [], batches)
    )
    db.register("partition", given)
    db.execute("CREATE TABLE rows AS FROM partition")


def write(db: Connection, query: str, folder: Path, format: str) -> Written:
    """Under a name of its own, since Spark may run a task twice."""
    path = folder / f".{uuid.uuid4().hex}.tmp"
    rows = sql.copy(db, query, path, format)
    return Written(path, rows, sha256(path))


def publish(folder: Path, parts: Sequence[Written], format: str) -> int:
    """On the driver: name the parts by their order and digest, and delete any others."""
    kept = [part for part in parts if part.rows] or parts[:1]
    for number, part in enumerate(kept):
        part.path.rename(folder / f"{number:06}-{part.sha256}.{format}")
    for path in folder.glob(".*.tmp"):
        path.unlink()
    return sum(part.rows for part in kept)
