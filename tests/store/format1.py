"""How format1.zip was made: `python -m tests.store.format1`, at the first release of format 1.

The archive holds ledgers with every kind of change, their source files, and what they told then.
"""

import json
import shutil
import tempfile
import warnings
from contextlib import chdir
from dataclasses import asdict
from pathlib import Path

import freshsplit
from tests.helpers import daily, grouped, guesses, places, rows, save, sentences, write

ARCHIVE = Path(__file__).with_suffix(".zip")


def told(ledger):
    """What every later release must tell too, as JSON."""
    changes = ("version", "operation", "batch", "added", "corrected", "removed", "purged", "tags")
    status = ledger.status()
    found = {
        "log": [[getattr(change, name) for name in changes] for change in ledger.log()],
        "looks": [split.freshness.looks_used for split in [*status.splits.values()][1:]],
        "scores": [[e.name, e.value] for board in ledger.leaderboard() for e in board.entries],
        "steps": {
            id: [[step["version"], step["split"]] for step in asdict(ledger.why(id))["steps"]]
            for id in [*places(ledger, 1)][:5]
        },
        "versions": [
            {"places": places(ledger, at), "rows": _rows(ledger, at, [*status.splits])}
            for at in range(1, ledger.version + 1)
        ],
    }
    return json.loads(json.dumps(found, default=str))


def _rows(ledger, at, splits):
    found = ledger.read(splits, at=at, frame="arrow").to_pylist()
    return [row | {"path": Path(row["path"]).name} if "path" in row else row for row in found]


def _groups():
    data = grouped(*["aab"] * 16).assign(split=["test"] * 10 + ["dev"] * 8 + [None] * 30)
    first = save(data, "sources/first.csv")
    ledger = freshsplit.init(
        first, "groups", id="id", label="label", group="group", split_column="split",
        splits="50/25/25", reserve=6, workflow="hybrid",
    )  # fmt: skip
    ledger.verify(repair=True)
    ledger.add(save(grouped(*["ab"] * 8, start=100), "sources/second.parquet"))
    ledger.tag("trained")
    ledger.add(save(grouped(*["ab"] * 4, start=200), "sources/hard.jsonl"), targeted=True)
    ledger.add(save(grouped("ab", start=300).assign(made=True), "sources/made.xlsx"), to="train")
    ledger.score(guesses(ledger.assignments().astype({"id": int}).assign(label="a")), name="all a")
    ledger.look("test", times=2)
    ledger.read("test", unseal=True)
    ledger.refresh(rows=2)
    ledger.set(tolerance=2)
    ledger.add(write("sources/fixes.csv", "id,group,label\n0,g9,b\n1,g0,b\n"), update=True)
    ledger.remove([2, 3])
    ledger.remove(group="g5", purge=True)
    ledger.remove(batch="hard")
    shutil.copytree("groups", "theirs")
    freshsplit.open("theirs").add(grouped(*["ab"] * 20, start=400))
    ledger.add(save(data[2:3], "sources/back.csv"))
    for name in ("receipts", "moves"):
        shutil.copytree(f"theirs/{name}", f"groups/{name}", dirs_exist_ok=True)
    shutil.rmtree("theirs")
    ledger.verify(repair=True)


def _times():
    data = daily("2024-01-01", "2024-02-19").drop(columns=["id", "label"])
    for name, part in {"days": data[:40], "more": data[:2], "all": data[3:]}.items():
        part.to_csv(f"sources/{name}.csv", sep=";", decimal=",", index=False)
    ledger = freshsplit.init("sources/days.csv", "times", time="day", gap="1d")
    ledger.add("sources/more.csv", append=True)
    ledger.add("sources/all.csv", sync=True)


def _texts():
    data = rows(a=20).assign(x=sentences(20), label=["p|q", "q"] * 10)
    settings = {"label": "label", "label_separator": "|", "duplicates": "near"}
    freshsplit.init(save(data, "sources/texts.tsv"), "texts", id="id", **settings).remove(4)


def _files():
    for number in range(8):
        write(f"sources/sounds/{'ab'[number % 2]}/{number}.wav", str(number))
    freshsplit.init("sources/sounds", "files")


def main():
    assert not ARCHIVE.exists(), "a released format's ledgers are never written again"
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        Path("sources").mkdir()
        _groups(), _times(), _texts(), _files()
        names = ("groups", "times", "texts", "files")
        write("told.json", json.dumps({name: told(freshsplit.open(name)) for name in names}))
        shutil.rmtree("files/values")  # they say where the files were
        shutil.make_archive(ARCHIVE.with_suffix(""), "zip", folder)


if __name__ == "__main__":
    main()
