"""The session, and the few ways in which work is handed to it."""

import os
import pickle
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import pyarrow as pa
from py4j.protocol import Py4JError
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import to_arrow_schema

from freshsplit._backends.spark import folders, tasks
from freshsplit._backends.spark.schemas import spark_schema
from freshsplit._model.urls import is_copy
from freshsplit._model.warnings import warn
from freshsplit._sql.sql import Connection
from freshsplit.errors import LedgerError, UsageError

SCRATCH = "spark.freshsplit.scratch"
_Result = TypeVar("_Result")
_Work = Callable[[Connection], _Result]
_MOST_TASKS = 10_000


class Cluster:
    """Nothing starts until it is needed, so that a command on keys alone needs no Java."""

    def __init__(self, master: str | None, stack: ExitStack) -> None:
        self._master, self._stack = master, stack
        self._copies: dict[Path, Path] = {}

    @cached_property
    def session(self) -> SparkSession:
        session = SparkSession.getActiveSession() or _start(self._master)
        if "connect" in type(session).__module__:
            raise UsageError("The Spark engine cannot use Spark Connect.", "Use a classic session.")
        if self._master not in (None, running := session.sparkContext.master):
            raise UsageError(
                f"--master is {self._master}, but a session on {running} is active.",
                "Leave it out, or stop that session.",
            )
        return session

    @cached_property
    def scratch(self) -> Path:
        parent = self.session.conf.get(SCRATCH, None)
        made = tempfile.TemporaryDirectory(prefix="freshsplit-", dir=parent)
        folder = Path(self._stack.enter_context(made)).absolute()
        if not self.session.sparkContext.parallelize([folder], 1).map(Path.is_dir).first():
            raise UsageError(
                f"The executors cannot see the scratch folder {folder.parent}.",
                f"Set {SCRATCH} to a folder that all machines have at the same path.",
            )
        return folder

    def new_folder(self) -> Path:
        return folders.open_folder(self.scratch)

    def visible(self, path: Path) -> Path:
        """A copy of a bucket's file lies where only the driver sees it."""
        if not is_copy(path):
            return path
        if path not in self._copies:
            self._copies[path] = folders.copy_into(self.new_folder(), path)
        return self._copies[path]

    def run(self, works: Sequence[_Work[_Result]]) -> list[_Result]:
        """A task for each."""
        spread = self.session.sparkContext.parallelize(works, max(len(works), 1))
        return _values(spread.map(tasks.outcome).collect())

    def on_partitions(self, rows: DataFrame, work: _Work[_Result]) -> list[_Result]:
        """In order. Each finds its partition as the table `rows`."""
        schema = to_arrow_schema(rows.schema, timezone="UTC")

        def on(batches: tasks.Batches) -> tasks.Outcome:
            def received(db: Connection) -> _Result:
                tasks.receive(db, batches, schema)
                return work(db)

            return tasks.outcome(received)

        def task(batches: tasks.Batches) -> tasks.Batches:
            yield pa.record_batch({"outcome": [pickle.dumps(on(batches))]})

        found = rows.mapInArrow(task, "outcome binary").collect()
        # For no rows, Spark may plan no partition.
        return _values([pickle.loads(row[0]) for row in found] or [on(iter(()))])

    def frame(self, queries: Sequence[str], db: Connection) -> DataFrame:
        """Their results end to end, as c0, c1 and so on: Spark takes a dot in a name for a path."""
        found = db.sql(f"FROM ({queries[0]}) LIMIT 0").to_arrow_table().schema
        schema = spark_schema(found)
        arrow = to_arrow_schema(schema, timezone="UTC")
        shared = self.session.sparkContext.broadcast(queries)

        def task(batches: tasks.Batches) -> tasks.Batches:
            with tasks.connect() as db:
                turns = [turn for batch in batches for turn in batch[0].to_pylist()]
                yield from tasks.results(db, [shared.value[turn] for turn in turns], arrow)

        turns = self.session.range(len(queries), numPartitions=min(len(queries), _MOST_TASKS))
        return turns.mapInArrow(task, schema)


@contextmanager
def open_cluster(master: str | None) -> Iterator[Cluster]:
    try:
        with ExitStack() as stack, warnings.catch_warnings():
            # PySpark says so at every use of Arrow, though no pandas frame is involved.
            warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")
            yield Cluster(master, stack)
    except (PySparkException, Py4JError) as error:
        lines = [line.strip() for line in str(error).splitlines() if line.strip()]
        causes = [line for line in lines if "Error: " in line or "Exception: " in line]
        raise LedgerError(
            f"Spark stopped, and nothing was changed: {(causes or lines)[-bool(causes)]}",
            "Spark needs Java 17 or later. Every executor needs this release of freshsplit, and "
            "the ledger and the files at the same paths.",
        ) from error


def _start(master: str | None) -> SparkSession:
    builder = SparkSession.builder.appName("freshsplit").config("spark.log.level", "ERROR")
    builder = builder.config("spark.ui.showConsoleProgress", sys.stderr.isatty())
    if master is None or master.startswith("local"):
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    return (builder.master(master) if master else builder).getOrCreate()


def _values(outcomes: Sequence[tasks.Outcome]) -> list[Any]:
    for message in dict.fromkeys(message for each in outcomes for message in each.warnings):
        warn(message)
    for each in outcomes:
        if each.error:
            raise each.error
    return [each.value for each in outcomes]
