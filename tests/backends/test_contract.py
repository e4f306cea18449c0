"""What every engine has to do."""

import json
import shutil
from datetime import datetime
from decimal import Decimal
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import freshsplit
from freshsplit import FreshsplitWarning, InputError
from tests.helpers import (
    ALL,
    by_class,
    contents,
    crossing,
    daily,
    grouped,
    ids,
    moved,
    parts_of,
    places,
    quiet,
    rows,
    run,
    save,
    sealed,
    sentences,
    sizes,
    start,
    write,
)


def table(path, read):
    """An exported file, or folder of parts."""
    parts = sorted(Path(path).iterdir()) if Path(path).is_dir() else [path]
    return pd.concat(map(read, parts), ignore_index=True)


def test_a_split_is_balanced_and_old_rows_only_move_down(engine):
    ledger = start(save(rows(a=140, b=60), "1.parquet"), splits="80/10/10", engine=engine)
    assert by_class(ledger) == {"a": [112, 14, 14], "b": [48, 6, 6]}
    before = places(freshsplit.open())
    change = ledger.add(
        save(rows(150, b=50).pipe(lambda r: pd.concat([r, rows(200, a=70, b=30)])), "2.csv")
    )
    assert (change.added, change.skipped) == (100, 50)
    assert by_class(ledger) == {"a": [168, 21, 21], "b": [72, 9, 9]}
    after = places(freshsplit.open())
    assert all(ALL.index(after[id]) <= ALL.index(place) for id, place in before.items())
    assert after != after | before
    assert not ledger.add("2.csv").changed
    assert freshsplit.open().verify().ok


def test_a_refresh_replaces_the_rows_that_looks_are_owed(engine):
    ledger = sealed(rows(a=550), splits="60/20/20", reserve=50, engine=engine)
    assert len(ledger.read("test", unseal=True, frame="pandas")["label"]) == 100
    assert moved(ledger.refresh()) == {
        ("reserve", "test"): 10,
        ("test", "validation"): 10,
        ("validation", "train"): 10,
    }


def test_groups_and_duplicates_stay_together_along_a_chain(engine):
    data = grouped(*["ab"] * 100)
    data.loc[1:78:2, "x"] = data["x"][2:79:2].to_numpy()  # each of 40 groups is tied to the next
    with pytest.warns(FreshsplitWarning, match="Labels disagree within 39 sets"):
        start(data, group="group", content="x", engine=engine)
    found = data.assign(split=data["id"].astype(str).map(places(freshsplit.open())))
    assert found.groupby("group")["split"].nunique().max() == 1
    assert found["split"][:80].nunique() == 1
    assert found["split"].nunique() == 3


def test_time_puts_the_latest_rows_highest(engine):
    data = daily("2024-01-01", "2024-04-09")
    ledger = start(data, time="day", splits="80/10/10", engine=engine)
    assert ids(freshsplit.open()) == list(range(90, 100))
    ledger.add(daily("2024-04-10", "2024-04-19", 100))
    assert ids(freshsplit.open()) == list(range(99, 110))


def test_rows_come_out_as_they_went_in_and_a_sealed_split_hides_its_labels(engine):
    data = rows(a=100, b=100).assign(**{"a.b `c` {d}": "007", "when": datetime(2024, 3, 31, 2, 30)})
    ledger = sealed(data.iloc[::-1], engine=engine)
    train = ledger.read("train", frame="pandas")
    expected = data.iloc[::-1][data["id"].isin(train["id"])[::-1]].reset_index(drop=True)
    pd.testing.assert_frame_equal(train, expected, check_dtype=False)
    for format, read in {
        "csv": lambda path: pd.read_csv(path, dtype={"a.b `c` {d}": str}),
        "parquet": pd.read_parquet,
    }.items():
        export = ledger.export("out", format=format)
        assert sorted(path.name for path in Path("out").glob("[a-z]*")) == sorted(
            f"{name}.{format}" for name in ALL
        )
        assert list(table(export.files["train"], read)["id"]) == list(train["id"])
        test = table(export.files["test"], read)
        assert list(test["id"]) == ids(freshsplit.open())
        assert list(test) == ["id", "x", "a.b `c` {d}", "when"]
        assert set(test["a.b `c` {d}"]) == {"007"}
    assert ledger.assignments(frame="pandas").equals(freshsplit.open().assignments())


