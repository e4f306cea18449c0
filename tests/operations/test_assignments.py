"""Assignments as a file, to be merged into the user's own table."""

import datetime as dt
from decimal import Decimal
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from freshsplit import LedgerError, UsageError
from tests.helpers import quiet, rows, run, save, sealed

_START = dt.datetime(2024, 1, 1)
IDS = {
    "int32": pa.array(range(20), pa.int32()),
    "uint64": pa.array([2**64 - 1 - n for n in range(20)], pa.uint64()),
    "decimal": pa.array([Decimal(n) / 4 for n in range(20)], pa.decimal128(9, 2)),
    "float": pa.array([n / 4 for n in range(20)]),
    "date": pa.array([_START.date() + dt.timedelta(n) for n in range(20)]),
    "moment": pa.array(
        [_START + dt.timedelta(hours=n) for n in range(20)], pa.timestamp("us", "UTC")
    ),
    "uuid": pa.array([bytes([n] * 16) for n in range(20)], pa.uuid()),
    "bytes": pa.array([bytes([n, 255, 65]) for n in range(20)]),
    "text": pa.array([" padded", "1.0", "007", "e\u0301", "2024-01-01T00:00", *"abcdefghijklmno"]),
}


@pytest.mark.parametrize("names", [*([name] for name in IDS), ["text", "int32"]], ids="+".join)
def test_ids_come_back_as_they_went_in(names):
    ids = pa.table({name: IDS[name] for name in names})
    ledger = sealed(ids.append_column("x", [range(20)]), id=names, label=None, keep="none")
    ledger.assignments(out="all.parquet")
    found = pq.read_table("all.parquet")
    assert found.column_names == [*(names if names[1:] else ["id"]), "split", "batch", "reason"]
    found = found.select(range(len(names))).rename_columns(names)
    assert found.schema == ids.schema
    assert sorted(map(str, found.to_pylist())) == sorted(map(str, ids.to_pylist()))


@quiet
def test_merging_the_changes_since_any_version_gives_today_s_table():
    first = rows(a=30, b=30)
    ledger = sealed(save(first.assign(label=first["label"][:50]), "first.csv"), reserve=6)
    ledger.add(rows(100, a=10, b=10))
    ledger.remove([1, 2, 101], purge=True)
    ledger.add(first[50:55])
    ledger.add(first[3:6].assign(x=[-1, -2, -3]), update=True)
    ledger.add(first[1:2], with_purged=True)
    ledger.refresh()

    def table(**asked):
        ledger.assignments(out="out.parquet", **asked)
        return {
            id: rest for id, *rest in (e.values() for e in pq.read_table("out.parquet").to_pylist())
        }

    today = table()
    for since in range(ledger.version + 1):
        then, changes = table(at=since) if since else {}, table(since=since)
        assert all(then.get(id) != line for id, line in changes.items())
        assert {id: line for id, line in (then | changes).items() if line[0] != "removed"} == today
    assert {id for id, line in table(since=1).items() if line[0] == "removed"} == {2}
    assert not table(since=4, at=5)


def test_the_command_names_the_next_since_and_replaces_only_its_own_file():
    ledger = sealed(rows(a=20))
    ledger.tag("start")
    ledger.remove(3)
    assert run("assignments --since start").stdout == "id,split,batch,reason\n3,removed,batch-1,\n"
    for _ in range(2):
        assert "--since 2 gives" in run("assignments --since 1 --out out/changes.csv").stdout
    assert pd.read_csv("out/changes.csv")["id"].tolist() == [3]
    before = Path(save(rows(a=3), "mine.csv")).read_bytes()
    with pytest.raises(LedgerError, match="replaces only assignments"):
        ledger.assignments(out="mine.csv")
    assert Path("mine.csv").read_bytes() == before
    with pytest.raises(UsageError, match="comes after"):
        ledger.assignments(since=2, at=1)
