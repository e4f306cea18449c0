"""A ledger in a bucket does what one on a disk does."""

import json
import os
import pickle
import shutil
from pathlib import Path

import pandas as pd
import pytest

import freshsplit
from freshsplit import InputError, LedgerError, UsageError
from tests.buckets.bucket import client
from tests.buckets.servers import KEY, SECRET
from tests.docs.pages import blocks
from tests.helpers import ALL, contents, guesses, holds, places, quiet, rows, run, save, sealed
from tests.server.contests import in_process


def with_notes(start, count):
    return rows(start, a=count // 2, b=count // 2).assign(
        note=lambda r: "note" + r["id"].map("{}x".format)
    )


@quiet
def test_every_command_gives_what_it_gives_on_a_disk(bucket):
    first, second = with_notes(0, 120), with_notes(200, 60)
    second.loc[30:, "label"] = None
    for name, frame in {"1.csv": first, "2.csv": second, "p.csv": guesses(first)}.items():
        bucket.put(f"in/{name}", Path(save(frame, name)).read_bytes())
    lines = [
        "init {}1.csv --id id --label label --reserve 10",
        "score {}p.csv --split test --name one",
        "compare one {}p.csv --split test --name one --name two",
        *("look --times 2", "refresh", "tag first", "add {}2.csv", "pick 6", "set --tolerance 2"),
        *("remove 1 2", "remove 3 --purge", "restore", "verify --repair", "status", "log"),
        *("diff first", "why 7", "assignments", "leaderboard", "audit", "advise {}1.csv"),
    ]
    for line in lines:
        here = run(f"{line.format('')} --json").stdout
        bucket.go_cold()
        there = run(
            f"{line.format(f'{bucket.url}/in/')} --json --ledger '{bucket.url}/é 1%'"
        ).stdout
        assert _timeless(there.replace(f"{bucket.url}/in/", "")) == _timeless(here), line
    ledger = freshsplit.open(f"{bucket.url}/é 1%/")
    assert ledger.path == f"{bucket.url}/é 1%"
    assert pickle.loads(pickle.dumps(ledger)).read(ALL).equals(freshsplit.open().read(ALL))
    assert len([*ledger.cv(3).split(ledger.read(["train", "validation"]))]) == 3
    assert ledger.report(f"{bucket.url}/report.html").file == f"{bucket.url}/report.html"
    assert b"<html" in bucket.get("report.html")
    assert sorted(map(str, Path().iterdir())) == ["1.csv", "2.csv", "p.csv", "splits"]


def _timeless(text):
    apart = {"time", "digest", "oldest", "median", "command"}
    return json.loads(text, object_hook=lambda found: {k: found[k] for k in found.keys() - apart})


def test_a_ledger_is_copied_to_a_bucket_and_back_file_by_file(bucket):
    sealed(rows(a=20, b=20)).score(guesses(rows(a=20, b=20)), split="test")
    bucket.put("splits/versions/", b"")  # as some tools mark a folder
    ledger = freshsplit.open(bucket.upload("splits", "splits"))
    for start in (100, 200, 300):
        ledger.add(rows(start, a=5, b=5))
    ledger.look("test")
    bucket.delete("splits/versions/")
    back = freshsplit.open(bucket.download("splits", "back"))
    assert back.verify().ok
    assert (back.status(), places(back)) == (ledger.status(), places(ledger))
    back.add(rows(400, a=5, b=5))
    bucket.upload("back", "splits")
    assert (ledger.version, ledger.verify().ok, places(ledger)) == (5, True, places(back))


def test_another_ledger_at_the_same_address_is_not_taken_for_the_first(bucket):
    ledger = sealed(rows(a=20, b=20), f"{bucket.url}/splits")
    ledger.add(rows(100, a=5, b=5))
    with pytest.raises(LedgerError, match="already a ledger"):
        sealed(rows(c=20), ledger.path)
    bucket.delete(*(name for name in bucket.names() if "checkpoint" not in name))
    sealed(rows(500, c=12), "other")
    bucket.upload("other", "splits")
    assert places(ledger) == places(freshsplit.open("other"))
    ledger.add(rows(600, c=12))
    assert (ledger.status().rows, ledger.verify().ok) == (24, True)


