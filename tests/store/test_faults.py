"""Writers that are killed, that run out of disk, and that run at once."""

import os
import re
import shutil
import signal
from itertools import count
from pathlib import Path

import pytest

import freshsplit
from tests.helpers import contents, places, quiet, rows
from tests.store import faults
from tests.store.faults import state
from tests.store.memory import Memory

pytestmark = [quiet, pytest.mark.skipif(os.name != "posix", reason="needs fork and SIGKILL")]


def prepare(change, folder):
    if change == "init":
        return folder.mkdir()
    ledger = faults.CHANGES["init"](folder)
    if change == "restore":
        shutil.rmtree(folder / "values")
    if change == "repair":
        shutil.copytree(folder, "theirs")
        freshsplit.open("theirs").refresh(rows=2)
        freshsplit.open("theirs").refresh(rows=2)
        ledger.set(tolerance=2)
        for name in ("receipts", "moves"):
            shutil.copytree(f"theirs/{name}", folder / name, dirs_exist_ok=True)
    return None


def shape(files, before):
    """Equal for faults that leave the same files, but for their random names and times."""
    names = ((re.sub("[0-9a-f]{8,}", "", str(path)), path) for path in files)
    return tuple(
        sorted((name, files[at] == before.get(at), len(files[at] or "")) for name, at in names)
    )


@pytest.mark.parametrize("change", faults.CHANGES)
def test_a_fault_at_any_write_to_the_storage_leaves_the_old_version_or_the_new(change, monkeypatch):
    prepare(change, start := Path("start"))
    files = contents(start).items()
    before = {path.relative_to(start).as_posix(): held for path, held in files if held is not False}
    folder, make = Path("ledger").absolute(), faults.CHANGES[change]

    def use(files, fails_at=None):
        storage = Memory(folder, files, fails_at)
        monkeypatch.setattr("freshsplit._store.storage.Disk", lambda _: storage)
        return storage

    whole, old = use(before), state(folder)
    make(folder)
    new = state(folder)
    assert old != new
    assert not folder.exists()

    # A kill leaves the files as they were after some write. A full disk lets the writer tidy up.
    ends = [(files, None) for files in whole.states]
    for step in range(2 * len(whole.states)):
        storage, error = use(before, step), None
        try:
            make(folder)
        except freshsplit.LedgerError as raised:
            error = str(raised)
        assert storage.has_failed
        assert error is None or "No space left" in error
        ends.append((storage.files, error is None))

    outcomes = set()
    for files, is_done in {(shape(end[0], before), end[1]): end for end in ends}.values():
        storage, found = use(files), state(folder)
        assert found in ([new] if is_done else [old, new])
        assert isinstance(found, str) or freshsplit.open(folder).verify().ok
        if is_done is False and found == old and change not in ("restore", "repair"):
            assert files == before
        if found == old or change == "purge":
            make(folder)
            assert state(folder) == new
        if change == "purge":
            assert (
                len([name for name in storage.files if re.match(r"values/.*parquet$", name)]) == 1
            )
        outcomes.add(found == new)
    assert outcomes == {False, True}


def real_faults():
    for change in faults.CHANGES:
        for fault in ("kill", "full disk"):
            is_usual = (change, fault) in (("add", "kill"), ("purge", "kill"))
            yield pytest.param(change, fault, marks=() if is_usual else pytest.mark.exhaustive)


@pytest.mark.parametrize(("change", "fault"), list(real_faults()))
def test_a_fault_at_any_file_operation_leaves_the_old_version_or_the_new(
    processes, change, fault, record_property
):
    start, folder = Path("start").absolute(), Path("ledger").absolute()
    prepare(change, start)
    faults.CHANGES[change](shutil.copytree(start, "end"))
    old, new, outcomes, checked = state(start), state("end"), [], {}
    assert old != new
    for step in count():
        shutil.rmtree(folder, ignore_errors=True)
        before = contents(shutil.copytree(start, folder))
        writer = processes.Process(target=faults.run, args=(change, str(folder), fault, step))
        writer.start()
        writer.join()
        if writer.exitcode == faults.NO_SUCH_STEP:
            break
        allowed = [-signal.SIGKILL] if fault == "kill" else [faults.DONE, faults.REFUSED]
        assert writer.exitcode in allowed, step
        if (left := (writer.exitcode, *shape(contents(folder), before))) in checked:
            outcomes.append(checked[left])
            continue
        found = state(folder)
        assert found in ([new] if writer.exitcode == faults.DONE else [old, new]), step
        if not isinstance(found, str):
            assert freshsplit.open(folder).verify().ok, step
        if (
            writer.exitcode == faults.REFUSED
            and found == old
            and change not in ("restore", "repair")
        ):
            assert {p: c for p, c in contents(folder).items() if c} == {
                p: c for p, c in before.items() if c
            }, step
        if found == old or change == "purge":
            faults.CHANGES[change](folder)
            assert state(folder) == new, step
        if change == "purge":
            assert len([*(folder / "values").rglob("*.parquet")]) == 1, step
        outcomes.append(checked.setdefault(left, found == new))
    assert set(outcomes) == {False, True}
    record_property("faults", f"{len(outcomes)} operations, {sum(outcomes)} after the commit")


@pytest.mark.parametrize("locks", [True, False])
def test_eight_processes_adding_at_once_lose_nothing_and_a_reader_sees_whole_versions(
    processes, locks
):
    ledger = freshsplit.init(rows(a=10, b=10), id="id", label="label", sealed="none")
    writers = [
        processes.Process(target=faults.add_many, args=(str(ledger.path), 100 * n, locks))
        for n in range(1, 9)
    ]
    for writer in writers:
        writer.start()
    while any(writer.is_alive() for writer in writers):
        assert len(ledger.read(["train", "validation", "test"])) % 10 == 0
    assert [writer.exitcode for writer in writers] == [0] * 8
    assert (ledger.version, len(places(ledger))) == (25, 260)
    assert ledger.verify().ok
