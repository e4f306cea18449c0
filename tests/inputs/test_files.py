import json
from pathlib import Path

import pandas as pd
import pytest

import freshsplit
from freshsplit import FreshsplitWarning, InputError
from tests.helpers import contents, places, quiet, rows, save, start, write

CLEAN = "id,x,label\n" + "".join(f"{n},{n}.5,{'ab'[n % 2]}\n" for n in range(12))
BODY = CLEAN.partition("\n")[2]
ALL = ["train", "validation", "test"]

SAVED_AS = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 5),
    "old mac": CLEAN.replace("\n", "\r"),
    "spaces": CLEAN.replace(",", ", "),
    "quoted": '"' + CLEAN.replace(",", '","').replace("\n", '"\n"')[:-1],
    "empty rows": "\n" + CLEAN.replace("\n3,", "\n\n  \n,,\n3,") + ",,\n\n",
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "header in capitals": " ID ,X,Label\n" + BODY,
    "ids as floats": "id,x,label\n" + "".join(f"{n}.0,{n}.50,{'ab'[n % 2]}\n" for n in range(12)),
}


@pytest.mark.parametrize("text", SAVED_AS.values(), ids=SAVED_AS)
def test_a_file_saved_another_way_holds_the_same_rows(text):
    clean = start(write("clean.csv", CLEAN), "clean")
    assert places(start(write("other.csv", text))) == places(clean)
    assert not clean.add("other.csv").changed


@pytest.mark.parametrize("title", ["Patients\n\n", "Patients,,\n,,\n", "sep=,\n"])
def test_a_title_above_the_header_is_skipped_aloud(title):
    with pytest.warns(FreshsplitWarning, match="Skipped 1 line above the header"):
        ledger = start(write("titled.csv", title + CLEAN))
    assert ledger.status().rows == 12


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", CLEAN + "12,0,a,extra\n", "Line 14 of a.csv has more cells"),
        ("a.csv", CLEAN + "12,0\n", "Line 14 of a.csv has fewer cells"),
        ("a.csv", CLEAN + '12,0,"a\n13,0,b\n', "Line 14 of a.csv has a stray quote"),
        ("a.csv", "Made by,me\n" + CLEAN, "above the header"),
        ("a.csv", CLEAN + ",66,\n", "is empty in 1 row"),
        ("a.csv", (CLEAN + "12,0,é\n").encode("cp1252"), "not UTF-8"),
        ("a.csv", (CLEAN + "1,1.5,b\n" * 30_000 + "12,0,é\n").encode("cp1252"), "not UTF-8"),
        ("a.csv", CLEAN.encode("utf-16"), "not UTF-8"),
        ("a.csv", "id,X,x,label\n1,2,3,a\n", "two columns of one name"),
        ("a.csv", CLEAN.replace("label", "lable"), 'Did you mean "lable"'),
        ("a.parquet", CLEAN, "a.parquet cannot be read"),
        ("a.jsonl", '{"id": 1, "label": "a"}\n{"id": 2,\n', "a.jsonl cannot be read"),
        ("a.json", '[{"id": 1, "label": "a"}]', "not JSON Lines"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_a_faulty_file_is_refused_by_its_cause(name, content, message):
    write(name, content)
    before = contents()
    with pytest.raises(InputError, match=message):
        start(name)
    assert contents() == before


def test_a_missing_file_is_named():
    with pytest.raises(InputError, match=r"no file absent\.csv"):
        start("absent.csv")


def test_a_line_end_inside_a_cell_survives_mixed_line_ends():
    ledger = freshsplit.init(write("a.csv", 'id,t\r\n1,"a\r\n""b"\n2,c\r\n3,d\n'), id="id")
    assert list(ledger.read(ALL)["t"]) == ['a\r\n"b', "c", "d"]


@pytest.mark.parametrize("text", [BODY, "ham,hi\nspam,win\nham,bye\nham,ok\n"])
def test_a_file_without_a_header_gets_a_warning(text):
    with pytest.warns(FreshsplitWarning, match="looks like a row of values"):
        freshsplit.init(write("bare.csv", text))


def test_one_column_may_hold_separators():
    texts = ["plain", "a; b", "c | d", "more", "e\tf"]
    ledger = freshsplit.init(write("one.csv", "\n".join(["text", *texts])))
    assert list(ledger.read(ALL)["text"]) == texts


@pytest.mark.parametrize("texts", [['"Hi" she said', '"open', 'shut"'], ["a\tb", 'c "d"', "e\nf"]])
def test_tsv_may_be_quoted_or_not(texts):
    if "\t" in texts[0]:
        save(pd.DataFrame({"id": range(3), "text": texts}), "a.tsv")
    else:
        write("a.tsv", "id\ttext\n" + "".join(f"{n}\t{text}\n" for n, text in enumerate(texts)))
    assert list(freshsplit.init("a.tsv", id="id").read(ALL)["text"]) == texts


@pytest.mark.parametrize("suffix", [".csv", ".parquet", ".jsonl"])
def test_a_path_is_only_a_path(suffix):
    folder = Path("it's a=b [1]")
    folder.mkdir()
    save(rows(100, a=9), folder / f"rows1{suffix}")
    ledger = start(save(rows(a=8), folder / f"rows[1]{suffix}"), folder / "splits*")
    ledger.export(folder / "out")
    assert ledger.read(ALL).equals(rows(a=8))


@quiet
def test_json_lines_keep_their_values():
    records = [
        {
            "id": n,
            "day": "2024-01-02",
            "code": "7",
            "big": 2**62 + n,
            "tags": ["x"],
            "at": {"k": -n},
        }
        for n in range(4)
    ]
    ledger = freshsplit.init(write("a.jsonl", "\n".join(map(json.dumps, records))), id="id")
    lines = [
        line
        for file in ledger.export("out").files.values()
        for line in Path(file).read_text().splitlines()
    ]
    assert sorted(map(json.loads, lines), key=lambda record: record["id"]) == records


def test_several_files_are_one_batch():
    files = [save(rows(a=10), "one.csv"), save(rows(10, b=10), "two.parquet")]
    ledger = start(files)
    assert [(batch.name, batch.rows) for batch in ledger.status().batches] == [("one", 20)]
    assert ledger.read(ALL).equals(rows(a=10, b=10))


@pytest.mark.parametrize("count", [8, 4000])
def test_commas_on_every_line_of_a_tsv_do_not_separate(count):
    lines = ["votes (yes, no, unsure)\tid", *(f"(1, 4, 0){'.' * 40}\t{n}" for n in range(count))]
    ledger = freshsplit.init(write("votes.tsv", "\n".join(lines)), id="id", duplicates="ignore")
    assert list(ledger.read("train").columns) == ["votes (yes, no, unsure)", "id"]