def test_batches_of_other_types_and_columns_read_as_one_table(engine):
    lines = [{"id": n, "label": "a", "x": n, "tree": {"k": [n]}} for n in range(20)]
    first = write("1.jsonl", "\n".join(map(json.dumps, lines)))
    ledger = start(first, splits="80/20", content="x", engine=engine)
    later = {"id": [20], "label": ["a"], "x": [0.5], "price": [Decimal("1.10")]}
    with pytest.warns(FreshsplitWarning):
        ledger.add(pa.table(later | {"small": pa.array([200], pa.uint8())}), to="train")
    found = ledger.read("train", frame="arrow").to_pylist()
    assert found == freshsplit.open().read("train", frame="arrow").to_pylist()
    assert (found[-1]["x"], found[-1]["price"], found[-1]["small"]) == (0.5, Decimal("1.10"), 200)
    out = table(ledger.export("out").files["train"], lambda path: pd.read_json(path, lines=True))
    assert out["tree"][0] == {"k": [out["id"][0]]}


def test_the_command_splits_a_folder_of_parts_without_a_ledger(engine):
    data = rows(a=120, b=80)
    pq.write_to_dataset(pa.table(data), "in [1]", partition_cols=["label"])
    result = run(f"split 'in [1]' --id id --label label --out out --json --engine {engine}")
    assert json.loads(result.stdout)["rows"] == {"train": 100, "validation": 50, "test": 50}
    start(data)
    for name in ALL:
        found = table(f"out/{name}.parquet", pd.read_parquet)
        assert sorted(found["id"]) == ids(freshsplit.open(), name)
        assert list(found["label"]) == list(data["label"][found["id"]])


@pytest.mark.parametrize(
    ("batch", "message"),
    [
        (rows(0, b=1), 'id 0: label was "a", is "b"'),
        (pd.concat([rows(90, a=1), rows(90, b=1)]), 'id 90: label is both "a" and "b"'),
        (rows(90, a=2).assign(id=[90, None]), 'id column "id" is empty in 1 row'),
        (rows(), "has no rows"),
    ],
)
def test_a_bad_batch_is_refused_and_nothing_is_written(engine, batch, message):
    start(rows(a=40))
    name, before = save(batch, "bad.parquet"), contents()
    with pytest.raises(InputError, match=message):
        freshsplit.open(engine=engine).add(name)
    assert contents() == before


def test_without_ids_a_repeat_is_skipped_unless_appended(engine):
    data = rows(a=30, b=30).drop(columns="id")
    with pytest.warns(FreshsplitWarning, match="Skipped 10 rows"):
        assert not freshsplit.init(data, label="label").add(data[:10]).changed
    ledger = freshsplit.open(engine=engine)
    assert ledger.add(data[:10], append=True, name="again").added == 10
    with pytest.warns(FreshsplitWarning, match="already a batch"):
        assert not ledger.add(data[:10], append=True, name="again").changed
    assert sum(id.endswith("-2") for id in places(freshsplit.open())) == 10


def test_what_an_engine_wrote_can_be_verified_purged_and_restored(engine):
    start(save(rows(a=100, b=100), "1.csv"), engine=engine)
    ledger, train = freshsplit.open(), freshsplit.open().read("train")
    shutil.copytree("splits", "copy")
    part = next(path for path in Path("splits/values").rglob("0*.parquet") if path.is_file())
    part.write_bytes(part.read_bytes()[::-1])
    assert [problem.kind for problem in ledger.verify().problems] == ["changed"]
    assert ledger.restore("1.csv").restored == ("1.csv",)
    assert ledger.verify().ok
    assert ledger.read("train").equals(train)

    copy = freshsplit.open("copy")
    assert copy.remove(train["id"][0], purge=True).purged == 1
    assert len(list(Path("copy/values").glob("0*"))) == 1
    assert copy.verify().ok
    assert sizes(copy) == [99, 50, 50]


@quiet
def test_the_text_is_the_example_and_a_purged_row_stays_out(engine):
    data = rows(a=30, b=30).assign(text=sentences(20) * 3, line=range(60)).drop(columns="x")
    ledger = start(data, engine=engine)
    assert ledger.status().settings["counters"] == ["line"]
    assert crossing(parts_of(freshsplit.open()), "text") == 0
    freshsplit.open().remove([7], purge=True)
    assert not ledger.add(data).changed
