"""Ledgers of format 2 still open, whole."""

import json
import shutil
from pathlib import Path

import pytest

import freshsplit
from tests.helpers import places, quiet, wear
from tests.store import format2_evaluation as evaluation
from tests.store.format2 import ARCHIVE, NAMES, told_with_intervals


@quiet
@pytest.mark.parametrize("name", NAMES)
def test_every_version_reads_as_it_did(name):
    shutil.unpack_archive(ARCHIVE, ".")
    assert json.loads(max(Path(name, "versions").iterdir()).read_text())["format"] == 2
    ledger = freshsplit.open(name)
    assert ledger.verify().ok
    assert told_with_intervals(ledger) == json.loads(Path("told.json").read_text())[name]


@quiet
def test_a_ledger_of_conversations_keeps_its_scores_and_knows_its_duplicates():
    shutil.unpack_archive(evaluation.ARCHIVE, ".")
    ledger = freshsplit.open()
    assert ledger.verify().ok
    assert evaluation.told_with_comparison(ledger) == json.loads(Path("told.json").read_text())
    assert wear(ledger).untracked == 40
    copies = [{"id": meta["id"] + 100, "tags": ["a"]} for meta in evaluation.TALKS["meta"]]
    ledger.add(evaluation.TALKS.assign(meta=copies))
    found = places(ledger)
    assert all(found[str(n)] == found[str(n + 100)] for n in range(80))
