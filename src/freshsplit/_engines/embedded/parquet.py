"""Read a Parquet file, or a folder of parts."""

from collections import defaultdict
from pathlib import Path
from urllib.parse import unquote

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from freshsplit._engines.embedded import sql
from freshsplit._engines.embedded.sql import Connection
from freshsplit._inputs.folders import files_in

_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"
_DAY = 86_400_000  # milliseconds


def read_parquet(db: Connection, path: Path, table: str) -> tuple[list[str], list[bool]]:
    """Returns the names, and whether each column is text that may spell out numbers."""
    if path.is_dir():
        return _read_parts(db, path, table)
    names = pq.read_schema(path).names
    try:
        sql.create_table(db, table, sql.read_parquet([path]), names)
    except duckdb.InvalidInputException as error:
        if "Int96" not in str(error):
            raise
        sql.create_from_arrow(db, table, _with_far_times(path))
    return names, [False] * len(names)


def _read_parts(db: Connection, folder: Path, table: str) -> tuple[list[str], list[bool]]:
    """A subfolder named `key=value` gives its rows that value, as text."""
    parts: dict[Path, list[Path]] = defaultdict(list)
    for path in files_in(folder):
        parts[path.parent].append(path)
    selects, keys = [], set()
    for parent, paths in parts.items():
        stored = pq.read_schema(paths[0]).names
        steps = (step.partition("=") for step in parent.relative_to(folder).parts)
        values = {unquote(k): unquote(v) for k, is_pair, v in steps if is_pair and k not in stored}
        cells = "".join(
            f", nullif({sql.literal(value)}, '{_NO_VALUE}') AS {sql.identifier(key)}"
            for key, value in values.items()
        )
        files = f"{sql.file_list(paths)}, hive_partitioning = false, union_by_name = true"
        selects.append(f"SELECT *{cells} FROM read_parquet({files})")
        keys |= set(values)
    rows = " UNION ALL BY NAME ".join(selects)
    names = db.sql(rows).columns
    sql.create_table(db, table, f"({rows})", names)
    return names, [name in keys for name in names]


def _with_far_times(path: Path) -> pa.Table:
    """Spark's INT96 timestamps overflow into negative days and nanoseconds in the far future.

    DuckDB refuses those. Arrow takes both numbers as unsigned, which is undone here.
    """
    table, coarse = (pq.read_table(path, coerce_int96_timestamp_unit=u) for u in ("us", "ms"))
    excess = np.int64(2**32 * _DAY * 1000 % 2**64 + 2**64 // 1000)
    for index, field in enumerate(table.schema):
        if field.type != coarse.schema.types[index] and pa.types.is_timestamp(field.type):
            fine, rough = (t[index].cast(pa.int64()).fill_null(0) for t in (table, coarse))
            times = fine.to_numpy() - excess * (rough.to_numpy() > 2**31 * _DAY)
            is_null = table[index].is_null().to_numpy()
            table = table.set_column(index, field, pa.array(times, field.type, mask=is_null))
    return table
