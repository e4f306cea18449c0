from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import freshsplit
from freshsplit import FreshsplitWarning
from tests.helpers import ALL, contents, daily, grouped, quiet, rows, save, start


@quiet
@pytest.mark.parametrize("id", ["id", None])
@pytest.mark.parametrize(
    ("data", "settings"),
    [
        (rows(a=61, b=23), {"seed": 3}),
        (grouped(*["aab", "ab", "bbbba"] * 9), {"group": "group", "splits": "60/20/20"}),
        (daily("2023-01-01", "2023-03-31"), {"time": "day", "gap": "2d"}),
    ],
)
def test_split_gives_the_assignments_of_init_and_writes_nothing(data, settings, id):
    parts = freshsplit.split(data, id=id, label="label", **settings)
    assert not contents()
    ledger = start(data, id=id, **settings)
    assert [list(part["id"]) for part in parts] == [list(ledger.read(name)["id"]) for name in ALL]


def test_a_pandas_frame_keeps_its_index_and_dtypes():
    data = rows(a=20, b=20).astype({"id": "Int16", "x": "float32", "label": "category"})
    data["wait"] = pd.to_timedelta(range(40), unit="s")
    data["when"] = pd.date_range("2024-01-01", periods=40, tz="Asia/Tokyo")
    data.index = pd.MultiIndex.from_product([["q", "p"], [7, 3] * 10], names=["outer", "inner"])
    parts = freshsplit.split(data, label="label")
    assert list(map(len, parts)) == [20, 10, 10]
    pd.testing.assert_frame_equal(pd.concat(parts).sort_values("id"), data)


@pytest.mark.parametrize("convert", [pl.from_pandas, pa.Table.from_pandas])
def test_other_frames_come_back_as_their_own_kind(convert):
    data = rows(a=20, b=20)
    train, test = freshsplit.split(convert(data), label="label", splits="80/20")
    assert type(train) is type(convert(data))
    expected = freshsplit.split(data, label="label", splits="80/20")[1]
    assert list(test.to_pandas()["id"]) == list(expected["id"])


def test_files_hold_every_row_with_its_label_and_no_added_column():
    data = daily("2023-01-01", "2023-03-31")
    result = freshsplit.split(save(data, "a.csv"), out="out", label="label", time="day", gap="2d")
    assert list(result.files) == [*ALL, "aside"]
    whole = pd.concat(map(pd.read_csv, result.files.values())).sort_values("id", ignore_index=True)
    pd.testing.assert_frame_equal(whole, data)
    assert not Path("splits").exists()


def test_a_second_split_leaves_no_file_of_the_first():
    freshsplit.split(rows(a=40), out="out")
    freshsplit.split(rows(a=40), out="out", splits="80/20", format="csv")
    assert sorted(path.name for path in Path("out").glob("[!.]*")) == ["test.csv", "train.csv"]


def test_rows_that_no_frame_holds_are_counted():
    with pytest.warns(FreshsplitWarning, match="Left out 8 rows"):
        parts = freshsplit.split(rows(a=48), reserve=8)
    assert list(map(len, parts)) == [20, 10, 10]
