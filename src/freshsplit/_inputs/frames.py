"""pandas, Polars and Arrow frames and Hugging Face datasets, to and from Arrow."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

from freshsplit._inputs import hugging_face
from freshsplit._model.extras import require
from freshsplit._model.plan import Ints
from freshsplit._model.words import quoted
from freshsplit.errors import InputError, UsageError

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

FRAMES = ("pandas", "polars", "arrow", "spark", hugging_face.DATASETS)


def to_arrow(frame: Any, is_stored: bool = True) -> pa.Table:
    """Where the values are only compared, and not stored, a column of any type will do."""
    import pyarrow as pa

    # A frame of a library that is not imported yet cannot exist, and importing one is slow.
    pandas, polars = sys.modules.get("pandas"), sys.modules.get("polars")
    if pandas and isinstance(frame, pandas.DataFrame):
        table = _from_pandas(frame, is_stored)
    elif polars and isinstance(frame, polars.DataFrame | polars.LazyFrame):
        table = frame.lazy().collect().to_arrow()
    elif isinstance(frame, pa.Table | pa.RecordBatch | pa.RecordBatchReader):
        table = pa.table(frame)
    elif hugging_face.is_dataset(frame):
        table = hugging_face.to_arrow(frame)
    else:
        raise UsageError(
            f"A batch cannot be a {type(frame).__name__}.",
            "Give a path, a pandas, Polars, Arrow or Spark frame, a Dataset, or a list of those.",
        )
    for index, field in enumerate(table.schema):
        if not is_stored and pa.types.is_duration(field.type):
            table = table.set_column(index, field.name, table[index].cast(pa.int64()))
    return table


def in_memory(frame: Any) -> Any:
    """A frame that can be read twice."""
    import pyarrow as pa

    polars = sys.modules.get("polars")
    if polars and isinstance(frame, polars.LazyFrame):
        return frame.collect()
    return frame.read_all() if isinstance(frame, pa.RecordBatchReader) else frame


def take(frame: Any, positions: Ints) -> Any:
    """Some rows of a frame, as a frame of its kind."""
    if hugging_face.is_dataset(frame):
        return frame.select(positions)
    return frame.take(positions) if hasattr(frame, "take") else frame[positions]


def from_arrow(table: pa.Table, kind: str) -> Any:
    if kind == "pandas":
        return _to_pandas(table)
    if kind == "polars":
        require("polars", 'frame="polars"')
        import polars

        return polars.from_arrow(table)
    if kind == hugging_face.DATASETS:
        return hugging_face.from_arrow(table, {})
    if kind == "spark":
        raise UsageError("Only the Spark engine gives Spark frames.", 'Give engine="spark".')
    return table


def _from_pandas(frame: pd.DataFrame, is_stored: bool) -> pa.Table:
    """A named index holds data, such as the id. An unnamed one only numbers the rows."""
    import pyarrow as pa

    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    if named:
        frame = frame.reset_index(level=named)
    arrays = []
    for name, column in frame.items():
        try:
            arrays.append(pa.array(column))
        except (pa.ArrowException, OverflowError, TypeError) as error:
            if not is_stored:
                arrays.append(pa.array(column.astype("string")))
                continue
            raise InputError(
                f"Column {quoted(str(name))} of the frame has no single type: {error}",
                'Convert it first, for instance with .astype("string").',
            ) from error
    return pa.table(arrays, names=[str(name) for name in frame.columns])


def _to_pandas(table: pa.Table) -> pd.DataFrame:
    """By default one null would turn whole numbers into floats, and round the long ones."""
    import pandas as pd
    import pyarrow as pa

    frame: pd.DataFrame = table.to_pandas()
    for name, column in zip(table.column_names, table.columns, strict=True):
        if column.null_count and pa.types.is_integer(column.type):
            nullable = str(column.type).replace("uint", "UInt").replace("int", "Int")
            frame[name] = pd.Series(pd.arrays.ArrowExtensionArray(column)).astype(
                pd.api.types.pandas_dtype(nullable)
            )
    return frame
