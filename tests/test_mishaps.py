"""Mishaps with batches, tools and the machine: each gets the right result, or its true cause."""

import errno
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import freshsplit
from freshsplit import FreshsplitWarning, InputError, LedgerError, UsageError
from freshsplit._store.format import VALUES_IGNORED
from freshsplit._store.storage import storage_at
from tests.helpers import daily, places, quiet, rows, run, save, sealed, spans, start, write


@pytest.mark.parametrize("id", ["id", None])
@pytest.mark.parametrize("how", [{}, {"sync": True}])
def test_case_46_purged_rows_stay_out_unless_asked_for(id, how):
    data = rows(a=20, b=20)
    ledger = start(data, id=id)
    ledger.remove(gone := next(iter(places(ledger))), purge=True)
    with pytest.warns(FreshsplitWarning) as told:
        ledger.add(pd.concat([data, rows(40, a=2, b=2)]), **how)
    assert any("Left out 1 row" in str(each.message) for each in told)
    assert (gone in places(ledger), ledger.status().rows) == (False, 43)
    with pytest.warns(FreshsplitWarning):
        ledger.add(data, with_purged=True)
    assert gone in places(ledger)


@quiet
@pytest.mark.parametrize("role", ["stratify", "label"])
@pytest.mark.parametrize("seed", range(3))
def test_case_47_a_rare_flag_reaches_every_split(role, seed):
    data = pd.DataFrame(
        {"id": range(30), "a": [0, 1] * 15, "b": [int(n % 11 == 3) for n in range(30)]}
    )
    parts = freshsplit.split(data, id="id", splits="80/10/10", seed=seed, **{role: ["a", "b"]})
    assert [(len(part), part["b"].sum()) for part in parts] == [(24, 1), (3, 1), (3, 1)]


@quiet
@pytest.mark.parametrize(
    "classes", [("high.", "low."), ("High", "low"), ("0", "1"), ("'high'", "x")]
)
def test_case_48_respelled_classes_are_refused_with_a_way_through(classes):
    sealed(rows(high=6, low=6))
    save(rows(12, **dict.fromkeys(classes, 6)), "more.csv")
    assert "in another way" in run("add more.csv", 3).stderr
    assert "12 rows" in run("add more.csv --force").stdout


@quiet
def test_classes_that_are_really_new_come_in():
    assert sealed(rows(**{"C": 6, "A": 6})).add(rows(12, **{"C++": 6, "A-": 6})).added == 12


def test_case_56_a_date_is_a_boundary():
    data = daily("2023-11-13", "2023-11-16")
    ledger = start(data, time="day", splits="train,test=2023-11-15")
    assert spans(ledger) == [("2023-11-13", "2023-11-14"), ("2023-11-15", "2023-11-16")]
    ledger.add(daily("2023-11-17", "2023-11-30", 4))
    assert spans(ledger)[1] == ("2023-11-15", "2023-11-30")
    ledger.set(splits="train,test=2023-11-25")
    ledger.add(daily("2023-12-01", "2023-12-01", 30))
    ledger.set(splits="train,test=2023-11-20")
    ledger.add(daily("2023-12-02", "2023-12-02", 31))
    assert spans(ledger)[1] == ("2023-11-25", "2023-12-02")


def test_dates_go_with_other_sizes_and_a_gap():
    data = daily("2023-01-01", "2023-12-31")
    ledger = start(data, time="day", splits="train,validation=1mo,test=2023-11-01", gap="2d")
    assert spans(ledger)[1:] == [("2023-10-01", "2023-10-29"), ("2023-11-01", "2023-12-31")]
    for day in ("2022-06-01", "2024-06-01"):
        with pytest.raises(InputError, match="cannot fill"):
            start(data, "other", time="day", splits=f"train,test={day}")
    with pytest.raises(UsageError, match="like 2024-12-31"):
        start(data, "other", time="day", splits="train,test=01/11/2023")


