"""What runs on an executor."""

import uuid
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from freshsplit._backends.spark.folders import READABLE
from freshsplit._inputs.folders import sha256
from freshsplit._sql import connection, sql
from freshsplit._sql.sql import Connection
from freshsplit.errors import FreshsplitError, FreshsplitWarning

Batches = Iterator[pa.RecordBatch]
_MEMORY = 10**9


class Written(NamedTuple):
    path: Path
    rows: int
    sha256: str


class Outcome(NamedTuple):
    value: Any
    error: FreshsplitError | None
    warnings: list[str]


def connect() -> AbstractContextManager[Connection]:
    """A task has one core."""
    return connection.connect(_MEMORY, threads=1)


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
            yield batch.rename_columns(schema.names).cast(schema)


def receive(db: Connection, batches: Batches, schema: pa.Schema) -> None:
    """Make the table `rows` of a partition."""
    first = next(batches, None)
    given = pa.RecordBatchReader.from_batches(
        first.schema if first else schema, chain([first] if first else [], batches)
    )
    db.register("partition", given)
    db.execute("CREATE TABLE rows AS FROM partition")


def write(
    db: Connection,
    query: str,
    folder: Path,
    format: str = "parquet",
    metadata: Mapping[str, str] | None = None,
    names: Sequence[str] = (),
) -> Written:
    """Under a name of its own, since Spark may run a task twice. The driver may be another user."""
    path = folder / f"{uuid.uuid4().hex}.{format}"
    rows = sql.copy(db, query, path, format, metadata, names)
    path.chmod(READABLE)
    return Written(path, rows, sha256(path))
