import bz2
import csv
import gzip
import io
import json
import lzma
import tarfile
import zipfile
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import freshsplit
from freshsplit import FreshsplitError, InputError
from freshsplit._inputs.corpus import json_values, plain_text
from tests.corpora import BAKER, FERRY, RIVERS, TEST, as_corpus, hits, write_lines
from tests.helpers import contents, run, save, sentences, write

TEXTS = [FERRY, f"Homework, é. {BAKER} Be neat.", 'Say "hello",\nand go']
ROWS = [{"n": at, "body": text} for at, text in enumerate(TEXTS)]


def delimited(rows, **dialect):
    writer = csv.DictWriter(out := io.StringIO(), ["n", "body"], **dialect)
    writer.writeheader()
    writer.writerows(rows)
    return out.getvalue()


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


BY_BYTES = {
    "rows.jsonl": lines,
    "rows": lines,
    "c4.json": lines,
    "turns.json": lambda rows: lines([row] for row in rows),
    "array.jsonl": lambda rows: b"[\n" + lines(rows).replace(b"}\n{", b"},\n{") + b"]\n",
    "rows.csv": lambda rows: delimited(rows).encode(),
    "excel.CSV": lambda rows: delimited(rows, delimiter=";").encode("utf-8-sig"),
    "titled.csv": lambda rows: f"Our rows\n\n{delimited(rows)}\n\n".encode(),
    "wide.tsv": lambda rows: delimited(rows, delimiter="\t").encode("utf-16"),
    "bare.tsv": lambda rows: "".join(
        f'{r["n"]}\t"{r["body"].split(",")[-1]!r}\n' for r in rows
    ).encode(),
    "rows.txt": lambda rows: "".join(f"{row['body']!r}\r\n" for row in rows).encode(),
}
PACKED = {"gz": gzip, "bz2": bz2, "xz": lzma}


@pytest.mark.parametrize("name", BY_BYTES)
def test_a_file_is_written_again_byte_for_byte_without_its_hit(name):
    found = hits(TEST, write(name, BY_BYTES[name](ROWS)), clean_out="clean")
    assert found[["row", "matched_row", "matched_text"]].values.tolist() == [[1, 2, BAKER]]
    assert Path("clean", name).read_bytes() == BY_BYTES[name](ROWS[::2])


@pytest.mark.parametrize("ending", [*PACKED, "zst"])
def test_a_shard_stays_compressed(ending):
    packed = (
        pa.compress(lines(ROWS), "zstd", asbytes=True)
        if ending == "zst"
        else PACKED[ending].compress(lines(ROWS))
    )
    hits(TEST, write(name := f"part.jsonl.{ending}", packed), clean_out="clean")
    path = f"clean/{name}"
    with PACKED[ending].open(path) if ending in PACKED else pa.input_stream(path) as file:
        assert file.read() == lines(ROWS[::2])


@pytest.mark.parametrize(
    "shape",
    [
        list,
        lambda rows: {"version": "1.1", "data": rows},
        lambda rows: {"train": ROWS[:1] * 5, "dev": rows},
        lambda rows: {f"row-{row['n']}": row for row in rows},
        lambda rows: {name: [row[name] for row in rows] for name in ("n", "body")},
        lambda rows: {name: {str(row["n"]): row[name] for row in rows} for name in ("n", "body")},
        lambda rows: {
            "columns": ["n", "body"],
            "index": [r["n"] for r in rows],
            "data": [[*r.values()] for r in rows],
        },
    ],
)
def test_json_keeps_its_shape(shape, monkeypatch):
    monkeypatch.setattr(json_values, "_CHUNK", 7)
    hits(TEST, write("rows.json", json.dumps(shape(ROWS), indent=1)), clean_out="clean")
    assert json.loads(Path("clean/rows.json").read_text()) == shape(ROWS[::2])


@pytest.mark.parametrize(
    ("ending", "kind"), [("parquet",) * 2, ("feather",) * 2, ("xlsx", "excel")]
)
def test_a_typed_table_keeps_its_types(ending, kind):
    frame = pd.DataFrame(ROWS).assign(day=pd.Timestamp("2024-05-06"), note="=1+1")
    if kind == "excel":
        frame.to_excel(
            "rows.xlsx",
            index=False,
            engine_kwargs={"options": {"strings_to_formulas": False}},
            engine="xlsxwriter",
        )
    else:
        getattr(frame, f"to_{kind}")(f"rows.{ending}")
    assert hits(TEST, f"rows.{ending}", clean_out="clean")["matched_column"].tolist() == ["body"]
    flags = {"engine": "calamine"} if kind == "excel" else {}
    before, after = (
        getattr(pd, f"read_{kind}")(f"{at}/rows.{ending}", **flags) for at in (".", "clean")
    )
    pd.testing.assert_frame_equal(after, before[::2].reset_index(drop=True))


def test_chats_are_searched_in_every_turn_and_layout():
    turns = [{"role": "user", "content": [{"type": "text", "text": f"Hi!\n{RIVERS}\nThanks"}]}]
    frame = pd.DataFrame(
        {"chat": [json.dumps(turns), repr([{"from": "gpt", "value": f"So:\n{BAKER}"}])]}
    )
    pq.write_table(pa.table({"chat": [turns]}), "chats.parquet")
    corpus = [
        save(frame, "chats.csv"),
        "chats.parquet",
        write_lines("chats.jsonl", [{"chat": turns}]),
    ]
    found = hits(TEST, corpus)
    assert found[["row", "why", "matched_column"]].values.tolist() == [
        [row, "word for word", "chat"] for row in (2, 1, 2, 2)
    ]