@pytest.mark.parametrize("damage", [b"", b"not this"])
def test_checkpoints_and_packs_are_only_a_cache(bucket, damage):
    ledger = sealed(rows(a=20, b=20), f"{bucket.url}/splits")
    for start in (100, 200, 300):
        ledger.add(rows(start, a=5, b=5))
    before = ledger.read("train")
    for suffix in (".zip", ".gz"):
        names = [name for name in bucket.names() if name.endswith(suffix)]
        assert names
        for name in names:
            bucket.put(name, damage) if damage else bucket.delete(name)
        bucket.go_cold()
        assert ledger.read("train").equals(before)
    assert ledger.add(rows(400, a=5, b=5)).version == 5


def test_verify_goes_by_the_bucket_and_not_by_any_cache(bucket):
    ledger = sealed(first := rows(a=20, b=20), f"{bucket.url}/splits")
    for start in (100, 200, 300):
        ledger.add(rows(start, a=5, b=5))
    bucket.put(bucket.names("splits/values/000001")[0], b"other bytes")
    assert [problem.kind for problem in ledger.verify().problems] == ["changed"]
    ledger.restore(first)
    bucket.put("splits/versions/000002.json", b"{}")
    assert [problem.kind for problem in ledger.verify().problems] == ["history"]
    assert ledger.verify(repair=True).ok
    bucket.go_cold()
    assert len(ledger.read("train")) == ledger.status().splits["train"].rows


@quiet
def test_a_purge_reaches_the_packs_and_the_cache_of_each_machine(bucket, monkeypatch):
    ledger = sealed(with_notes(0, 40), f"{bucket.url}/splits")
    for start in range(100, 1200, 100):
        ledger.add(with_notes(start, 4))
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("FRESHSPLIT_CACHE", "theirs")
        freshsplit.open(ledger.path).read(ALL)
    assert all(
        holds(each, "note7x") for each in (bucket.download("", "old"), bucket.cache, "theirs")
    )
    ledger.remove(7, purge=True)
    assert not holds(bucket.download("", "new"), "note7x")
    assert not holds(bucket.cache, "note7x")
    monkeypatch.setenv("FRESHSPLIT_CACHE", "theirs")
    freshsplit.open(ledger.path).status()
    assert not holds("theirs", "note7x")
    assert len(freshsplit.open(ledger.path).read(ALL)) == 83


@quiet
def test_requests_do_not_grow_with_the_history(bucket, proxy):
    """Some rows wait for labels, which is when an `add` reads most. benchmarks/buckets goes on."""
    url, most = sealed(rows(a=20, b=20), f"{bucket.url}/splits").path, {"status": 0, "add": 0}
    for start in range(100, 1700, 100):
        batch = pd.concat([rows(start - 96, a=2), rows(start, a=6)], ignore_index=True)
        batch.loc[6:, "label"] = None
        for name, given in (("add", [batch]), ("status", [])):
            bucket.go_cold()
            with proxy.meddling(None) as requests:
                getattr(freshsplit.open(url), name)(*given)
            most[name] = max(most[name], len(requests))
        freshsplit.open(url).look()
    assert most["status"] <= 10
    assert most["add"] <= 40


@pytest.fixture
def take_role(proxy, monkeypatch):
    def take(policy):
        role = client("sts", proxy.port).assume_role(
            RoleArn="arn:minio:iam:::role/job", RoleSessionName="job", Policy=policy
        )["Credentials"]
        monkeypatch.setenv("AWS_ACCESS_KEY_ID", role["AccessKeyId"])
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", role["SecretAccessKey"])
        monkeypatch.setenv("AWS_SESSION_TOKEN", role["SessionToken"])

    return take


def test_a_keeper_needs_no_right_outside_its_folders(bucket, take_role):
    for name in ("raw/part-0.csv", "other.csv"):
        bucket.put(name, rows(a=20, b=20).to_csv(index=False).encode())
    folders, arn = ["raw/*", "splits/*", "out/*"], f"arn:aws:s3:::{bucket.name}"
    rights = [
        {
            "Action": "s3:ListBucket",
            "Resource": arn,
            "Condition": {"StringLike": {"s3:prefix": folders}},
        },
        {
            "Action": ["s3:GetObject", "s3:PutObject", "s3:DeleteObject"],
            "Resource": [f"{arn}/{each}" for each in folders],
        },
    ]
    take_role(
        json.dumps(
            {"Version": "2012-10-17", "Statement": [r | {"Effect": "Allow"} for r in rights]}
        )
    )
    ledger = sealed(f"{bucket.url}/raw", f"{bucket.url}/splits")
    ledger.remove(7, purge=True)
    assert ledger.export(f"{bucket.url}/out").version == 2
    with pytest.raises(LedgerError, match="is denied"):
        ledger.add(f"{bucket.url}/other.csv")


