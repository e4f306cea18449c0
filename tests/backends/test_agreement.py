"""The back ends give the same key tables, and so the same ledgers."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import freshsplit
from freshsplit._backends import open_backend
from freshsplit._batch.loaded import load
from freshsplit._model.runner import Runner
from freshsplit._operations.ingest.matching import match, prepare
from freshsplit._operations.ingest.request import first_batch
from freshsplit._store.snapshot import Snapshot
from tests.backends.scenes import SCENES, batch, outcome, state, steps
from tests.helpers import examples, quiet, save

pytestmark = pytest.mark.spark

FURTHER = {
    "near duplicates": {"id": "id", "content": "text", "duplicates": "near"},
    "labels in columns": {"id": "id", "label": ["odd", "third"]},
}


def key_table(file, settings, engine):
    """And the version that is to hold it, with the digests of its values."""
    sources, request = first_batch(file, settings)
    with open_backend(Snapshot(runner=Runner(engine))) as backend:
        admitted, choice = match(load(backend, sources), request)
        keyed, commit, _ = prepare(admitted, request, choice)
        rows = backend.index.db.execute(f"FROM {keyed.table.rows} ORDER BY line").fetchall()
        return rows, replace(commit, time=""), [keyed.digest(each, ()) for each in admitted.pieces]


@quiet
@pytest.mark.parametrize("scene", SCENES | FURTHER)
def test_both_make_the_same_key_table(on_spark, scene, monkeypatch):
    monkeypatch.setattr("secrets.token_hex", lambda _: "salt")
    data = batch(random := np.random.default_rng([*scene.encode()]), 0, 130)
    data = data.assign(odd=data["id"] % 2, third=data["id"] % 3 == 0)
    file, settings = save(data, f"rows.{random.choice(['csv', 'parquet'])}"), SCENES | FURTHER
    expected = key_table(file, settings[scene], "embedded")
    assert len(expected[0]) >= 134
    assert key_table(file, settings[scene], "spark") == expected


def scenes():
    for scene in SCENES:
        yield pytest.param(scene, marks=() if scene == "groups" else pytest.mark.exhaustive)


@pytest.mark.parametrize("run", range(examples(1)))
@pytest.mark.parametrize("scene", list(scenes()))
def test_both_engines_give_the_same_assignments_and_can_take_turns(on_spark, scene, run):
    random = np.random.default_rng([run, *scene.encode()])
    for step in steps(random, SCENES[scene], "embedded"):
        expected = outcome(step, "embedded", "embedded")
        assert outcome(step, "spark", "spark") == expected
        assert state("spark") == state("embedded")
    ledger = freshsplit.open("spark")
    assert ledger.version >= 4
    assert ledger.verify().ok
    assert all(path.is_dir() for path in Path("spark/values").glob("0*"))

    # The embedded engine goes on from what Spark wrote: it finds the same keys there.
    last = save(batch(random, 900, 40), "last.csv")
    ends = [
        outcome(lambda at, _: freshsplit.open(at).add(last), folder, None)
        for folder in ("spark", "embedded")
    ]
    assert ends[0] == ends[1]
    assert state("spark") == state("embedded")
