"""The back ends give the same key tables, and so the same ledgers."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import freshsplit
from freshsplit._backends import open_backend
from freshsplit._batch.loaded import load
from freshsplit._model.runner import Runner
from freshsplit._operations.contest.opening import open_contest
from freshsplit._operations.ingest.matching import match, prepare
from freshsplit._operations.ingest.request import first_batch
from freshsplit._store.snapshot import Snapshot
from tests.backends.scenes import SCENES, batch, outcome, state, steps
from tests.evaluation import QUESTIONS, answers, chat
from tests.helpers import examples, quiet, rows, save

pytestmark = pytest.mark.spark

FURTHER = {
    "near duplicates": {"id": "id", "content": "text", "duplicates": "near"},
    "labels in columns": {"id": "id", "label": ["odd", "third"]},
    "chats and nested fields": {
        "id": "meta.id",
        "label": "chat[-1].content",
        "stratify": "meta.tags",
    },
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
    if "nested" in scene:
        data = data.assign(
            meta=[{"id": int(n), "tags": ["a", "b"][n % 2 :]} for n in data["id"]],
            chat=[
                chat(text, f"reply {n}") for n, text in zip(data["id"], data["text"], strict=True)
            ],
        )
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


@quiet
def test_they_agree_on_labels_in_columns_and_on_a_served_ledger(on_spark):
    data = rows(a=200).drop(columns="label")
    data = data.assign(sport=data["id"] % 2, money=(data["id"] % 3 == 0) * 1)
    data["plays"] = data["sport"].map({0: "never", 1: "often"})
    data["earns"] = data["money"].map({0: "little", 1: "much"})
    first, second = save(data[:120], "first.csv"), save(data[120:], "second.csv")
    for engine in ("embedded", "spark"):
        ledger = freshsplit.init(first, engine, id="id", label=["sport", "money"], engine=engine)
        open_contest(Path(engine), None, True, True, force=True)
        ledger.add(second)
    assert state("spark") == state("embedded")
    assert ledger.read("test").columns == ["id", "x"]


@quiet
def test_spark_keeps_a_reply_back_and_scores_answers(on_spark):
    talks = list(map(chat, QUESTIONS["question"], QUESTIONS["answer"]))
    file = save(QUESTIONS[["id"]].assign(chat=talks), "rows.parquet")
    ledger = freshsplit.init(file, id="id", label="chat[-1].content", engine="spark")
    assert {len(row["chat"]) for row in ledger.read("test").collect()} == {2}
    assert ledger.score(save(answers(), "run.csv")).value == 1