def test_the_manual_s_policy_keeps_every_label_from_a_role(bucket, take_role):
    keeper = sealed(rows(secret=20, hidden=20), f"{bucket.url}/splits")
    for start in (100, 200, 300):
        keeper.add(rows(start, secret=5, hidden=5))
    keeper.export(f"{bucket.url}/exports")
    expected, (policy,) = places(keeper), blocks("buckets.md", "json")
    outside = bucket.download("splits", "copy")
    shutil.rmtree(outside / "values")
    assert not holds(outside, "secret")
    take_role(policy.text.replace(":::data", f":::{bucket.name}"))
    ledger = freshsplit.open(keeper.path)
    assert places(ledger) == expected
    assert ledger.status().splits["train"].classes is None
    assert ledger.verify().ok
    assert freshsplit.audit(
        f"{bucket.url}/exports/train.parquet", f"{bucket.url}/exports/test.parquet"
    )
    with pytest.raises(LedgerError, match="a role that may read values/"):
        ledger.read("test", unseal=True)
    with pytest.raises(LedgerError, match="is denied"):
        ledger.tag("mine")


def test_credentials_and_the_endpoint_may_come_from_a_profile(bucket, proxy, monkeypatch):
    url = sealed(rows(a=20), f"{bucket.url}/splits").path
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    with pytest.raises(LedgerError, match=r"denied: .*signature"):
        freshsplit.open(url)
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.delenv(name)
    with pytest.raises(LedgerError, match="no credentials"):
        freshsplit.open(url)
    Path(os.environ["AWS_CONFIG_FILE"]).write_text(
        f"[profile work]\naws_access_key_id={KEY}\naws_secret_access_key={SECRET}\n"
        f"endpoint_url={proxy.url}"
    )
    monkeypatch.setenv("AWS_PROFILE", "work")
    monkeypatch.delenv("AWS_ENDPOINT_URL")
    assert freshsplit.open(url).status().rows == 20


def test_a_place_that_holds_no_ledger_is_named(bucket):
    bucket.put("raw/a.csv", b"x")
    for url, message in {
        "s3://no-such-bucket/splits": "There is no bucket no-such-bucket",
        f"{bucket.url}/splits": "There is no ledger at s3://",
        f"{bucket.url}/raw": "raw is not a ledger",
    }.items():
        with pytest.raises(LedgerError, match=message):
            freshsplit.open(url)
    for url in (f"{bucket.url}/raw", f"{bucket.url}/raw/a.csv"):
        with pytest.raises(LedgerError, match="holds other files"):
            sealed(rows(a=20), url)
    assert bucket.names() == ["raw/a.csv"]


@pytest.mark.parametrize(
    "url", ["hdfs://host/x", "file:///x", "s3a://b/x", "s3://", "s3://k:s@b/x"]
)
def test_another_address_is_an_error_and_makes_no_folder(url):
    ledger, before = sealed(rows(a=20)), contents()
    for use in (
        lambda: sealed(rows(a=20), url),
        lambda: ledger.export(url),
        lambda: ledger.add(url),
    ):
        with pytest.raises(UsageError, match="address"):
            use()
    assert contents() == before


def test_a_batch_is_a_file_a_folder_of_parts_or_a_pattern(bucket):
    for day, start in (("1", 0), ("2", 100)):
        part = Path(save(rows(start, a=10, b=10), "part.parquet")).read_bytes()
        bucket.put(f"events/day={day}/part.parquet", part)
    bucket.put("events/_SUCCESS", b"")
    for number, url in enumerate(
        ["events", "events/", "events/*/*.parquet", "events/**/*.parquet"]
    ):
        ledger = sealed(f"{bucket.url}/{url}", str(number), sealed="none")
        assert ledger.read(ALL)["day"].value_counts().to_dict() == {1: 20, 2: 20}
    with pytest.raises(InputError, match=f"no file {bucket.url}/event\\."):
        ledger.add(f"{bucket.url}/event")
    for name in ("a/1.png", "b/2.png"):
        bucket.put(f"scans/{name}", b"picture")
    with pytest.raises(InputError, match="files in a bucket"):
        freshsplit.init(f"{bucket.url}/scans", "pictures")


