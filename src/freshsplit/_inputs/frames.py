"""pandas, Polars and Arrow frames and Hugging Face datasets, to and from Arrow."""

from __future__ import annotations

import re
import sys
from contextlib import suppress
from datetime import date
from typing import TYPE_CHECKING, Any, cast

from freshsplit._inputs import hugging_face, streams
from freshsplit._model.extras import require
from freshsplit._model.plan import Ints
from freshsplit._model.words import listed
from freshsplit.errors import UsageError

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

FRAME = "the frame"
FRAMES = ("pandas", "polars", "arrow", "spark", hugging_face.DATASETS)


def to_arrow(frame: Any, is_stored: bool = True) -> pa.Table:
    """Where the values are only compared, and not stored, a column of any type will do."""
    import pyarrow as pa

    from freshsplit._inputs.column_types import storable

    # A frame of a library that is not imported yet cannot exist, and importing one is slow.
    pandas, polars = sys.modules.get("pandas"), sys.modules.get("polars")
    if pandas and isinstance(frame, pandas.DataFrame):
        table = _from_pandas(frame, is_stored)
    elif polars and isinstance(frame, polars.DataFrame | polars.LazyFrame):
        table = from_polars(frame.lazy().collect(), FRAME, is_stored)
    elif isinstance(frame, pa.Table | pa.RecordBatch):
        table = pa.table(frame)
    elif streams.is_stream(frame):
        table = streams.read_all(frame)
    elif hugging_face.is_dataset(frame):
        table = hugging_face.to_arrow(frame)
    else:
        raise UsageError(
            f"A batch cannot be a {type(frame).__name__}.",
            "Give a path, a pandas, Polars, Arrow or Spark frame, a Dataset, an Arrow stream, or a "
            "list of those.",
        )
    return storable(table, FRAME, is_stored)


def from_polars(frame: Any, source: str, is_stored: bool = True) -> pa.Table:
    """Arrow has no 128-bit integer, and would take the address of an object for its value."""
    import polars as pl
    import pyarrow as pa

    from freshsplit._inputs.column_types import refusal

    arrays = []
    for column in frame:
        kind = str(column.dtype)
        if kind in ("Int128", "UInt128"):
            fitting = (column.cast(each, strict=False) for each in (pl.Int64, pl.Decimal(38, 0)))
            whole = (each for each in fitting if each.null_count() == column.null_count())
            column = next(whole, column.cast(pl.String))
        elif kind == "Object" or re.search(r"Int128[,)}]", kind):
            if is_stored:
                holds = "Python objects" if kind == "Object" else "128-bit integers in lists"
                raise refusal(column.name, source, holds, "Convert it to text or plain numbers.")
            column = pl.Series([None if each is None else str(each) for each in column.to_list()])
        arrays.append(column.to_arrow())
    return pa.table(arrays, names=frame.columns)


def in_memory(frame: Any) -> Any:
    """A frame that can be read twice."""
    polars = sys.modules.get("polars")
    if polars and isinstance(frame, polars.LazyFrame):
        return frame.collect()
    return streams.read_all(frame) if streams.is_stream(frame) else frame


def take(frame: Any, positions: Ints) -> Any:
    """Some rows of a frame, as a frame of its kind."""
    if hugging_face.is_dataset(frame):
        return frame.select(positions)
    return frame.take(positions) if hasattr(frame, "take") else frame[positions]


def like_spark(rows: Any, given: Any) -> Any:
    """A Spark frame of another's rows, with its names and types."""
    rows = rows.toDF(*(f"c{at}" for at in range(len(rows.columns))))
    typed = (rows[at].cast(field.dataType) for at, field in enumerate(given.schema))
    return rows.select(*typed).toDF(*given.columns)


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

    from freshsplit._inputs.column_types import refusal

    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    if named:
        frame = frame.reset_index(level=named)
    arrays = []
    for name, column in frame.items():
        column = cast(Any, column).sparse.to_dense() if hasattr(column, "sparse") else column
        array = None
        with suppress(pa.ArrowException, OverflowError, TypeError, RecursionError):
            array = pa.array(column)
        if array is None or _is_mixed(column, array):
            if is_stored:
                kinds = sorted({type(cell).__name__ for cell in column.dropna()})
                holds = f"values that no single type can store ({listed(kinds)})"
                raise refusal(str(name), FRAME, holds)
            array = pa.array(column.astype("string"))
        arrays.append(array)
    return pa.table(arrays, names=[str(name) for name in frame.columns])


def _is_mixed(column: pd.Series[Any], array: pa.Array) -> bool:
    """Arrow would cut times down to dates, make numbers of booleans, and bytes of text."""
    if column.dtype != object or array.type == "string":
        return False
    kinds = set(map(type, column.dropna()))
    return any(one in kinds and len(kinds) > 1 for one in (date, str)) or {bool, float} <= kinds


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
