"""How format1_scores.zip was made: `python -m tests.store.format1_scores`, on the first release.

It holds a ledger whose test split was scored as it wore, and two whose labels that release misread.
"""

import shutil
import tempfile
import warnings
from contextlib import chdir
from pathlib import Path

import pandas as pd

import freshsplit

SCORES = Path(__file__).with_suffix(".zip")
ROWS = pd.DataFrame({"id": range(600), "label": [0, 1] * 300})
GUESSES = ROWS.assign(prediction=ROWS["label"] ^ (ROWS["id"] % 5 == 0))[["id", "prediction"]]
VECTORS = pd.DataFrame({"id": range(60), "label": [[0, 1, 1], [1, 0, 0], [0, 1, 0]] * 20})
PARTLY = pd.DataFrame({"id": range(60), "label": [0, 1, -1] * 20})


def main():
    from datasets import ClassLabel, Dataset

    assert not SCORES.exists(), "a released format's ledgers are never written again"
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        ledger = freshsplit.init(ROWS, "worn", id="id", label="label", splits="train,test=400")
        ledger.score(GUESSES, name="first")
        ledger.look("test", times=8)
        ledger.score(GUESSES, name="tenth")
        freshsplit.init(VECTORS, "vectors", id="id", label="label")
        partly = Dataset.from_pandas(PARTLY).cast_column("label", ClassLabel(names=["no", "yes"]))
        partly.to_parquet("partly.parquet")
        freshsplit.init("partly.parquet", "partly", id="id", label="label")
        shutil.make_archive(SCORES.with_suffix(""), "zip", folder)


if __name__ == "__main__":
    main()
