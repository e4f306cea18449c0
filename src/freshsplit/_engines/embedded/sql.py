"""The connection, and the only ways in which outside text enters a query."""

import errno
import glob
import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa

from freshsplit._engines.embedded import rewriting
from freshsplit._engines.embedded.forms import MACROS
from freshsplit._engines.facts import Found
from freshsplit._inputs.folders import parts_of
from freshsplit._model.limits import MOST_COLUMNS
from freshsplit._model.plan import Ints
from freshsplit.errors import LedgerError

Connection = duckdb.DuckDBPyConnection

_SHARE_OF_MEMORY = 0.6
"""DuckDB's part of a limit. Python and the rules need the rest."""
_WRITERS = {
    "csv": "FORMAT csv, HEADER",
    "tsv": "FORMAT csv, HEADER, DELIMITER '\t'",
    "jsonl": "FORMAT json",
    # Trying for a large dictionary, and failing, takes a quarter of the time.
    "parquet": "FORMAT parquet, DICTIONARY_SIZE_LIMIT 4000, WRITE_BLOOM_FILTER false",
}


_CURES = {
    **dict.fromkeys((errno.EACCES, errno.EPERM, errno.EROFS), "Check its folder's permissions."),
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT, errno.EFBIG), "Make room, and run it again."),
}


class TooWideError(Exception):
    """With the number of columns."""


@contextmanager
def connect(memory_limit: int | None = None) -> Iterator[Connection]:
    """A database in memory, which spills to a temporary folder and downloads nothing."""
    with tempfile.TemporaryDirectory(prefix="freshsplit-") as spill:
        config: dict[str, Any] = {"autoinstall_known_extensions": False, "temp_directory": spill}
        if memory_limit:
            config["memory_limit"] = f"{int(memory_limit * _SHARE_OF_MEMORY)}B"
        try:
            with duckdb.connect(config=config) as connection:
                connection.execute(
                    "SET TimeZone = 'UTC'; SET Calendar = 'gregorian'; "
                    "SET python_enable_replacements = false;" + MACROS
                )
                # In Jupyter without ipywidgets the bar is off, and DuckDB refuses to set it at all.
                if one_row(connection, "SELECT current_setting('enable_progress_bar')") == (True,):
                    connection.execute("SET enable_progress_bar = false")
                try:
                    yield connection
                finally:  # after Ctrl-C its threads work on, and closing would wait for them
                    connection.interrupt()
        except (duckdb.Error, RuntimeError) as error:
            if isinstance(error, duckdb.InterruptException) or str(error) == "Query interrupted":
                raise KeyboardInterrupt from error
            if isinstance(error, RuntimeError):
                raise
            raise _explained(error) from error


def _explained(error: duckdb.Error) -> LedgerError:
    """The engine's own words stay with the exception that this one is raised from."""
    said = str(error)
    if isinstance(error, duckdb.OutOfMemoryException):
        return LedgerError(
            "The engine ran out of memory, and nothing was changed.",
            "Give a higher --memory-limit, and check that the temporary folder has room.",
        )
    path = next(iter(re.findall(r"""["']([^"']*[/\\][^"']*)["']""", said)), "a file")
    for code, cure in _CURES.items():
        if os.strerror(code) in said:
            return LedgerError(f"Cannot use {path}: {os.strerror(code)}.", cure)
    return LedgerError(
        "The work stopped, and nothing was changed: a file of the ledger may be damaged.",
        "`freshsplit verify` tells which. If it passes, please report this as a bug.",
    )


@contextmanager
def joins_as_written(connection: Connection) -> Iterator[None]:
    """The right side of each join is the one held in memory.

    DuckDB takes a filtered scan for small, and would hold millions of rows to look up a few.
    """
    connection.execute("SET disabled_optimizers = 'join_order,build_side_probe_side'")
    yield
    connection.execute("RESET disabled_optimizers")


def reason(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]


def one_row(connection: Connection, query: str) -> tuple[Any, ...]:
    (row,) = connection.execute(query).fetchall()
    return row