def test_an_export_replaces_only_what_an_export_wrote(bucket):
    ledger, out = sealed(rows(a=20, b=20), f"{bucket.url}/data/splits"), f"{bucket.url}/data"
    bucket.put("data/notes.txt", b"mine")
    assert ledger.export(out, format="csv").files["test"] == f"{out}/test.csv"
    assert b"label" not in bucket.get("data/test.csv")
    run(f"export {out} --format jsonl --ledger {ledger.path}")
    names = {name.split("/")[1] for name in bucket.names()}
    assert {"train.jsonl", "notes.txt", "splits"} <= names
    assert "train.csv" not in names
    assert bucket.get("data/notes.txt") == b"mine"
    bucket.put("data/train.csv", b"mine")
    with pytest.raises(LedgerError, match=f"^{out}/train.csv exists"):
        ledger.export(out, format="csv")
    bucket.put("data/train.jsonl", b"edited")
    with pytest.raises(LedgerError, match="has been changed since"):
        ledger.export(out, format="parquet")
    with pytest.raises(LedgerError, match="inside the ledger"):
        ledger.export(f"{ledger.path}/out")


@pytest.mark.spark
@quiet
def test_spark_gives_the_same_from_and_to_a_bucket(bucket, spark):
    first, second = with_notes(0, 40), with_notes(100, 20)
    here = sealed(first)
    here.add(second)
    here.remove(7, purge=True)
    batch = bucket.put("first.parquet", Path(save(first, "first.parquet")).read_bytes())
    ledger = sealed(batch, f"{bucket.url}/splits", engine="spark")
    ledger.add(spark.createDataFrame(second))
    bucket.go_cold()
    ledger.remove(7, purge=True)
    ledger.export(f"{bucket.url}/out")
    assert places(freshsplit.open(ledger.path)) == places(here)
    assert pd.read_parquet(bucket.download("out", "out") / "train.parquet").equals(
        here.read("train")
    )
    bucket.go_cold()
    assert ledger.verify().ok


@quiet
def test_a_contest_keeps_all_of_its_state_in_the_bucket(bucket, monkeypatch):
    monkeypatch.setenv("FRESHSPLIT_LEDGER", url := f"{bucket.url}/splits")
    sealed(data := rows(a=200, b=200), url, sealed="validation", reserve=20, no_stratify=True)
    token = run("token issue ada").stdout.strip()
    with in_process() as (served, _):
        freshsplit.open(served.url, token=token).score(guesses(data), name="forest")
    bucket.go_cold()
    assert "ada/forest" in run("close").stdout
    assert not contents()


def test_the_first_status_of_a_copied_ledger_makes_the_next_quick(bucket, proxy):
    ledger = sealed(rows(a=20, b=20))
    for tolerance in range(2, 14):
        ledger.set(tolerance=tolerance)
    url = bucket.upload("splits", "splits")
    assert freshsplit.open(url).status() == ledger.status()
    bucket.go_cold()
    with proxy.meddling(None) as requests:
        freshsplit.open(url).status()
    assert len(requests) <= 10


def test_a_corpus_may_lie_in_a_bucket_and_an_address_in_a_row_is_only_text(bucket, proxy):
    asked = "Which of the planets has the most moons, as far as is known today?"
    test, how = pd.DataFrame({"text": [asked]}), {"duplicates": "exact"}
    corpus = bucket.put("corpus/a.jsonl", json.dumps({"text": asked}).encode())
    assert freshsplit.audit(test, against=f"{bucket.url}/corpus", hits="hits.csv", **how).leaks
    assert corpus in Path("hits.csv").read_text()
    with proxy.meddling(None) as requests:
        assert not freshsplit.audit(
            test, against=[{"url": corpus, "text": "Some other words"}], **how
        ).leaks
    assert not requests