@pytest.mark.parametrize("is_old", [False, True])
def test_case_57_a_clone_is_whole_whatever_the_project_ignores(is_old):
    write("project/.gitignore", "*.parquet\n*.json\nversions/\n")
    ledger = sealed(rows(a=6, b=6), "project/splits")
    if is_old:
        write("project/splits/.gitignore", VALUES_IGNORED)
        ledger.add(rows(12, a=6, b=6))
    git = "git -c user.name=a -c user.email=a@example.com"
    steps = (
        f"cd project && {git} init && {git} add . && {git} commit -m a && {git} clone . ../clone"
    )
    subprocess.run(steps, shell=True, check=True, capture_output=True)
    assert freshsplit.open("clone/splits").verify().ok
    assert not Path("clone/splits/values").exists()


@quiet
def test_case_58_an_export_is_replaced_after_links_and_copies_changed_places():
    for n in range(12):
        write(f"photos/{n % 2}/{n}.bin", f"{n}")
    ledger = freshsplit.init("photos")
    ledger.export("data")
    for number, path in enumerate([*Path("data").rglob("*.bin")]):
        was_link, cached = path.is_symlink(), Path(write(f"cache/{number}", path.read_bytes()))
        path.unlink()
        shutil.copy(cached, path) if was_link else path.symlink_to(cached.absolute())
    ledger.export("data")
    next(Path("data/test").iterdir()).write_text("edited")
    with pytest.raises(LedgerError, match="has been changed"):
        ledger.export("data")


def test_case_62_an_interrupt_during_a_query_exits_with_130():
    program = """
import threading
from freshsplit._cli import main
from freshsplit._backends.duckdb import loading

def endless(db, *_):
    threading.Timer(0.5, print, ["running"], {"flush": True}).start()
    db.execute("SELECT sum(hash(range)) FROM range(1e15::BIGINT)").fetchall()

loading._read = endless
main()
"""
    save(rows(a=6, b=6), "rows.csv")
    with subprocess.Popen(
        [sys.executable, "-c", program, "init", "rows.csv"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        try:
            assert (process.wait(60), process.stderr.read()) == (130, b"")
        finally:
            process.kill()


def test_case_64_a_file_system_without_hard_links_works_if_it_has_locks(monkeypatch):
    def refuse(*_):
        raise OSError(errno.EPERM, os.strerror(errno.EPERM))

    monkeypatch.setattr(os, "link", refuse)
    ledger = sealed(rows(a=6, b=6), "with-locks")
    assert (ledger.add(rows(20, a=6)).version, ledger.verify().ok) == (2, True)
    with pytest.raises(FileExistsError):
        storage_at(ledger.path).create("versions/000002.json", b"")
    monkeypatch.setattr("fcntl.flock", refuse)
    with pytest.raises(LedgerError, match="neither hard links nor locks"):
        sealed(rows(a=6, b=6))
    assert not Path("splits").exists()


def test_case_64_a_repair_names_the_file_that_is_cut_off():
    (file,) = sealed(rows(a=6, b=6)).path.glob("moves/*")
    file.write_bytes(file.read_bytes()[:99])
    assert f"{file.name} is missing or damaged" in run("verify --repair", 3).stderr


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write anywhere")
def test_case_64_a_ledger_that_is_only_for_reading_is_named():
    ledger = sealed(rows(a=6, b=6))
    (ledger.path / "values").chmod(0o555)
    with pytest.raises(LedgerError, match=r"Permission denied\.\nCheck its .*permissions"):
        ledger.add(rows(12, a=6, b=6))


def test_case_66_advice_keeps_a_declared_group():
    data = rows(a=100, b=100).assign(patient=lambda rows: rows["id"] % 50)
    for goal in (None, "new-rows"):
        assert freshsplit.advise(data, group="patient", goal=goal).settings["group"] == ["patient"]