def found(connection: Connection, rows: str, example: str = "id") -> Found:
    """Count the rows of a query, and pick an example."""
    return Found(*one_row(connection, f"SELECT count(*), min({example}) FROM ({rows})"))


def numbers(connection: Connection, query: str) -> Ints:
    """The result's columns, as the rows of an array."""
    return np.array([*connection.sql(query).fetchnumpy().values()], dtype=np.int64)


def stream(connection: Connection, query: str) -> Iterator[list[Any]]:
    """The columns of a long result, which has no NULL, a stretch at a time."""
    for batch in connection.sql(query).to_arrow_reader(2**17):
        yield [np.from_dlpack(column) for column in batch.columns]


def register(connection: Connection, name: str, **columns: Ints) -> None:
    """As NumPy arrays: making an Arrow table imports pandas, which is slow."""
    connection.register(name, {key: np.ascontiguousarray(each) for key, each in columns.items()})


def count(connection: Connection, rows: str) -> int:
    return int(one_row(connection, f"SELECT count(*) FROM {rows}")[0])


def has_rows(connection: Connection, rows: str) -> bool:
    return bool(connection.execute(f"SELECT 1 FROM {rows} LIMIT 1").fetchall())


def copy(
    connection: Connection,
    query: str,
    path: Path,
    format: str,
    metadata: Mapping[str, str] | None = None,
) -> int:
    """Returns the rows written. Only Parquet keeps the metadata."""
    pairs = ", ".join(f"{literal(key)}: {literal(text)}" for key, text in (metadata or {}).items())
    kept = f", KV_METADATA {{{pairs}}}" if pairs and format == "parquet" else ""
    if kept:  # else a full column is written as NOT NULL, and `datasets` drops its feature
        connection.execute(
            "SET disabled_optimizers = 'statistics_propagation,common_subexpressions'"
        )
    to = f"{literal(str(path))} ({_WRITERS[format]}{kept})"
    rows = int(one_row(connection, f"COPY ({query}) TO {to}")[0])
    if format == "jsonl":
        rewriting.as_strict_json(path)
    return rows


def keys(names: Sequence[str]) -> list[str]:
    """What a source's columns are called in queries, whatever the user calls them."""
    if len(names) > MOST_COLUMNS:
        raise TooWideError(len(names))
    return [f"k{index}" for index in range(len(names))]


def create_table(connection: Connection, table: str, reader: str, names: Sequence[str]) -> None:
    connection.execute(f"CREATE TABLE {table} AS FROM {reader} AS given({', '.join(keys(names))})")


def create_from_arrow(connection: Connection, table: str, frame: pa.Table) -> None:
    connection.register("frame", frame.rename_columns(keys(frame.column_names)))
    create_table(connection, table, "frame", frame.column_names)
    connection.unregister("frame")


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def text(value: str | None) -> str:
    return "NULL::VARCHAR" if value is None else literal(value)


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literals(texts: Iterable[str]) -> str:
    return f"[{', '.join(map(literal, texts))}]"


def file_list(paths: Iterable[Path]) -> str:
    """Paths for a reader, which would take `[1]` in a name for a pattern."""
    return literals(glob.escape(str(path)) for path in paths)


def read_parquet(paths: Iterable[Path]) -> str:
    """A folder named `a=b` on the way must not become a column."""
    parts = (part for path in paths for part in parts_of(path))
    return f"read_parquet({file_list(parts)}, hive_partitioning = false)"


def unpivoted(table: str, keys: Sequence[str]) -> str:
    """The `key` and trimmed `cell` of every cell in these columns."""
    return f"""(
        SELECT key, unpadded(cell) AS cell FROM (SELECT {", ".join(keys)} FROM {table})
        UNPIVOT (cell FOR key IN ({", ".join(keys)})))"""


def union(selects: Iterable[str]) -> str:
    return " UNION ALL ".join(selects)


def is_among(value: str, texts: Sequence[str]) -> str:
    return f"list_contains({literals(texts)}::VARCHAR[], {value})"
