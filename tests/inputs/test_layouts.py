"""Files and folders as other programs write them."""

import json
import tarfile
from pathlib import Path

import pyarrow as pa
import pyarrow.dataset as ds
import pytest
import xlsxwriter

import freshsplit
from freshsplit import InputError, UsageError
from tests.helpers import ALL, contents, guesses, quiet, rows, run, save, sealed, write

pytestmark = quiet
DATA = rows(a=6, b=6)


def read(data, **settings):
    ledger = freshsplit.init(data, id="id", **settings)
    return ledger.read(ALL).sort_values("id").reset_index(drop=True)


@pytest.mark.parametrize("format", ["parquet", "csv", "feather"])
@pytest.mark.parametrize("way", ["folder", "pattern", "shell"])
def test_case_51_partitions_are_read_as_pyarrow_reads_them(format, way):
    ds.write_dataset(
        pa.table(DATA.assign(site=["New York", None] * 6)),
        "a=b/h",
        format=format,
        partitioning=["site", "label"],
        partitioning_flavor="hive",
    )
    part = next(Path("a=b/h").rglob("part*"))
    write(f"a=b/h/_tmp/b.{format}", part.read_bytes()), write("a=b/h/_SUCCESS", "")
    given = {
        "folder": "a=b/h",
        "pattern": f"a=b/h/**/*.{format}",
        "shell": [*Path("a=b/h").glob("*/*/part*")],
    }
    wanted = ds.dataset("a=b/h", format=format, partitioning="hive").to_table().sort_by("id")
    assert read(given[way]).equals(wanted.to_pandas())


def as_tar(name):
    with tarfile.open(name, "w:gz") as archive:
        archive.add(save(DATA, "rows.jsonl"))


def to_disk(name):
    pytest.importorskip("datasets").Dataset.from_pandas(DATA).save_to_disk(name, num_shards=2)


WRITERS = {
    "rows.feather": DATA.to_feather,
    "saved": to_disk,
    "rows.tar.gz": as_tar,
    "wrapped.json": lambda name: write(
        name, json.dumps({"v": "1", "data": DATA.to_dict("records")})
    ),
    "columns.json": DATA.to_json,
    "split.json": lambda name: DATA.to_json(name, orient="split"),
    "table.json": lambda name: DATA.to_json(name, orient="table", index=False, indent=2),
    "lists.json": lambda name: write(name, json.dumps(DATA.to_dict("list"))),
}


@pytest.mark.parametrize("name", WRITERS)
def test_case_52_other_ways_to_save_a_table(name):
    WRITERS[name](name)
    assert read(name).equals(DATA)


def test_a_saved_dataset_dict_is_adopted():
    datasets = pytest.importorskip("datasets")
    parts = {"train": DATA[:9], "test": DATA[9:]}
    datasets.DatasetDict(
        {k: datasets.Dataset.from_pandas(v) for k, v in parts.items()}
    ).save_to_disk("d")
    assert list(freshsplit.init("d", id="id").read("test")["id"]) == [9, 10, 11]


@pytest.mark.parametrize("format", ["csv", "jsonl", "parquet"])
def test_case_52_names_that_differ_only_by_case_are_two_columns(format):
    data = DATA.assign(COUNTRY="FR", Country=["France", "Italy"] * 6)
    ledger = freshsplit.init(save(data, f"a.{format}"), id="id", label="Country", sealed="none")
    assert set(ledger.status().splits["train"].classes) == {"France", "Italy"}
    assert ledger.add(data[data.columns[::-1]]).skipped == 12
    files = ledger.export("data").files
    assert read(list(files.values()), ledger="again").equals(data)


