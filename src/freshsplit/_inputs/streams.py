"""Rows that can be read only once, such as the result of a query. Many go to a temporary file."""

from __future__ import annotations

import shutil
import tempfile
import weakref
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from freshsplit._model.urls import COPY
from freshsplit.errors import InputError

if TYPE_CHECKING:
    import pyarrow as pa

_AT_ONCE = 2**25
"""Bytes."""
_FRAMES = ("pandas", "polars", "datasets", "pyspark")


class Spool:
    """A Parquet file that lasts as long as this does."""

    def __init__(self) -> None:
        folder = tempfile.mkdtemp(prefix=COPY)
        self.path = Path(folder, "rows.parquet")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)


def is_stream(given: object) -> bool:
    """An ADBC cursor hands its stream over by a method of its own."""
    import pyarrow as pa

    libraries = {kind.__module__.partition(".")[0] for kind in type(given).__mro__}
    if isinstance(given, pa.Table | pa.RecordBatch) or not libraries.isdisjoint(_FRAMES):
        return False
    return any(hasattr(type(given), name) for name in ("__arrow_c_stream__", "fetch_record_batch"))


def read_all(stream: Any) -> pa.Table:
    import pyarrow as pa

    return pa.concat_tables(_tables(stream))


def spooled(stream: Any, source: str, is_stored: bool) -> pa.Table | Spool:
    import pyarrow.parquet as pq

    from freshsplit._inputs.column_types import storable

    tables = (storable(table, source, is_stored) for table in _tables(stream))
    first = next(tables)
    if (second := next(tables, None)) is None:
        return first
    with pq.ParquetWriter((spool := Spool()).path, first.schema) as writer:
        for table in chain([first, second], tables):
            writer.write_table(table.cast(first.schema), row_group_size=2**17)
    return spool


def _tables(stream: Any) -> Iterator[pa.Table]:
    """At least one."""
    import pyarrow as pa

    try:
        if not hasattr(type(stream), "__arrow_c_stream__"):
            stream = stream.fetch_record_batch()
        reader, held, size = pa.RecordBatchReader.from_stream(stream), list[Any](), 0
        for batch in reader:
            if size >= _AT_ONCE:
                yield pa.Table.from_batches(held, reader.schema)
                held, size = [], 0
            held.append(batch)
            size += batch.nbytes
    except Exception as error:  # each driver has its own
        said = str(error).strip().partition("\n")[0].rstrip(".")
        raise InputError(
            f"The stream of rows broke off: {said}.", "Nothing was changed. Run the query again."
        ) from error
    yield pa.Table.from_batches(held, reader.schema)
