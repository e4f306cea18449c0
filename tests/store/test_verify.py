import json
import shutil
from pathlib import Path
from unittest import mock

import pytest

import freshsplit
from freshsplit import LedgerError
from freshsplit._keys.components import NO_UNITS
from freshsplit._placement import falls, periods
from freshsplit._placement.placement import Placement
from freshsplit._placement.working_rows import WorkingRows
from tests.helpers import daily, grouped, ids, places, quiet, rows, run, save, start

pytestmark = quiet

TO_TRAIN = "place = 'train' WHERE place = 'new'"
DAMAGES = {
    "missing": lambda path: path.unlink(),
    "cut off": lambda path: path.write_bytes(path.read_bytes()[:-20]),
    "changed": lambda path: path.write_bytes((old := path.read_bytes())[:90] + b"~" + old[91:]),
}


@pytest.fixture
def ledger():
    ledger = start(save(rows(a=20), "a.csv"))
    ledger.add(rows(20, a=10))
    ledger.remove(1)
    return ledger


@pytest.mark.parametrize("damage", DAMAGES)
def test_damage_to_any_file_is_found(ledger, damage):
    assert json.loads(run("verify --json").stdout)["ok"]
    folders = ["versions", "moves", "values", *["receipts"] * (damage != "missing")]
    for path in [path for name in folders for path in Path("splits", name).glob("*.*")]:
        content = path.read_bytes()
        DAMAGES[damage](path)
        assert "Found 1 problem" in run("verify", 1).stdout, path
        path.write_bytes(content)


@pytest.mark.parametrize("damage", DAMAGES)
def test_the_cures_that_it_names_work(ledger, damage):
    before = places(ledger)
    DAMAGES[damage](Path("splits/versions/000003.json"))
    assert "--repair" in ledger.verify().problems[0].cure
    assert ledger.verify(repair=True).ok
    DAMAGES[damage](min(Path("splits/values").iterdir()))
    assert "restore FILE` brings it back from a.csv" in ledger.verify().problems[0].cure
    ledger.restore("a.csv")
    assert (ledger.verify().ok, places(ledger), ledger.version) == (True, before, 3)


def test_an_edited_setting_in_the_last_version_is_found(ledger):
    path = Path("splits/versions/000003.json")
    path.write_text(path.read_text().replace('"seed": 0', '"seed": 1'))
    assert [problem.kind for problem in ledger.verify().problems] == ["history"]
    ledger.verify(repair=True)
    assert ledger.status().settings["seed"] == 0


def test_a_newer_format_is_refused_not_judged(ledger):
    path = Path("splits/versions/000003.json")
    path.write_text(path.read_text().replace('"format": 1', '"format": 9'))
    assert "Upgrade freshsplit" in run("verify --repair", 3).stderr
    with pytest.raises(LedgerError, match="format version 9"):
        freshsplit.open()


def test_two_ledgers_in_one_folder_are_not_mended(ledger):
    start(rows(a=30), "other")
    shutil.copytree("other", "splits", dirs_exist_ok=True)
    assert "started separately" in ledger.verify().problems[0].message
    with pytest.raises(LedgerError, match="started separately"):
        ledger.verify(repair=True)


def messages(ledger):
    return " ".join(problem.message for problem in ledger.verify().problems)


def test_a_faulty_writer_that_forgets_removed_rows_is_caught():
    ledger = start(rows(a=40), workflow="waterfall")
    trained = ids(ledger, "train")
    ledger.remove(trained[1:])
    with mock.patch.object(falls, "apply_tombstones"):
        ledger.add(rows(a=40))
    assert "Moved up" in messages(ledger)


def test_a_faulty_writer_that_parts_groups_is_caught_and_repaired():
    ledger = start(grouped(*["ab"] * 40), group="group")
    with mock.patch.object(WorkingRows, "units", return_value=NO_UNITS):
        ledger.add(grouped(*["ab"] * 10).assign(id=range(150, 170), x=range(150, 170)))
    assert "Above a split" in messages(ledger)
    assert ledger.verify(repair=True).ok


def test_a_faulty_writer_that_ignores_time_is_caught():
    ledger = start(daily("2024-01-01", "2024-01-20"), time="day")
    with mock.patch.object(periods, "place", lambda rows, _: rows.update(TO_TRAIN)):
        ledger.add(daily("2024-02-01", "2024-02-02", start=50))
    assert "No later than" in messages(ledger)


def test_a_faulty_writer_that_loses_rows_is_caught():
    ledger, write_moves = start(rows(a=20)), Placement.write_moves

    def lossy(placement, path):
        placement.rows.db.execute("DELETE FROM working_rows WHERE id = '25'")
        write_moves(placement, path)

    with mock.patch.object(Placement, "write_moves", lossy):
        ledger.add(rows(20, a=10))
    assert "do not add up" in messages(ledger)
    assert "Without one place" in messages(ledger)
