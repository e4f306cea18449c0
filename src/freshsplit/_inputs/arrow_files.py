"""Files that come in by way of Arrow: Feather, and Parquet that the engine would misread."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from freshsplit._inputs.column_types import is_plain, storable
from freshsplit._inputs.frames import from_polars
from freshsplit._model.extras import require
from freshsplit.errors import InputError


def read_ipc(files: Sequence[Path | bytes], name: str) -> pa.Table:
    """Feather is Arrow's file form. `datasets` saves its stream form."""
    tables = []
    for file in files:
        data = pa.py_buffer(file) if isinstance(file, bytes) else pa.OSFile(str(file)).read_buffer()
        is_file = data[:6].to_pybytes() == b"ARROW1"
        try:
            tables.append((pa.ipc.open_file if is_file else pa.ipc.open_stream)(data).read_all())
        except (pa.ArrowException, OSError) as error:
            raise InputError(
                f"{name} is not a whole Feather or Arrow file.", "Check that it arrived whole."
            ) from error
    return storable(_with_index(pa.concat_tables(tables)), name)


def needs_arrow(path: Path) -> bool:
    try:
        schema = pq.read_schema(path)
    except pa.ArrowNotImplementedError:
        return True
    return not is_plain(schema) or bool(_ranges(schema))


def read_parquet(path: Path, name: str) -> pa.Table:
    try:
        table = pq.ParquetFile(path).read()
    except pa.ArrowNotImplementedError:
        require("polars", f"{name} has a type that only Polars writes, and so")
        import polars

        table = from_polars(polars.read_parquet(path, glob=False, hive_partitioning=False), name)
    return storable(_with_index(table), name)


def _with_index(table: pa.Table) -> pa.Table:
    for name, numbers in _ranges(table.schema).items():
        if len(numbers) == len(table):
            table = table.add_column(
                0, name, [np.arange(numbers.start, numbers.stop, numbers.step)]
            )
    return table


def _ranges(schema: pa.Schema) -> dict[str, range]:
    """pandas keeps a named index of evenly spaced numbers in a note, and not as a column."""
    return {
        str(index["name"]): range(index["start"], index["stop"], index["step"])
        for index in (schema.pandas_metadata or {}).get("index_columns", ())
        if isinstance(index, dict) and index["name"] not in (None, *schema.names)
    }
