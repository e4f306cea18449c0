"""Make one change in a process of its own, with a fault at its nth file operation."""

import errno
import fcntl
import os
import signal
import sys
import warnings
from pathlib import Path
from unittest import mock

import duckdb

import freshsplit
from freshsplit._sql import sql
from tests.helpers import guesses, places, rows

FIRST, SECOND = rows(a=20, b=20), rows(40, a=10, b=10)
SETTINGS = {"id": "id", "label": "label", "reserve": 8}
CHANGES = {
    "init": lambda folder: freshsplit.init(FIRST, folder, **SETTINGS),
    "add": lambda folder: freshsplit.open(folder).add(SECOND),
    "update": lambda folder: freshsplit.open(folder).add(FIRST.assign(x=-FIRST["x"]), update=True),
    "sync": lambda folder: freshsplit.open(folder).add(rows(a=20, b=24)[2:], sync=True),
    "remove": lambda folder: freshsplit.open(folder).remove([1, 2]),
    "purge": lambda folder: freshsplit.open(folder).remove([1, 2], purge=True),
    "refresh": lambda folder: freshsplit.open(folder).refresh(),
    "set": lambda folder: freshsplit.open(folder).set(tolerance=2),
    "repair": lambda folder: freshsplit.open(folder).verify(repair=True),
    "restore": lambda folder: freshsplit.open(folder).restore(FIRST),
    "tag": lambda folder: freshsplit.open(folder).tag("first"),
    "score": lambda folder: freshsplit.open(folder).score(guesses(FIRST), split="test"),
}
DONE, REFUSED, NO_SUCH_STEP = 10, 11, 12
_EVENTS = ("os.link", "os.mkdir", "os.remove", "os.rename", "os.rmdir")


def run(change, folder, fault, step):
    """Python's audit events show its own operations; DuckDB's writes and fsync are wrapped."""
    steps, copy, fsync = iter(range(10**6)), sql.copy, os.fsync

    def operation(error=None):
        if next(steps) == step:
            if fault == "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            raise error or OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def audit(event, arguments):
        writes = arguments[2] & os.O_CREAT if event == "open" else event in _EVENTS
        if writes and str(arguments[0]).startswith(folder):
            operation()

    def half_copy(connection, query, path, *how):
        written = copy(connection, query, path, *how)
        size = path.stat().st_size
        with path.open("r+b") as file:
            whole = file.read()
            file.truncate(size // 2)
            operation(duckdb.IOException("No space left on device"))
            file.seek(0)
            file.write(whole)
        return written

    def half_write(path, content):
        with path.open("wb", buffering=0) as file:
            file.write(content[: len(content) // 2])
            operation()
            file.write(content[len(content) // 2 :])

    sys.addaudithook(audit)
    sql.copy, Path.write_bytes = half_copy, half_write
    os.fsync = lambda descriptor: operation() or fsync(descriptor)
    warnings.simplefilter("ignore")
    try:
        CHANGES[change](folder)
    except freshsplit.LedgerError as error:
        if "No space left" not in str(error):
            raise
        os._exit(REFUSED)
    os._exit(DONE if next(steps) > step else NO_SUCH_STEP)


def state(folder):
    """All that a user can see of a ledger, or why there is nothing to see."""
    try:
        ledger = freshsplit.open(folder)
        status = ledger.status()
        looks = status.splits["test"].freshness.looks
        return status.version, status.tags, looks, places(ledger), ledger.read("train").to_dict()
    except freshsplit.LedgerError as error:
        kinds = ("no ledger at", "not a ledger", "not in this copy", "two histories were merged")
        return next(kind for kind in kinds if kind in str(error)).replace("no ledger at", kinds[1])


def add_many(folder, first, locks):
    if not locks:
        fcntl.flock = mock.Mock(side_effect=OSError(errno.ENOLCK, "No locks available"))
    warnings.simplefilter("ignore")
    for start in range(first, first + 30, 10):
        freshsplit.open(folder).add(rows(start, a=5, b=5))
