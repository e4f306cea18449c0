"""How format2_evaluation.zip was made: `python -m tests.store.format2_evaluation`.

The archive holds a ledger of conversations, with nested fields, tags and each kind of score.
"""

import json
import shutil
import tempfile
import warnings
from contextlib import chdir
from pathlib import Path

import pandas as pd

import freshsplit
from tests.evaluation import QUESTIONS, answers, chat, scores
from tests.helpers import write
from tests.store.format2 import told_with_intervals

ARCHIVE = Path(__file__).with_suffix(".zip")
TALKS = pd.DataFrame(
    {
        "meta": [{"id": n, "tags": ["a", "b"][n % 2 :]} for n in range(80)],
        "messages": map(chat, QUESTIONS["question"][:80], QUESTIONS["answer"]),
    }
)


def told_with_comparison(ledger):
    found = ledger.compare("old", "new")
    return told_with_intervals(ledger) | {"compared": [found.difference, *found.interval]}


def main():
    assert not ARCHIVE.exists(), "a released format's ledgers are never written again"
    warnings.simplefilter("ignore")
    named = {"id": "meta.id", "label": "messages[-1].content", "stratify": "meta.tags"}
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        ledger = freshsplit.init(TALKS, splits="dev=50%,test=50%", pass_mark="dev=0.1", **named)
        for name, wrong in (("old", 30), ("new", 5), ("new", 6), ("new", 5)):
            ledger.score(answers(range(wrong)).rename(columns={"id": "meta.id"}), name=name)
        ledger.score(scores(range(9)).rename(columns={"id": "meta.id"}), name="judged")
        write("told.json", json.dumps(told_with_comparison(ledger)))
        shutil.make_archive(ARCHIVE.with_suffix(""), "zip", folder)


if __name__ == "__main__":
    main()
