"""How format2.zip was made: `python -m tests.store.format2`, at the first release of format 2.

The archive holds ledgers with all that format 1 lacks, and what they told then.
"""

import json
import shutil
import tempfile
import warnings
from contextlib import chdir
from pathlib import Path

import freshsplit
from freshsplit._operations.contest.opening import open_contest
from tests.helpers import guesses, rows, write
from tests.store.format1 import told

ARCHIVE = Path(__file__).with_suffix(".zip")
NAMES = ("served", "columns", "vectors")


def told_with_intervals(ledger):
    entries = [entry for board in ledger.leaderboard() for entry in board.entries]
    intervals = [[*entry.interval, *entry.sampling_interval] for entry in entries]
    return told(ledger) | {"intervals": intervals}


def main():
    assert not ARCHIVE.exists(), "a released format's ledgers are never written again"
    warnings.simplefilter("ignore")
    data = rows(a=120, b=80)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        ledger = freshsplit.init(data, "served", id="id", label="label", reserve=40)
        assert open_contest(Path("served"), None, True, False)[1].operation == "serve"
        ledger.score(guesses(data), name="first", split="test", slices=True)
        ledger.score(guesses(data), name="second", split="test", pass_mark=0.5, sure=True)
        flags = data[["id"]].assign(sport=data["id"] % 2, money=(data["id"] % 3 == 0) * 1)
        freshsplit.init(flags, "columns", id="id", label=["sport", "money"])
        vectors = data[["id"]].assign(label=flags[["sport", "money"]].to_numpy().tolist())
        freshsplit.init(vectors, "vectors", id="id", label="label")
        then = {name: told_with_intervals(freshsplit.open(name)) for name in NAMES}
        write("told.json", json.dumps(then))
        shutil.make_archive(ARCHIVE.with_suffix(""), "zip", folder)


if __name__ == "__main__":
    main()
