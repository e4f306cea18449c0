"""What is particular to the Spark engine."""

from datetime import UTC, date, datetime

import pytest
from pyspark.sql import DataFrame

import freshsplit
from freshsplit import LedgerError, UsageError
from tests.helpers import ALL, contents, guesses, ids, places, rows, run, save, start, write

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


def test_only_counts_reach_the_driver(spark, monkeypatch):
    first, second, received = frame(spark, 0, 3000), frame(spark, 3000, 3000), []
    for name in ("collect", "toArrow"):

        def noted(self, method=getattr(type(first), name)):  # noqa: B008
            received.append(len(result := method(self)))
            return result

        monkeypatch.setattr(type(first), name, noted)
    ledger = freshsplit.init(first, id="id", label="label", content="tags")
    ledger.add(second)
    ledger.export("out")
    train = ledger.read("train")
    assert 0 < max(received) < 500
    assert isinstance(train, DataFrame)
    assert sorted(row.id for row in train.collect()) == ids(freshsplit.open(), "train")


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("remove 1", "remove"),
        ("verify", "verify"),
        ("add 1.csv --update", "--update"),
        ("export out --format xlsx", "workbooks"),
        ("init 1.csv --ledger other --duplicates near", "--duplicates near"),
        ("init 1.csv --ledger other --split-column label", "--split-column"),
        ("init files --ledger other", "a folder of files"),
    ],
)
def test_what_spark_cannot_do_is_refused_by_name(on_spark, line, name):
    start(save(rows(a=20), "1.csv"))
    write("files/a/1.png", "a")
    before = {path: held for path, held in contents().items() if held}
    assert f"The Spark engine cannot do {name}" in run(f"{line} --engine spark", 2).stderr
    assert {path: held for path, held in contents().items() if held} == before


def test_scoring_is_refused_and_counts_no_look(on_spark):
    start(data := rows(a=20, b=20))
    with pytest.raises(UsageError, match="cannot do score"):
        freshsplit.open(engine="spark").score(guesses(data), name="model")
    assert freshsplit.open().leaderboard() == []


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
