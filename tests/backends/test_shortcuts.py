"""What makes large data fast changes no result. Here the shortcuts are taken on small data."""

import shutil
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import freshsplit
from freshsplit._keys import index
from freshsplit._model.commit import Column
from freshsplit._operations.ingest import row_keys
from freshsplit._placement import counted_rows
from freshsplit._sql import connection, forms
from freshsplit._store.cache import read_cache
from freshsplit._store.storage import storage_at
from freshsplit._store.versions import read_snapshot
from tests.backends.scenes import SCENES, batch, outcome, state, steps
from tests.helpers import ALL, examples, ids, places, quiet, rows, run, save, start

CACHE = Path("splits/values/cache2")


def as_if_large(patch):
    patch.setattr("freshsplit._operations.maintain.caching.FEW_ROWS", 0)
    patch.setattr("freshsplit._backends.duckdb.parquet.LARGE", 0)
    patch.setattr("freshsplit._sql.repeats.MOST_SORTED", 100)
    patch.setattr("freshsplit._batch.comparison.MANY", 0)
    patch.setattr("freshsplit._sql.sql.MANY_ROWS", 0)
    patch.setattr("freshsplit._batch.samples._FEW", 1)


@pytest.fixture
def large(monkeypatch):
    as_if_large(monkeypatch)


@pytest.mark.parametrize("turn", range(examples(1)))
@pytest.mark.parametrize("scene", SCENES)
def test_the_cache_and_counted_rows_change_no_assignment(scene, turn):
    for step in steps(np.random.default_rng([turn, 1, *scene.encode()]), SCENES[scene], "plain"):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(
                counted_rows, "part", lambda _, rows, *__: [counted_rows.Share(rows, "true")]
            )
            expected = outcome(step, "plain", None)
        shutil.rmtree("plain/values/cache2", ignore_errors=True)
        with pytest.MonkeyPatch.context() as patch:
            as_if_large(patch)
            assert outcome(step, "splits", None) == expected
        assert state("splits") == state("plain")
    assert list(CACHE.glob("*.parquet"))
    assert freshsplit.open().verify().ok


@quiet
@pytest.mark.parametrize("scene", SCENES)
def test_split_agrees_with_init_though_its_keys_are_quicker(large, scene):
    data = batch(np.random.default_rng(3), 0, 400).drop_duplicates()
    data.iloc[:3, data.columns.get_loc("x")] = [0.0, -0.0, np.nan]
    pq.write_to_dataset(
        pa.table(data.reset_index(drop=True)), "in", max_rows_per_file=150, row_group_size=50
    )
    export = freshsplit.split("in", out="out", **SCENES[scene])
    ledger = freshsplit.init("in", sealed="none", **SCENES[scene])
    for name in ALL:
        expected = ledger.read(name).drop(columns="row_id", errors="ignore")
        pd.testing.assert_frame_equal(pd.read_parquet(export.files[name]), expected)


@settings(max_examples=examples(20))
@given(
    st.lists(
        st.tuples(
            st.integers(-(2**63), 2**63 - 1) | st.none(),
            st.floats() | st.integers(-(10**17), 10**17).map(float) | st.none(),
            st.datetimes() | st.dates().map(lambda day: datetime(*day.timetuple()[:3])),
            st.text("aZ 0.1-e\tß") | st.sampled_from(["True", "FALSE ", "2024-01-01T00:00"]),
        ),
        min_size=10,
    )
)
def test_the_short_ways_to_a_form_give_the_form_of_the_text(lines):
    types = {
        "integer": pa.int64(),
        "number": pa.float64(),
        "time": pa.timestamp("us"),
        "text": pa.string(),
    }
    columns = [Column(at, str(type), kind) for at, (kind, type) in enumerate(types.items())]
    cells = map(pa.array, zip(*lines, strict=True), types.values())
    with connection.connect() as db:
        db.register("given", pa.table([*cells], names=["c0", "c1", "c2", "c3"]))
        for step, way in (
            ("value_form", "value_form({})"),
            (forms.FOLDED, "folded_form(value_form({}))"),
            (forms.ROUNDED, "rounded_form({})"),
        ):
            long = f"to_json([{', '.join(way.format(forms.as_text(c)) for c in columns)}])::VARCHAR"
            quick = f"to_json({forms.list_of_forms(columns, step)})::VARCHAR"
            found = db.sql(f"SELECT {quick}, {long} FROM given")
            for short, expected in found.fetchall():
                assert short == expected


