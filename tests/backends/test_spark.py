"""What is particular to the Spark engine."""

import os
import shutil
import subprocess
import sys
from datetime import UTC, date, datetime
from pathlib import Path

import pytest
from pyspark.sql import DataFrame
from pyspark.sql import functions as f

import freshsplit
from freshsplit import LedgerError, UsageError
from freshsplit._backends.spark.backend import SparkBackend
from tests.backends.scenes import state
from tests.helpers import ALL, guesses, ids, places, quiet, rows, run, save, start, write

pytestmark = pytest.mark.spark
SCHEMA = "id int, label string, at timestamp, day date, tags array<string>, nothing string"


def frame(spark, first, count):
    moment = datetime(2024, 5, 1, 12, tzinfo=UTC)
    lines = [
        (n, "ab"[n % 2], moment, date(2024, 1, 1 + n % 28), [str(n)], None)
        for n in range(first, first + count)
    ]
    return spark.createDataFrame(lines, SCHEMA).repartition(3)


def test_split_takes_and_returns_spark_frames(spark):
    given = frame(spark, 0, 200)
    parts = freshsplit.split(given, id="id", label="label")
    assert [part.dtypes for part in parts] == [given.dtypes] * 3
    assert sorted(row for part in parts for row in part.collect()) == sorted(given.collect())
    expected = freshsplit.split(given.toArrow(), id="id", label="label")
    assert [sorted(row.id for row in part.collect()) for part in parts] == [
        sorted(part["id"].to_pylist()) for part in expected
    ]


def test_only_keys_labels_and_samples_reach_the_driver(spark, monkeypatch):
    first, second = (frame(spark, at, 6000).withColumn("note", f.lit("wide")) for at in (0, 6000))
    scan, received = SparkBackend.scan, []

    def noted(backend, queries):
        table = scan(backend, queries)
        query = f"SELECT count(*) FROM {table} AS rows WHERE contains(rows::VARCHAR, 'wide')"
        received.extend(backend.index.db.execute(query).fetchall()[0])
        return table

    monkeypatch.setattr(SparkBackend, "scan", noted)
    ledger = freshsplit.init(first, id="id", label="label", content="tags")
    ledger.add(second)
    ledger.export("out")
    train = ledger.read("train")
    assert 0 < sum(received) < 2500
    assert isinstance(train, DataFrame)
    assert sorted(row.id for row in train.collect()) == ids(freshsplit.open(), "train")
    assert (
        ledger.assignments().toArrow().to_pylist() == ledger.assignments(frame="arrow").to_pylist()
    )


@quiet
def test_every_command_that_changes_or_scores_a_ledger_runs_on_it(on_spark, monkeypatch):
    monkeypatch.setattr("freshsplit._batch.comparison.MANY", 50)
    data = rows(a=60, b=60).assign(part=["train", "train", "val", "test"] * 30, note="n")
    data["id"] = data["label"] + "-" + data["id"].astype(str)  # so a seal has to rename them
    save(data, "1.parquet")
    save(data[:5].assign(label="b").drop(columns="note"), "fix.csv")
    save(data[3:].assign(x=data["x"].where(data.index != 9, -1)), "all.parquet")
    save(guesses(data, data["id"][::7]), "guesses.csv")
    lines = [
        "init 1.parquet --id id --label label --split-column part",
        "add fix.csv --update",
        "add all.parquet --sync",
        "remove a-20 b-100 --purge",
        "score guesses.csv --name first --split test",
        "verify",
    ]
    monkeypatch.setattr("secrets.token_hex", lambda _: "salt")
    for line in lines:
        told = [run(f"{line} --ledger {at} --engine {at}").stdout for at in ("embedded", "spark")]
        assert told[0].replace("embedded", "spark") == told[1]
    expected, ledger = freshsplit.open("embedded"), freshsplit.open("spark", engine="spark")
    assert state("spark") == state("embedded")
    shutil.rmtree("spark/values")
    assert not ledger.restore(["1.parquet", "fix.csv", "all.parquet"]).missing
    assert ledger.verify().ok
    both = ["test", "train"]
    assert ledger.read(both).toArrow().to_pylist() == expected.read(both, frame="arrow").to_pylist()


@pytest.mark.skipif(
    os.geteuid() != 0 or not shutil.which("setpriv"), reason="needs root and setpriv"
)
def test_executors_may_run_as_another_user(spark, monkeypatch):
    """They may read anything, so that they can start this Python, and write only as nobody."""
    caps = "--inh-caps +dac_read_search --ambient-caps +dac_read_search"
    user = f"setpriv --reuid 65534 --regid 65534 --clear-groups {caps}"
    script = Path(write("python", f'#!/bin/sh\numask 077\nexec {user} {sys.executable} "$@"\n'))
    script.chmod(0o755)
    if subprocess.run([script.absolute(), "-c", ""]).returncode:
        pytest.skip("this machine does not let a process keep that capability")
    monkeypatch.setattr(spark.sparkContext, "pythonExec", str(script.absolute()))
    ledger = start(save(rows(a=40, b=40), "1.csv"), engine="spark")
    assert ledger.export("out").rows == {"train": 40, "validation": 20, "test": 20}
    (folder,) = Path("splits/values").glob("0*")
    for each in (folder, Path("out/train.csv")):
        assert {part.stat().st_uid for part in each.iterdir()} == {65534}
        assert each.stat().st_mode == Path("splits").stat().st_mode


def test_a_failing_task_leaves_no_version(spark):
    before = places(start(frame(spark, 0, 40).toArrow()))
    broken = frame(spark, 40, 10).selectExpr("id", "raise_error('no such row') AS label")
    with pytest.raises(LedgerError, match=r"Spark stopped, and nothing was changed.*no such row"):
        freshsplit.open().add(broken)
    assert places(freshsplit.open()) == before
    assert set(before.values()) == set(ALL)


def test_another_master_than_the_active_one_is_refused(spark):
    with pytest.raises(UsageError, match="is active"):
        freshsplit.split(save(rows(a=20), "1.csv"), master="local[7]")
