"""Short ways to run a query, and the only ways in which outside text enters one."""

import glob
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import duckdb
import numpy as np
import pyarrow as pa

from freshsplit._inputs.columns import has_twins
from freshsplit._inputs.folders import parts_of
from freshsplit._model.limits import MOST_COLUMNS
from freshsplit._model.plan import Ints
from freshsplit._sql import rewriting

Connection = duckdb.DuckDBPyConnection

MANY_ROWS = 100_000
"""With fewer, a statement that spares work costs more than it spares."""

_FEW_NUMBERS = 500
_NUMBERS = itertools.count()
_WRITERS = {
    "csv": "FORMAT csv, HEADER",
    "tsv": "FORMAT csv, HEADER, DELIMITER '\t'",
    "jsonl": "FORMAT json",
    # Trying for a large dictionary, and failing, takes a quarter of the time.
    "parquet": "FORMAT parquet, DICTIONARY_SIZE_LIMIT 4000, WRITE_BLOOM_FILTER false",
}
NARROW = "narrow.parquet"
"""For tables of keys, which are mostly rising numbers and ids that begin alike."""
_WRITERS[NARROW] = f"{_WRITERS['parquet']}, PARQUET_VERSION v2, CODEC zstd, COMPRESSION_LEVEL 1"


class Found(NamedTuple):
    """Rows that something is wrong with."""

    rows: int
    example: str | None


class TempTable(str):
    """The name of a table, or a query in brackets, that knows its size."""

    rows: int


class TooWideError(Exception):
    """With the number of columns."""


@contextmanager
def joins_as_written(db: Connection, rows: int) -> Iterator[None]:
    """With many rows, the right side of each join is the one held in memory.

    DuckDB takes a filtered scan for small, and would hold millions of rows to look up a few.
    """
    if rows >= MANY_ROWS:
        db.execute("SET disabled_optimizers = 'join_order,build_side_probe_side'")
    yield
    if rows >= MANY_ROWS:
        db.execute("RESET disabled_optimizers")


def new_name(name: str) -> str:
    return f"{name}_{next(_NUMBERS)}"


def keep(db: Connection, name: str, query: str) -> TempTable:
    """Run a query once, and keep its result for as long as the connection."""
    table = new_name(name)
    return sized(table, *one_row(db, f"CREATE TABLE {table} AS {query}"))


def sized(table: str, rows: int) -> TempTable:
    found = TempTable(table)
    found.rows = rows
    return found


def arrays(db: Connection, **columns: Any) -> str:
    """NumPy arrays as a table. Making an Arrow table would import pandas, which is slow."""
    given = {key: np.ascontiguousarray(each) for key, each in columns.items()}
    if all(each.dtype == np.int64 and len(each) <= _FEW_NUMBERS for each in given.values()):
        lists = {key: f"unnest('{each.tolist()}'::BIGINT[])" for key, each in given.items()}
        return f"(SELECT {named(lists)})"
    return view(db, given)


def view(db: Connection, frame: object) -> str:
    db.register(name := new_name("frame"), frame)
    return name


def reason(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]


def one_row(db: Connection, query: str) -> tuple[Any, ...]:
    (row,) = db.execute(query).fetchall()
    return row


def found(db: Connection, rows: str, example: str = "id") -> Found:
    """Count the rows of a query, and pick an example."""
    return Found(*one_row(db, f"SELECT count(*), min({example}) FROM ({rows})"))


def numbers(db: Connection, query: str) -> Ints:
    """The result's columns, as the rows of an array."""
    return np.array([*db.sql(query).fetchnumpy().values()], dtype=np.int64)


def stream(db: Connection, query: str) -> Iterator[list[Any]]:
    """The columns of a long result, which has no NULL, a part at a time."""
    for batch in db.sql(query).to_arrow_reader(2**17):
        yield [np.from_dlpack(column) for column in batch.columns]


def count(db: Connection, rows: str) -> int:
    return int(one_row(db, f"SELECT count(*) FROM {rows}")[0])


def has_rows(db: Connection, rows: str) -> bool:
    return bool(db.execute(f"SELECT 1 FROM {rows} LIMIT 1").fetchall())


def copy(
    db: Connection,
    query: str,
    path: Path,
    format: str,
    metadata: Mapping[str, str] | None = None,
    names: Sequence[str] = (),
) -> int:
    """Returns the rows written. Only Parquet keeps the metadata. `names` are the query's own."""
    pairs = ", ".join(f"{literal(key)}: {literal(text)}" for key, text in (metadata or {}).items())
    kept = f", KV_METADATA {{{pairs}}}" if pairs and format == "parquet" else ""
    if kept:  # else a full column is written as NOT NULL, and `datasets` drops its feature
        db.execute("SET disabled_optimizers = 'statistics_propagation,common_subexpressions'")
    if format == "jsonl":  # it would widen 0.1 to 0.10000000149011612
        described = db.execute(f"DESCRIBE {query}").fetchall()
        if narrow := [identifier(name) for name, type, *_ in described if type == "FLOAT"]:
            cells = ", ".join(f"{name}::VARCHAR::DOUBLE AS {name}" for name in narrow)
            query = f"SELECT * REPLACE ({cells}) FROM ({query})"
    to = f"{literal(str(path))} ({_WRITERS[format]}{kept})"
    rows = int(one_row(db, f"COPY ({query}) TO {to}")[0])
    if format == "jsonl":
        rewriting.as_strict_json(path)
    if has_twins(names):
        rewriting.with_names(path, format, names)
    return rows


def keys(names: Sequence[str]) -> list[str]:
    """What a source's columns are called in queries, whatever the user calls them."""
    if len(names) > MOST_COLUMNS:
        raise TooWideError(len(names))
    return [f"k{index}" for index in range(len(names))]


def create_table(db: Connection, table: str, reader: str, names: Sequence[str]) -> None:
    db.execute(f"CREATE TABLE {table} AS FROM {reader} AS given({', '.join(keys(names))})")


def create_from_arrow(db: Connection, table: str, frame: pa.Table) -> None:
    name = view(db, frame.rename_columns(keys(frame.column_names)))
    create_table(db, table, name, frame.column_names)
    db.unregister(name)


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


def named(cells: Mapping[str, str]) -> str:
    """Select these, each under its key."""
    return ", ".join(f"{cell} AS {identifier(name)}" for name, cell in cells.items())


def is_among(value: str, texts: Sequence[str]) -> str:
    return f"list_contains({literals(texts)}::VARCHAR[], {value})"
