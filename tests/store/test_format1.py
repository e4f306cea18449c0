"""Ledgers that the first release wrote still open, whole."""

import json
import shutil
from pathlib import Path

import pytest

import freshsplit
from tests.helpers import grouped, quiet
from tests.store.format1 import ARCHIVE, told

pytestmark = quiet


@pytest.fixture
def then():
    shutil.unpack_archive(ARCHIVE, ".")
    return json.loads(Path("told.json").read_text())


@pytest.mark.parametrize("name", ["groups", "times", "texts"])
def test_every_version_reads_as_it_did(then, name):
    ledger = freshsplit.open(name)
    assert ledger.verify().ok
    assert told(ledger) == then[name]


@pytest.mark.parametrize("name", ["groups", "times", "texts", "files"])
def test_the_values_can_still_be_restored(then, name):
    shutil.rmtree(f"{name}/values", ignore_errors=True)
    ledger = freshsplit.open(name)
    assert not ledger.restore(sorted(Path("sources").iterdir())).missing
    assert told(ledger)["versions"] == then[name]["versions"]


def test_it_has_every_kind_of_change_and_takes_more(then):
    kinds = {change[1] for change in then["groups"]["log"]}
    assert kinds == {"init", "add", "refresh", "set", "remove", "repair"}
    ledger = freshsplit.open("groups")
    assert ledger.add(grouped(*["ab"] * 20, start=400)).added == 40
    assert ledger.remove(100, purge=True).purged == 1
    assert ledger.verify().ok