def workbook(stray=None):
    with xlsxwriter.Workbook("book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["id", "patient"])
        sheet.write_column(1, 0, range(12))
        for n in range(4):
            sheet.merge_range(1 + 3 * n, 1, 3 + 3 * n, 1, f"p{n}")
        sheet.write_blank("ZZ99999", None, book.add_format({"bold": True}))
        if stray:
            sheet.write(stray, "x")
    return "book.xlsx"


def test_case_52_a_merged_cell_holds_for_each_of_its_rows():
    assert list(read(workbook(), group="patient")["patient"]) == [f"p{n // 3}" for n in range(12)]


@pytest.mark.parametrize("cell", ["BI1048576", "A1048576", "B500"])
def test_case_60_a_stray_cell_is_named(cell):
    with pytest.raises(InputError, match=f"a stray cell at {cell},"):
        read(workbook(cell))


def test_a_sheet_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr("freshsplit._inputs.sheet_sizes.MOST_SHEET_CELLS", 20)
    with pytest.raises(InputError, match="has over 20 cells"):
        read(save(DATA, "a.xlsx"))


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("toy.arff", "@relation toy\n@attribute x numeric\n@data\n1\n", "an ARFF file"),
        ("toy.txt", "% a, b\n@RELATION toy\n@ATTRIBUTE x {a,b}\n@DATA\na\n", "an ARFF file"),
        ("a.conll", "Ann\tPER\n", "a CoNLL file"),
        ("train.txt", "Ann B-PER\nran O\n\nIt O\nfell O\n\nBo B-PER\n", "a CoNLL file"),
        (
            "a.tsv",
            "a\tb\n1\tx\n2\ty\tz\n3\tw\n",
            "Line 3 .* more cells than the header, which has 2",
        ),
        (
            "a.json",
            '{"train": [{"a": 1}], "test": [{"a": 2}]}',
            'several lists of objects: "train"',
        ),
        ("a.jsonl", '{"a": 1}\n{"a": 2,}}\n', "is not valid JSON"),
        ("a.jsonl", '{"a": ' + "[" * 5000 + "]" * 5000 + "}", "nested over 200 deep"),
        ("a.jsonl", '{"a": "' + "x" * 17 * 2**20 + '"}\n', "longer than 16 MiB"),
        ("a.json", '[{"a": "' + "x" * 40 * 2**20 + '"}]', "longer than 16 MiB"),
        ("a.csv", "a,b\n1," + "x" * 17 * 2**20, "longer than 16 MiB"),
        ("a.parquet", "PAR1 and no more", "is not a whole Parquet file"),
        ("a.feather", "ARROW1", "is not a whole Feather"),
        ("a.tar.gz", "no archive", "cannot be unpacked"),
    ],
    ids=lambda value: value[:20],
)
def test_cases_53_and_61_a_refusal_names_the_true_cause(name, text, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        freshsplit.init(write(name, text))
    assert "Error" not in str(refusal.value)
    assert "--separator" not in str(refusal.value)


def test_deep_json_and_brackets_in_text_are_kept():
    deep, text = json.loads("[" * 150 + "1" + "]" * 150), '\\"' + "[" * 500
    lines = [{"id": n, "tree": deep, "text": text} for n in range(3)]
    write("a.jsonl", "".join(json.dumps(line) + "\n" for line in lines))
    out = freshsplit.split("a.jsonl", out="data", id="id").files.values()
    assert sorted((json.loads(Path(file).read_text()) for file in out), key=str) == lines


def test_case_54_infinity_goes_out_as_valid_json():
    data = DATA.assign(x=float("-inf"), v=[[float("inf")]] * 12, text='a "NaN" Infinity')
    file = freshsplit.split(data, out="data", format="jsonl").files["test"]
    row = json.loads(Path(file).read_text().splitlines()[0], parse_constant=pytest.fail)
    assert (row["x"], row["v"], row["text"]) == ("-Infinity", ["Infinity"], 'a "NaN" Infinity')


@pytest.mark.parametrize(
    ("name", "flag"),
    [
        ("a.parquet", "--columns a,b"),
        ("a.csv", "--sheet 1"),
        ("a.jsonl", "--separator ;"),
        ("a.xlsx", "--encoding cp1252"),
    ],
)
def test_case_55_a_flag_that_cannot_apply_is_an_error(name, flag):
    save(DATA, name)
    for command in (f"split {name} --out data", f"audit {name} {name}", f"advise {name}"):
        assert f"cannot apply to {name}" in run(f"{command} {flag}", 2).stderr


def test_case_55_a_switch_takes_true_or_false():
    ledger = sealed(DATA)
    before = contents()
    for call in (
        lambda: ledger.score(guesses(DATA), slices="tags"),
        lambda: ledger.score(guesses(DATA), sheet="1"),
        lambda: ledger.read("test", unseal="no"),
        lambda: ledger.remove(1, purge=[2]),
        lambda: ledger.remove(1, columns="id"),
    ):
        with pytest.raises(UsageError):
            call()
    assert contents() == before
