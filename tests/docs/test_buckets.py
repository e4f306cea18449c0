"""The examples for buckets, and the nightly job, on a real MinIO and a real PostgreSQL."""

import shutil
from contextlib import chdir
from pathlib import Path

import pyarrow as pa
import pytest

import freshsplit
from tests.buckets import servers
from tests.docs.pages import blocks, command, lines
from tests.helpers import holds, quiet


def own(text, bucket):
    return text.replace("s3://data", bucket.url)


@quiet
def test_the_commands_for_a_bucket_run(bucket, fresh_samples):
    for file in fresh_samples().glob("hospital-?.csv"):
        bucket.put(f"raw/{file.name}", file.read_bytes())
    (block,) = blocks("buckets.md", "sh")
    for line in lines(block.text):
        command(own(line, bucket))
    assert freshsplit.open(f"{bucket.url}/splits").version == 2
    assert "exports/test.csv" in bucket.names()


@quiet
def test_the_commands_for_a_ledger_of_keys_run(fresh_samples):
    shutil.rmtree(fresh_samples() / "splits")
    (block,) = blocks("warehouse.md", "sh")
    for line in lines(block.text):
        command(line)
    assert Path("assignments.parquet").exists()


@pytest.fixture
def sql(bucket, monkeypatch):
    from adbc_driver_postgresql import dbapi

    with servers.postgresql() as uri, dbapi.connect(uri, autocommit=True) as db:
        monkeypatch.setenv("DATABASE_URL", uri)

        def run(statement):
            with db.cursor() as cursor:
                cursor.execute(statement)
                return cursor.fetchall() if statement.startswith("SELECT") else None

        yield run


@quiet
def test_the_nightly_job_keeps_the_view_right_and_copies_no_other_column(bucket, sql, monkeypatch):
    (tables,), (first, nightly) = blocks("warehouse.md", "sql"), blocks("warehouse.md", "python")
    label = "CASE WHEN id % 3 = 0 THEN 'refund' ELSE 'other' END"

    def arrive(start, day):
        sql(f"""
            INSERT INTO tickets SELECT id, 'person' || id || '@example.org',
                'a private matter, number ' || id % 330,
                CASE WHEN id % 10 < 7 THEN {label} END, {day}
            FROM generate_series({start}, {start + 119}) AS id""")

    def night(script):
        bucket.go_cold()
        shutil.rmtree("job", ignore_errors=True)
        Path("job").mkdir()
        with chdir("job"):
            exec(own(script.text, bucket), {})

    for statement in filter(str.strip, tables.text.split(";")):
        sql(statement)
    arrive(0, "now() - interval '9 days'")
    night(first)
    ledger, trained = freshsplit.open(f"{bucket.url}/splits"), set()
    for number in range(1, 4):
        day = f"now() - interval '{9 - number} days'"
        sql(f"UPDATE tickets SET label = {label}, changed_at = {day} WHERE label IS NULL")
        arrive(120 * number, day)
        if number == 2:  # the job dies between the ledger's commit and the database's
            with monkeypatch.context() as patch:
                patch.setattr("pyarrow.parquet.read_table", lambda _: 1 / 0)
                with pytest.raises(ZeroDivisionError):
                    night(nightly)
            sql(f"UPDATE tickets SET body = 'a private edit', changed_at = {day} WHERE id = 5")
            sql(f"DELETE FROM tickets WHERE id = {(gone := min(trained - {5}))}")
            ledger.remove(gone, purge=True)
            trained.remove(gone)
        night(nightly)
        expected = ledger.assignments().itertuples(index=False)
        assert {*sql("SELECT id, split FROM assignments")} == {
            (int(e.id), e.split) for e in expected
        }
        before, trained = trained, {id for (id,) in sql("SELECT id FROM training")}
        assert before < trained
    version = ledger.version
    night(nightly)  # nothing has come
    assert ledger.version == version
    assert sql("SELECT count(*) FROM training WHERE label IS NULL") == [(0,)]
    assert sql("SELECT count(*) FROM assignments WHERE reason = 'unlabelled'") == [(36,)]
    assert not sql("""SELECT body FROM tickets JOIN assignments USING (id) WHERE split <> 'aside'
        GROUP BY body HAVING count(DISTINCT split) > 1""")
    source = pa.table(
        [*zip(*sql("SELECT id, email, body FROM tickets"), strict=True)], ["id", "email", "body"]
    )
    assert {*ledger.read("train", source=source)["id"]} == trained
    copy = bucket.download("", "copy")
    assert holds(copy, "refund")
    assert not holds(copy, "private")
    assert not holds(copy, "example.org")
