"""Every type comes back as it went in, or is refused by its column's name."""

import tempfile
import uuid
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import freshsplit
from freshsplit import InputError
from tests.helpers import ALL, examples, quiet

pytestmark = quiet
_MOMENTS = st.datetimes(datetime(1700, 1, 1), datetime(2200, 1, 1))


def _decimals(digits, scale):
    whole = st.integers(-(10**digits) + 1, 10**digits - 1)
    return whole.map(lambda number: Decimal(f"{number}E{-scale}"))


LEAVES = [
    *(
        (pa.type_for_alias(f"int{n}"), st.integers(-(2 ** (n - 1)), 2 ** (n - 1) - 1))
        for n in (8, 64)
    ),
    (pa.uint64(), st.integers(0, 2**64 - 1)),
    (pa.float16(), st.floats(width=16, allow_nan=False).map(np.float16)),
    *((pa.type_for_alias(f"float{n}"), st.floats(width=n, allow_nan=False)) for n in (32, 64)),
    (pa.bool_(), st.booleans()),
    *((kind, st.text(max_size=5)) for kind in (pa.string(), pa.large_string(), pa.string_view())),
    (pa.binary(), st.binary(max_size=5)),
    (pa.binary(2), st.binary(min_size=2, max_size=2)),
    *((kind, st.dates()) for kind in (pa.date32(), pa.date64())),
    *((pa.timestamp(unit), _MOMENTS) for unit in ("s", "ms", "us", "ns")),
    *((pa.timestamp(unit, "Asia/Tokyo"), st.integers(0, 2**31)) for unit in ("s", "ns")),
    *((kind, st.times()) for kind in (pa.time32("ms"), pa.time64("us"))),
    *((pa.duration(unit), st.integers(0, 10**6)) for unit in ("s", "ms", "us", "ns")),
    (pa.decimal128(38, 4), _decimals(38, 4)),
    *((pa.decimal256(digits, 2), _decimals(digits, 2)) for digits in (10, 60)),
    (pa.null(), st.none()),
]


def _nested(inner):
    def around(pair):
        kind, values = pair[0], st.none() | pair[1]
        return st.sampled_from(
            [
                (pa.list_(kind), st.lists(values, max_size=2)),
                (pa.list_(kind, 2), st.lists(values, min_size=2, max_size=2)),
                (
                    pa.struct({"a": kind, "b c": kind}),
                    st.fixed_dictionaries({"a": values, "b c": values}),
                ),
                (
                    pa.map_(pa.string(), kind),
                    st.dictionaries(st.text("ab", max_size=2), values, max_size=2),
                ),
            ]
        )

    return inner.flatmap(around)


def same(was, now):
    """A type may widen, and a number too long for any comes back as its digits."""
    if isinstance(was, dict):
        return isinstance(now, dict) and same([*was.items()], [*now.items()])
    if isinstance(was, list | tuple):
        return now is not None and len(was) == len(now) and all(map(same, was, now))
    return was == now or (isinstance(was, Decimal | uuid.UUID | int) and str(was) == now)


def round_trip(data, folder):
    """None if the column is refused."""
    try:
        ledger = freshsplit.init(data, Path(folder, "splits"), id="id", content=["n", "v"])
    except InputError as error:
        if not str(error).startswith('Column "v" of '):
            raise
        return None
    return ledger.read(ALL, frame="arrow").sort_by("id")["v"].to_pylist()


@settings(max_examples=examples(70))
@given(st.recursive(st.sampled_from(LEAVES), _nested, max_leaves=2), st.data())
def test_any_type_comes_back_or_is_refused_by_name(pair, data):
    kind, values = pair
    column = pa.array(data.draw(st.lists(st.none() | values, min_size=4, max_size=4)), kind)
    table = pa.table({"id": range(4), "n": [0.5, 1.25, 7.0, 9.5], "v": column})
    library = data.draw(st.sampled_from(["arrow", "pandas", "polars"]))
    if library == "polars" and ("decimal256" in str(kind) or "map" in str(kind)):
        library = "arrow"  # Polars has no such type
    frame = {
        "arrow": lambda: table,
        "pandas": lambda: table.to_pandas(types_mapper=pd.ArrowDtype),
        "polars": lambda: pl.from_arrow(table),
    }[library]()
    expected = (frame.to_arrow() if library == "polars" else table)["v"].to_pylist()
    with tempfile.TemporaryDirectory() as folder:
        if data.draw(st.booleans()):
            frame = written(frame, Path(folder, "rows.parquet"))
        found = round_trip(frame, folder)
    assert (
        same(expected, found) if found else "duration" in str(kind) or "decimal256(60" in str(kind)
    )


def written(frame, path):
    if isinstance(frame, pl.DataFrame):
        frame.write_parquet(path)
    else:
        pq.write_table(pa.table(frame), path)
    return path


IDS = [uuid.UUID(int=n) for n in range(4)]
READ = {
    "uuid": pd.Series(IDS),
    "float16": pd.Series(np.arange(4, dtype=np.float16) / 4),
    "category": pd.Series(list("abca"), dtype="category"),
    "Int8": pd.Series([None] * 4, dtype="Int8"),
    "Int128": pl.Series([1, 2, 3, -4], dtype=pl.Int128),
    "long Int128": pl.Series([2**100, 2, 3, 4], dtype=pl.Int128),
    "longest Int128": pl.Series([2**127 - 1, 2, 3, 4], dtype=pl.Int128),
    "Enum": pl.Series(list("abab"), dtype=pl.Enum(["a", "b"])),
}
REFUSED = {
    "timedelta": pd.Series(pd.to_timedelta(range(4), "s")),
    "period": pd.Series(pd.period_range("2020", periods=4, freq="M")),
    "interval": pd.Series(pd.interval_range(0, 4)),
}
ONLY_FRAMES = {
    "complex": pd.Series([1j] * 4),
    "dates and times": pd.Series([date(2020, 1, 1), datetime(2020, 1, 1, 5)] * 2),
    "bytes and text": pd.Series([b"a", "b"] * 2),
    "Object": pl.Series([object()] * 4, dtype=pl.Object),
}


@pytest.mark.parametrize(
    ("name", "as_file"),
    [
        *((name, False) for name in READ | REFUSED | ONLY_FRAMES),
        *((name, True) for name in READ | REFUSED),
    ],
)
def test_cases_49_and_50_the_types_of_pandas_and_polars(name, as_file):
    column = (READ | REFUSED | ONLY_FRAMES)[name]
    frame = (pl if isinstance(column, pl.Series) else pd).DataFrame(
        {"id": range(4), "n": [0.5, 1.25, 7.0, 9.5], "v": column}
    )
    found = round_trip(written(frame, "rows.parquet") if as_file else frame, ".")
    expected = [None if each is pd.NA else each for each in column.to_list()]
    assert same(expected, found) if name in READ else found is None


def test_case_50_a_named_range_index_is_a_column():
    pd.DataFrame({"x": [0.5, 1.5, 2.5]}, pd.RangeIndex(10, 16, 2, name="id")).to_parquet(
        "a.parquet"
    )
    assert list(freshsplit.init("a.parquet", id="id").assignments()["id"]) == ["10", "12", "14"]


def test_case_49_long_decimal_ids_stay_apart():
    ids = [Decimal(10**50 + n) for n in range(4)]
    pq.write_table(pa.table({"id": pa.array(ids, pa.decimal256(60, 0))}), "a.parquet")
    assert list(freshsplit.init("a.parquet", id="id").assignments()["id"]) == [*map(str, ids)]
