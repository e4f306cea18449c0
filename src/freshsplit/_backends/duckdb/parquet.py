"""Read a Parquet file, or a folder of parts. A large one is not copied, but viewed."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import accumulate
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from freshsplit._backends.duckdb.profile import Raw
from freshsplit._backends.source_table import stamp_of
from freshsplit._inputs import arrow_files
from freshsplit._inputs.folders import files_in, partition, tables_among
from freshsplit._model.limits import LONGEST_CELL
from freshsplit._sql import sql
from freshsplit._sql.sql import Connection

_DAY = 86_400_000  # milliseconds
LARGE = 250_000
"""Rows."""


def read_parquet(db: Connection, path: Path, name: str, table: str, is_lasting: bool) -> Raw:
    """`is_lasting` says whether the file will be there for as long as the table."""
    paths = parts_in(path)
    if any(map(arrow_files.needs_arrow, paths)):
        return _through_arrow(db, path, name, table)
    stamps, files = {each: stamp_of(each) for each in paths}, [*map(pq.read_metadata, paths)]
    starts = dict(
        zip(paths, accumulate((file.num_rows for file in files), initial=0), strict=False)
    )
    is_viewed = (
        is_lasting
        and sum(file.num_rows for file in files) >= LARGE
        and can_view(files)
        and not any(column.physical_type == "INT96" for file in files for column in file.schema)
    )
    rows, names, spelled = select(db, path, starts, is_viewed)
    if is_viewed:
        db.execute(f"""
            CREATE VIEW {table}_numbered AS
            FROM ({rows}) AS given(rowid, {", ".join(sql.keys(names))});
            CREATE VIEW {table} AS SELECT * EXCLUDE (rowid) FROM {table}_numbered""")
        return Raw(names, spelled, stamps=stamps, may_be_long=may_be_long(files))
    try:
        sql.create_table(db, table, f"({rows})", names)
    except duckdb.InvalidInputException as error:
        if "Int96" not in str(error) or path.is_dir():
            raise
        sql.create_from_arrow(db, table, _with_far_times(path))
    return Raw(names, spelled)


def may_be_long(files: Iterable[pq.FileMetaData]) -> bool:
    """No cell is longer than its column is in its row group."""
    groups = (file.row_group(at) for file in files for at in range(file.num_row_groups))
    columns = (group.column(at) for group in groups for at in range(group.num_columns))
    return any(column.total_uncompressed_size > LONGEST_CELL for column in columns)


def can_view(files: Iterable[pq.FileMetaData]) -> bool:
    """Not if a column hides one of those that tell a row's position."""
    names = {name.lower() for file in files for name in file.schema.to_arrow_schema().names}
    return names.isdisjoint(["file_row_number", "file_index"])


def parts_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return sorted(tables_among(files_in(path), path), key=lambda part: part.parent)


def select(
    db: Connection, path: Path, starts: Mapping[Path, int], numbered: bool
) -> tuple[str, list[str], list[bool]]:
    """A query for some parts, its names, and whether each is text that may spell out numbers.

    Numbered rows begin with a `file_row_number`, which counts from their part's start.
    """
    if not path.is_dir():
        names = pq.read_schema(path).names
        rows = f"SELECT {'file_row_number, ' * numbered}* FROM {sql.read_parquet([path])}"
        return rows, names, [False] * len(names)
    rows, keys = _parts(path, starts, numbered)
    names = db.sql(rows).columns[numbered:]
    return rows, names, [name in keys for name in names]


def _parts(folder: Path, starts: Mapping[Path, int], numbered: bool) -> tuple[str, set[str]]:
    """A subfolder named `key=value` gives its rows that value, as text. Also returns those keys."""
    parts: dict[Path, list[Path]] = defaultdict(list)
    for path in starts:
        parts[path.parent].append(path)
    selects, keys = [], set()
    for parent, paths in parts.items():
        stored = pq.read_schema(paths[0]).names
        values = {key: value for key, value in partition(parent, folder) if key not in stored}
        cells = "".join(f", {sql.text(values[key])} AS {sql.identifier(key)}" for key in values)
        start = f"{[starts[path] for path in paths]}[file_index::BIGINT + 1]"
        number = f"{start} + file_row_number AS file_row_number, " * numbered
        files = f"{sql.file_list(paths)}, hive_partitioning = false, union_by_name = true"
        selects.append(f"SELECT {number}*{cells} FROM read_parquet({files})")
        keys |= set(values)
    return " UNION ALL BY NAME ".join(selects), keys


def _through_arrow(db: Connection, path: Path, name: str, table: str) -> Raw:
    parts, keys = [], set()
    for file in parts_in(path):
        part = arrow_files.read_parquet(file, name)
        for key, value in partition(file.parent, path):
            if key not in part.column_names:
                part = part.append_column(key, pa.repeat(pa.scalar(value, pa.string()), len(part)))
                keys.add(key)
        parts.append(part)
    rows = pa.concat_tables(parts, promote_options="permissive")
    sql.create_from_arrow(db, table, rows)
    return Raw(rows.column_names, [name in keys for name in rows.column_names])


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