def test_segments_stay_few_and_an_add_writes_little(large):
    ledger = start(rows(a=3000, b=3000))
    (first,) = (path for path in CACHE.glob("*.parquet") if pq.read_metadata(path).num_rows == 6000)
    for number in range(12):
        ledger.add(rows(6000 + 10 * number, a=5, b=5))
    assert first.exists()
    assert len(list(CACHE.glob("*.parquet"))) <= 5


@pytest.mark.parametrize("harm", [Path.unlink, lambda path: path.write_bytes(b"{")])
def test_a_cache_that_is_damaged_is_passed_over_and_made_again(large, harm):
    start(rows(a=50, b=50))
    names = [path.name for path in CACHE.iterdir()]
    expected = freshsplit.open(shutil.copytree("splits", "whole"))
    expected.add(rows(100, a=20))
    for number, name in enumerate(names):
        ledger = freshsplit.open(shutil.copytree("splits", str(number)))
        harm(ledger.path / "values/cache2" / name)
        assert ledger.status() == freshsplit.open().status()
        ledger.add(rows(100, a=20))
        assert places(ledger) == places(expected)
        assert read_cache(read_snapshot(storage_at(ledger.path))).version == 2


def test_the_cache_of_another_history_is_not_used(large):
    ledger = start(rows(a=50, b=50))
    shutil.copytree("splits", "fork")
    shutil.copytree("splits", "same")
    freshsplit.open("fork").add(rows(100, a=30))
    for each in (ledger, freshsplit.open("same")):
        each.add(rows(200, b=10))
    shutil.rmtree(CACHE)
    shutil.copytree("fork/values/cache2", CACHE)
    assert ledger.status().rows == sum(batch.rows for batch in ledger.status().batches) == 110
    for each in (ledger, freshsplit.open("same")):
        each.add(rows(100, a=30))
    assert places(ledger) == places(freshsplit.open("same"))


def test_a_purge_leaves_nothing_in_the_cache(large):
    data = rows(a=20, b=20).assign(name=[f"person {n}" for n in range(40)])
    start(data).remove(7, purge=True)
    held = "".join(str(pq.read_table(path).to_pydict()) for path in CACHE.glob("*.parquet"))
    assert "person 8" in held
    assert "person 7" not in held


def test_a_file_that_changes_while_it_is_read_is_refused(large, monkeypatch):
    with_keys = row_keys.with_keys

    def meanwhile(*arguments):
        save(rows(a=30, b=30)[::-1], "1.parquet")
        return with_keys(*arguments)

    monkeypatch.setattr(row_keys, "with_keys", meanwhile)
    save(rows(a=30, b=30), "1.parquet")
    with pytest.raises(freshsplit.InputError, match="changed while it was being read"):
        start("1.parquet")
    assert not Path("splits").exists()


def test_the_memory_limit_reaches_the_engine_and_is_not_stored(monkeypatch):
    limits, connect = set(), index.connect
    monkeypatch.setattr(index, "connect", lambda limit: limits.add(limit) or connect(limit))
    run(f"init {save(rows(a=20), '1.csv')} --id id --memory-limit 0.5GB")
    run(f"add {save(rows(20, a=20), '2.csv')} --memory-limit 500mb")
    assert limits == {5 * 10**8}
    assert len(ids(freshsplit.open())) == 10
    assert None in limits
    assert "of 100MB or more" in run("export out --memory-limit 2", 2).stderr
