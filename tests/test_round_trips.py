"""Every public file goes in and comes out whole, as other readers see it."""

import csv
import json
import re
from collections import Counter
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import freshsplit
from tests.helpers import ALL, places, quiet, write

pytestmark = quiet
HEART = "age,sex,cp,bp,chol,fbs,ecg,rate,angina,peak,slope,ca,thal,num"

# The rows that the data's README gives, the separator, and what the file cannot say.
TABLES = {
    "heart/*.csv": (920, ",", {}),
    "heart/raw/*": (920, ",", {"columns": HEART}),
    "youtube_spam/*": (1956, ",", {}),
    "paraphrase/*": (4727, "\t", {"columns": "topic id,topic,one,two,votes,tags one,tags two"}),
    "sms_spam/SMSSpamCollection": (5574, "\t", {"columns": "label,text"}),
    "sms_spam/*.csv": (5572, ",", {"encoding": "cp1252"}),
    "banking77/*": (10_003 + 3080, ",", {}),
    "parkinsons/*": (5875, ",", {}),
    "bike/*": (17_379, ",", {}),
    "air_quality/*.csv": (9357, ";", {}),
    "wine/*": (1599 + 4898, ";", {}),
    "goemotions/*": (5426, "\t", {"columns": "text,labels,id"}),
}


def lines(paths, encoding="utf-8", skip=1, **dialect):
    found = []
    for path in paths:
        with Path(path).open(encoding=encoding, newline="") as file:
            found += [line for line in list(csv.reader(file, **dialect))[skip:] if any(line)]
    return found


@pytest.mark.parametrize("pattern", TABLES)
def test_a_table_comes_out_cell_for_cell(shared, pattern):
    count, separator, flags = TABLES[pattern]
    files = freshsplit.init(shared / pattern, **flags).export("out", format="csv").files
    out = [tuple(line[1:]) for line in lines(files.values())]
    given = lines(
        shared.glob(pattern),
        flags.get("encoding", "utf-8"),
        skip="columns" not in flags,
        delimiter=separator,
        quoting=csv.QUOTE_NONE if "Collection" in pattern else csv.QUOTE_MINIMAL,
    )
    assert len(out) == count
    assert not any(cell for line in given for cell in line[len(out[0]) :])
    assert Counter(out) == Counter(tuple(line[: len(out[0])]) for line in given)


def test_the_workbook_comes_out_as_a_workbook_with_the_numbers_of_its_csv(shared):
    (book,), (text,) = (shared.glob(f"air_quality/*.{suffix}") for suffix in ("xlsx", "csv"))
    files = freshsplit.init(book, time="Date").export("out").files.values()
    given, *parts = (pd.read_excel(file, engine="calamine") for file in (book, *files))
    out = pd.concat(parts, ignore_index=True).drop(columns="row_id")
    pd.testing.assert_frame_equal(out, given.astype({"Time": str}), rtol=1e-15)
    assert len(out) == 9357
    rounded = freshsplit.init(text, "text", time="Date").read(ALL)
    assert (rounded["CO(GT)"] - given["CO(GT)"]).abs().max() < 0.051


def added(path, filler):
    """A file of one row cannot fill three splits, so it joins a ledger that has others."""
    ledger = freshsplit.init(filler, path.stem, duplicates="ignore")
    ledger.add(path, to="train", append=True, name="added")
    rows = ledger.read("train", frame="arrow").drop_columns("row_id")
    return rows.slice(ledger.status(at=1).splits["train"].rows)


def test_csv_spectrum_has_the_values_of_its_json(shared):
    paths = sorted(shared.glob("formats/csv_spectrum/csvs/*"))
    for path in paths:
        wanted = json.loads((path.parent.parent / "json" / f"{path.stem}.json").read_bytes())
        if "crlf" in path.stem:  # these copies have lost their carriage returns
            path = Path(write(path.name, re.sub(rb"\r?\n", b"\r\n", path.read_bytes())))
        found = added(path, pa.Table.from_pylist([dict.fromkeys(wanted[0], "filler")] * 3))
        assert [{k: v or "" for k, v in row.items()} for row in found.to_pylist()] == wanted, path
    assert len(paths) == 11


def test_parquet_files_keep_their_values(shared):
    paths = sorted(shared.glob("formats/parquet/*"))
    for path in paths:
        found = added(path, [path] * 3)
        if path.stem == "int96_from_spark":  # Arrow itself misreads the last, in the year 290000
            assert found["a"].cast(pa.int64()).to_pylist()[2:] == [
                *(253402225200000000, 1735599600000000, None, 9089380393200000000)
            ]
        else:
            given = pq.read_table(path, coerce_int96_timestamp_unit="us")
            assert repr(found.to_pylist()) == repr(given.to_pylist()), path
    assert len(paths) == 14


def test_the_photos_come_out_in_their_classes(shared):
    def photos(paths):
        return sorted((path.parent.name, path.name, path.read_bytes()) for path in paths)

    freshsplit.init(shared / "grocery_images").export("out", format="copies", unseal=True)
    found = photos(Path("out").glob("*/*/*"))
    assert found == photos(shared.glob("grocery_images/*/*"))
    assert (len(found), len({label for label, _, _ in found})) == (78, 15)


def test_banking77_is_adopted_and_its_seven_leaks_are_repaired(shared):
    with pytest.warns(freshsplit.FreshsplitWarning, match="leaks: it has 7 rows"):
        ledger = freshsplit.init(shared / "banking77", label="category", split_column="split")
    assert Counter(places(ledger).values()) == {"train": 10_003, "test": 3080}
    assert ledger.verify(repair=True).repair.splits["test"].rows == 3073
