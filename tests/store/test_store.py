import hashlib
import json
import os
import shutil
import subprocess
from pathlib import Path
from unittest import mock

import pyarrow.parquet as pq
import pytest

import freshsplit
from freshsplit import LedgerError
from freshsplit._store.draft import Draft
from tests.helpers import contents, places, rows, start, write


@pytest.fixture
def ledger():
    ledger = start(rows(secret=20, hidden=20))
    ledger.add(rows(40, secret=10))
    ledger.set(reserve=5)
    return ledger


def test_each_version_has_the_digests_of_its_parent_and_its_files(ledger):
    parent, named = None, set()
    for path in sorted(Path("splits/versions").iterdir()):
        record = json.loads(path.read_text())
        assert (record["format"], record["rules"], record["parent"]) == (1, 1, parent)
        parent = hashlib.sha256(path.read_bytes()).hexdigest()
        if record["batch"]:
            for file in [record["moves_file"], record["parts"][0]["values"]["file"]]:
                named.add(ledger.path / file["path"])
                content = (ledger.path / file["path"]).read_bytes()
                assert hashlib.sha256(content).hexdigest() == file["sha256"]
    assert named == set(ledger.path.rglob("*.parquet"))
    assert ledger.status().digest == parent


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_git_takes_no_values_and_no_labels_yet_a_clone_knows_every_place(ledger):
    for command in ("init -q", "add splits", "checkout-index -a --prefix=clone/"):
        subprocess.run(["git", *command.split()], check=True)
    for path in Path("clone").rglob("*.*"):
        text = (
            str(pq.read_table(path).to_pydict()) if path.suffix == ".parquet" else path.read_text()
        )
        assert "secret" not in text
    clone = freshsplit.open("clone/splits")
    assert places(clone) == places(ledger)
    assert (clone.why(3), clone.log()) == (ledger.why(3), ledger.log())
    assert clone.status().splits["test"].classes is None
    with pytest.raises(LedgerError, match="not in this copy"):
        clone.read("train")


def _edit(path, old, new):
    Path(path).write_text(Path(path).read_text().replace(old, new))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda: _edit("splits/versions/000001.json", '"seed": 0', '"seed": 1'), "does not follow"),
        (lambda: _edit("splits/versions/000003.json", '"format": 1', '"format": 9'), "Upgrade"),
        (lambda: _edit("splits/versions/000003.json", '"rules": 1', '"rules": 2'), "Upgrade"),
        (lambda: _edit("splits/versions/000001.json", '"moves/', '"../'), "damaged"),
        (lambda: write("splits/versions/000003.json", "{"), "damaged"),
        (lambda: Path("splits/versions/000002.json").unlink(), "missing"),
        (lambda: next(Path("splits/moves").iterdir()).unlink(), "missing"),
        (lambda: next(Path("splits/values").glob("0*")).write_bytes(b"PAR1"), "damaged"),
    ],
)
def test_damage_is_reported(ledger, damage, message):
    damage()
    with pytest.raises(LedgerError, match=message):
        freshsplit.open().log()


def test_init_never_starts_on_top_of_something(ledger):
    write("notes/todo.txt", "mine")
    write("repository/.gitignore", "*.pyc")
    before = contents()
    with pytest.raises(LedgerError, match="already a ledger"):
        start(rows(a=8))
    for occupied in ("notes", "notes/todo.txt", "repository"):
        with pytest.raises(LedgerError, match="holds other files"):
            start(rows(a=8), occupied)
    with pytest.raises(LedgerError, match="notes is not a ledger"):
        freshsplit.open("notes")
    with pytest.raises(LedgerError, match="no ledger at"):
        freshsplit.open("absent")
    assert contents() == before


@pytest.mark.parametrize("step", ["os.fsync", "os.link", "hashlib.file_digest"])
def test_a_failed_init_leaves_nothing(step):
    with (
        mock.patch(step, side_effect=OSError(28, "No space left on device")),
        pytest.raises(LedgerError, match="No space"),
    ):
        start(rows(a=8), "deep/down")
    assert contents() == {}


def test_init_can_follow_one_that_was_killed():
    with (
        mock.patch.object(Draft, "commit", side_effect=KeyboardInterrupt),
        mock.patch.object(Draft, "discard"),
        pytest.raises(KeyboardInterrupt),
    ):
        start(rows(a=20))
    assert start(rows(a=8)).status().rows == 8


def test_an_interrupt_just_after_the_commit_keeps_its_files(ledger):
    link = os.link

    def interrupted(source, target):
        link(source, target)
        raise KeyboardInterrupt

    with mock.patch("os.link", interrupted), pytest.raises(KeyboardInterrupt):
        ledger.add(rows(50, secret=10))
    assert len(places(ledger)) == 60


def test_without_locks_of_two_writers_one_lands_and_the_other_tries_again(ledger):
    commit = Draft.commit

    def overtaken(draft, record):
        Draft.commit = commit
        ledger.add(rows(100, secret=8), name="quick")
        commit(draft, record)

    with (
        mock.patch("fcntl.flock", side_effect=OSError(37, "No locks available")),
        mock.patch.object(Draft, "commit", overtaken),
    ):
        ledger.add(rows(200, secret=8), name="slow")
    assert len(list(ledger.path.rglob("000004-*.parquet"))) == 2
    assert [change.batch for change in ledger.log()[3:]] == ["quick", "slow"]


def test_a_ledger_can_be_moved_and_found_by_the_environment(ledger, monkeypatch):
    before = places(ledger)
    ledger.path.rename("elsewhere")
    monkeypatch.setenv("FRESHSPLIT_LEDGER", "elsewhere")
    assert places(freshsplit.open()) == before