def test_a_folder_keeps_its_layout_and_loses_the_documents_that_are_hits():
    kept = {"a/one.md": FERRY.encode(), "a/b/two.html": b"<p>Nothing</p>", "paper.pdf": b"%PDF-1"}
    for name, content in (kept | {"a/b/page.html": f"<p>{RIVERS}</p>".encode()}).items():
        write(f"docs/{name}", content)
    save(TEST, "docs/test.csv")
    result = freshsplit.audit("docs/test.csv", against="docs", clean_out="clean", duplicates="near")
    assert [(each.kind, each.count) for each in result.findings] == [
        ("contained", 1),
        ("unread_files", 1),
    ]
    assert {str(p)[6:]: each for p, each in contents("clean").items() if each} == kept


def test_a_hit_that_spans_lines_and_blocks_is_found_once(monkeypatch):
    monkeypatch.setattr(plain_text, "_BLOCK", 600)
    monkeypatch.setattr(plain_text, "_OVERLAP", 200)
    wrapped = BAKER.replace("morning ", "morning\n")
    for at in range(3, 18):
        filler = [f"{line}\n" for line in sentences(30, words=7)]
        write("book.txt", "".join([*filler[:at], f"{wrapped}\n", *filler[at:]]))
        found = hits(TEST, "book.txt", clean_out=f"clean{at}")
        assert found[found["severity"] == "leak"]["matched_row"].tolist() == [at + 1]
        assert Path(f"clean{at}/book.txt").read_text() == "".join(filler)


def test_archives_are_searched_and_lose_whole_samples():
    members = {
        "0.txt": FERRY,
        "0.cls": "1",
        "1.txt": RIVERS,
        "1.cls": "2",
        "x/rows.jsonl": lines(ROWS),
    }
    with zipfile.ZipFile("rows.zip", "w") as zipped, tarfile.open("rows.tar.gz", "w:gz") as tar:
        for name, content in members.items():
            zipped.write(write(name, content))
            tar.add(name)
    assert len(hits(TEST, ["rows.zip", "rows.tar.gz"], clean_out="clean")) == 4
    left = {"0.txt": FERRY.encode(), "0.cls": b"1", "x/rows.jsonl": lines(ROWS[::2])}
    with zipfile.ZipFile("clean/rows.zip") as zipped, tarfile.open("clean/rows.tar.gz") as tar:
        assert {name: zipped.read(name) for name in zipped.namelist()} == left
        assert {each.name: tar.extractfile(each).read() for each in tar} == left


def test_frames_streams_patterns_and_pipes_are_corpora():
    write_lines("part-1.jsonl", ROWS)
    for corpus in (
        as_corpus(*TEXTS),
        pa.Table.from_pylist(ROWS),
        iter(TEXTS),
        ROWS,
        "part-*.jsonl",
    ):
        assert hits(TEST, corpus)["matched_row"].tolist() == [2]
    hits(TEST, as_corpus(*TEXTS), clean_out="clean")
    assert pd.read_parquet("clean/corpus.parquet")["text"].tolist() == TEXTS[::2]
    told = run(
        f"audit {save(TEST, 'test.csv')} --against - --duplicates near", 1, Path("part-1.jsonl")
    )
    assert "standard input:2" in told.stdout
    with pytest.raises(FreshsplitError, match="can be read only once"):
        hits(TEST, iter(TEXTS), clean_out="other")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.jsonl", lines(ROWS) + b'{"cut', "Line 4 of a.jsonl is not JSON"),
        ("a.jsonl", b"[" * 100_000, "nested too deep"),
        ("a.json", json.dumps(ROWS).encode()[:-1], "is not JSON"),
        ("a.jsonl.gz", gzip.compress(lines(ROWS))[:-9], "cannot be unpacked"),
        ("a.jsonl.zst", b"not packed at all", "cannot be unpacked"),
        ("a.zip", b"PK", "cannot be unpacked"),
        ("a.parquet", b"PAR1", "not a whole Parquet"),
        ("a.csv", delimited(ROWS).encode("cp1252"), "not UTF-8"),
        ("a.jsonl", b'{"tokens": [1, 2, 3]}', "the corpus has no text"),
        ("a.csv", b"id,text\n", "the corpus has no text"),
        ("a.csv", b'day,tokens\n2024-05-06,"[1, 2]"\n', "the corpus has no text"),
        ("a.txt", b"", "the corpus has no text"),
        ("a.pdf", b"%PDF", "cannot be read, such as a.pdf"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_corpus_that_cannot_be_read_has_no_verdict_and_nothing_is_written(name, content, cause):
    write(name, content)
    before = contents()
    with pytest.raises(InputError, match=cause):
        hits(TEST, name, clean_out="clean")
    assert contents() == before


def test_a_stray_quote_in_tsv_takes_no_other_row_along():
    rows = ["n\tbody\n", f'1\t"{FERRY}\n', f"2\t{BAKER}\n", '3\tsix inches"\n']
    hits(TEST, write("a.tsv", "".join(rows)), clean_out="clean")
    assert Path("clean/a.tsv").read_text() == "".join([*rows[:2], rows[3]])


def test_another_encoding_is_kept():
    write("a.csv", delimited(ROWS).encode("cp1252"))
    hits(TEST, "a.csv", encoding="cp1252", clean_out="clean")
    assert Path("clean/a.csv").read_bytes() == delimited(ROWS[::2]).encode("cp1252")


@pytest.mark.parametrize(("out", "cause"), [("docs", "not empty"), ("docs/clean", "inside")])
def test_the_clean_corpus_replaces_nothing(out, cause):
    write("docs/a.txt", BAKER)
    with pytest.raises(FreshsplitError, match=cause):
        hits(TEST, "docs", clean_out=out)
    assert [*contents().values()].count(BAKER.encode()) == 1
