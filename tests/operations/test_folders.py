"""A folder of files as a batch, and class folders as an export."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import freshsplit
from freshsplit import InputError, LedgerError, UsageError
from tests.helpers import contents, places, quiet, rows, run, sizes, start, write


def fill(folder, first=0, count=8):
    for label in ("cat", "dog"):
        for number in range(first, first + count):
            write(f"{folder}/{label}/{label}{number % 8}.wav", f"{label == 'cat'} {number}")
    return folder


def listing(folder):
    found = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path for path in found}


@pytest.fixture
def ledger():
    write("sounds/.DS_Store", ""), write("sounds/cat/Thumbs.db", "")
    return freshsplit.init(fill("sounds"))


def test_the_ledger_keeps_paths_classes_and_digests_and_no_class_in_an_id(ledger):
    train = ledger.read("train")
    assert list(train.columns) == ["row_id", "path", "label", "digest"]
    assert [Path(path).parent.name for path in train["path"]] == list(train["label"])
    assert sizes(ledger) == [8, 4, 4]
    assert not any("cat" in id or "dog" in id for id in places(ledger))


@pytest.mark.parametrize("format", [None, "copies"])
def test_an_export_has_class_folders_except_where_it_is_sealed(ledger, format):
    ledger.export("out", format=format)
    assert [len(listing(f"out/train/{label}")) for label in ("cat", "dog")] == [4, 4]
    assert {path.is_symlink() for path in listing("out/train").values()} == {not format}
    told = [str(path.resolve().relative_to(Path.cwd())) for path in listing("out/test").values()]
    assert len(told) == 4
    assert not any(
        label in " ".join(told) + Path("out/test.csv").read_text() for label in ("cat", "dog")
    )
    listed = pd.read_csv("out/test.csv")
    said = ["cat" if "True" in Path("out", path).read_text() else "dog" for path in listed["path"]]
    assert ledger.score(listed.assign(prediction=said), split="test").value == 1


@quiet
def test_a_second_export_leaves_no_stale_file_and_deletes_no_foreign_one(ledger):
    ledger.export("out")
    write("out/train/cat/mine.txt", "mine")
    ledger.add(fill("more", first=8))
    ledger.export("out", unseal=True)
    sounds = [path.read_text() for name, path in listing("out").items() if name.endswith(".wav")]
    assert len(sounds) == len(set(sounds)) == 32
    ledger.export("out", format="csv")
    left = [name for name in listing("out") if "/" in name and not name.startswith(".sealed/")]
    assert left == ["train/cat/mine.txt"]
    ledger.export("out", format="csv", unseal=True)
    assert not Path("out/.sealed").exists()
    assert len(listing("sounds")) == 18


def test_an_export_refuses_folders_and_files_that_are_not_its_own(ledger):
    before = contents("sounds")
    write("out/train/cat/mine.txt", "mine")
    with pytest.raises(LedgerError, match="did not make it"):
        ledger.export("out")
    ledger.export("other")
    shutil.rmtree("other/train/cat")
    Path("other/train/cat").symlink_to(Path("sounds/cat").absolute())
    with pytest.raises(LedgerError, match="did not make it"):
        ledger.export("other")
    assert contents("sounds") == before


@quiet
def test_sync_follows_files_that_are_moved_changed_and_deleted(ledger):
    Path("sounds/cat/cat0.wav").rename("sounds/dog/cat0.wav")
    Path("sounds/cat/cat1.wav").unlink()
    write("sounds/cat/cat2.wav", "changed")
    with pytest.raises(InputError, match=r"cannot be read|changed after"):
        ledger.export("out")
    change = ledger.add("sounds", sync=True)
    assert (change.corrected, change.removed, change.added) == (1, 2, 1)
    assert sum(ledger.export("out").rows.values()) == 15


@quiet
def test_equal_files_stay_together_and_are_no_corrections():
    for number in range(12):
        write(f"sounds/cat/copy{number}.wav", "the same")
    ledger = freshsplit.init(fill("sounds", count=8), sealed="none")
    with_copies = [
        name for name in ledger.status().splits if ledger.read(name)["digest"].duplicated().any()
    ]
    assert len(with_copies) == 1
    assert not ledger.add("sounds", sync=True).changed


def test_restore_finds_a_folder_that_has_moved(ledger):
    Path("sounds").rename("elsewhere")
    run("restore elsewhere")
    assert all(Path(path).is_file() for path in ledger.read("train")["path"])
    assert (ledger.version, ledger.verify().ok) == (1, True)


def test_folders_named_for_splits_can_be_adopted():
    fill("data/train"), fill("data/val", first=8, count=2)
    run("init data --split-column split")
    assert {name: s.rows for name, s in freshsplit.open().status().splits.items()} == {
        "train": 16,
        "validation": 4,
    }


@quiet
def test_a_class_cannot_lead_out_of_the_export(ledger):
    fixed = ledger.read("train").head(1).assign(label="../../up")
    ledger.add(fixed, update=True)
    ledger.export("out")
    assert Path("out/train/%2E.%2F..%2Fup").is_dir()


def test_a_table_has_no_class_folders():
    with pytest.raises(UsageError, match="folder of files"):
        start(rows(a=8)).export("out", format="links")
