"""A connection may be an earlier one's instance, and must show nothing of it."""

import os
from pathlib import Path

from freshsplit._sql import sql
from freshsplit._sql.connection import connect

STATE = """
    SELECT (SELECT count(*) FROM duckdb_tables()),
        (SELECT count(*) FROM duckdb_views() WHERE NOT internal),
        current_setting('disabled_optimizers'), current_setting('TimeZone')"""


def test_tables_views_and_settings_do_not_outlast_it():
    with connect() as db:
        sql.keep(db, "secret", f"FROM {sql.arrays(db, label=[1, 2])}")
        db.execute("SET disabled_optimizers = 'join_order'; SET TimeZone = 'Asia/Kolkata'")
    with connect() as db:
        assert sql.one_row(db, STATE) == (0, 0, "", "UTC")


def test_what_spilled_is_deleted_and_the_next_one_can_spill_too():
    for _ in range(2):
        with connect(10**8) as db:
            sql.keep(db, "large", "SELECT hash(range), hash(-range) FROM range(6000000)")
            folder = Path(*sql.one_row(db, "SELECT current_setting('temp_directory')"))
            assert any(folder.iterdir())
        assert not folder.exists()


def test_a_forked_process_can_connect():
    with connect():
        pass
    if not (child := os.fork()):
        with connect() as db:
            (found,) = sql.one_row(db, "SELECT count(DISTINCT range % 7) FROM range(1000000)")
        os._exit(found)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7
