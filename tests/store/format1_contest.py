"""How format1_contest.zip was made: `python -m tests.store.format1_contest`.

It holds a ledger that began as a `Dataset`, its server's folder in mid-contest, and an export.
"""

import shutil
import tempfile
import warnings
from contextlib import chdir
from pathlib import Path

import freshsplit
from tests.helpers import guesses, rows, run, write
from tests.server.contests import contest, in_thread, token

CONTEST = Path(__file__).with_suffix(".zip")


def main():
    from datasets import Dataset

    assert not CONTEST.exists(), "a released format's ledgers are never written again"
    warnings.simplefilter("ignore")
    data = rows(a=40, b=30)
    given = Dataset.from_pandas(data.assign(site=["north", "south"] * 35))
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        splits = "train,public=15,private=15"
        ledger = contest(given.class_encode_column("site"), splits=splits, reserve=10)
        write("token.txt", ada := token("ada", quota="3"))
        token("bob"), run("token revoke bob")
        with in_thread() as served:
            freshsplit.open(served.url, token=ada).score(guesses(data), name="all-right")
        ledger.export("data")
        shutil.make_archive(CONTEST.with_suffix(""), "zip", folder)


if __name__ == "__main__":
    main()
