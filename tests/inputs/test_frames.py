import datetime as dt
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import freshsplit
from freshsplit import InputError, UsageError
from tests.helpers import ALL, places, rows, start


@pytest.mark.parametrize(
    "convert",
    [
        pl.from_pandas,
        lambda frame: pl.from_pandas(frame).lazy(),
        pa.Table.from_pandas,
        lambda frame: frame.set_index("id"),
        lambda frame: frame.set_index("id", drop=False),
        lambda frame: frame.astype({"label": "category", "id": float}),
        lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
    ],
)
def test_every_kind_of_frame_gives_the_same_assignments(convert):
    data = rows(a=15, b=9)
    assert places(start(convert(data), "other")) == places(start(data))


def test_read_returns_the_kind_of_frame_asked_for():
    ledger = start(rows(a=8))
    assert ledger.read(ALL).equals(rows(a=8))
    assert ledger.read(ALL, frame="polars").equals(pl.from_pandas(rows(a=8)))
    assert ledger.read(ALL, frame="arrow").to_pydict() == rows(a=8).to_dict("list")
    with pytest.raises(UsageError, match='Did you mean "validation"'):
        ledger.read("valid")


def test_typed_values_come_out_as_they_went_in():
    row = {
        "long": 2**63 - 1,
        "money": Decimal("1.10"),
        "day": dt.date(2024, 2, 29),
        "moment": dt.datetime(2024, 2, 29, 1, 2, 3, 4, tzinfo=dt.UTC),
        "bytes": b"\x00\xff",
        "list": [1.5, None],
        "struct": {"a": "b"},
        "blank": "",
    }
    records = [{"id": 0, **dict.fromkeys(row)}] + [{"id": n, **row} for n in (1, 2)]
    ledger = freshsplit.init(pa.Table.from_pylist(records), id="id", duplicates="ignore")
    assert ledger.read(ALL, frame="arrow").to_pylist() == records
    assert ledger.read(ALL)["long"][1] == 2**63 - 1
    assert not ledger.add(pa.Table.from_pylist(records)).changed


def test_the_frame_given_is_left_alone():
    data = rows(a=8).set_index("id")
    start(data)
    assert data.equals(rows(a=8).set_index("id"))


@pytest.mark.parametrize(
    ("column", "message"),
    [([1, "a", 2.5], "no single type"), (pd.to_timedelta([1, 2, 3], "us"), "durations")],
)
def test_a_column_that_cannot_be_stored_whole_is_refused(column, message):
    with pytest.raises(InputError, match=f'"odd".*{message}'):
        start(rows(a=3).assign(odd=column))


@pytest.mark.parametrize(
    ("data", "called"),
    [
        ({1, 2, 3}, "set"),
        ({"id": [1, 2, 3]}, "dict of columns"),
        ({"id": pd.Series([1, 2]), "label": ["a", "b"]}, "dict of columns"),
    ],
)
def test_what_is_no_table_is_refused(data, called):
    with pytest.raises(UsageError, match=f"cannot be a {called}"):
        start(data)
