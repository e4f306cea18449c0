"""Ledgers of format 2 still open, whole."""

import json
import shutil
from pathlib import Path

import pytest

import freshsplit
from tests.helpers import quiet
from tests.store.format2 import ARCHIVE, NAMES, told_with_intervals


@quiet
@pytest.mark.parametrize("name", NAMES)
def test_every_version_reads_as_it_did(name):
    shutil.unpack_archive(ARCHIVE, ".")
    assert json.loads(max(Path(name, "versions").iterdir()).read_text())["format"] == 2
    ledger = freshsplit.open(name)
    assert ledger.verify().ok
    assert told_with_intervals(ledger) == json.loads(Path("told.json").read_text())[name]
