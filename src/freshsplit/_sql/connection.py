"""An empty database in memory, which spills to a temporary folder and downloads nothing."""

import atexit
import errno
import os
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import duckdb

from freshsplit._sql import forms, sql
from freshsplit._sql.sql import Connection
from freshsplit.errors import LedgerError

_SHARE_OF_MEMORY = 0.6
"""DuckDB's part of a limit. Python and the rules need the rest."""

_CURES = {
    **dict.fromkeys((errno.EACCES, errno.EPERM, errno.EROFS), "Check its folder's permissions."),
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT, errno.EFBIG), "Make room, and run it again."),
}

_idle: dict[tuple[int | None, int | None], list[Connection]] = defaultdict(list)
"""Instances that hold only the macros. Starting one takes as long as a small split."""

_busy: list[Connection] = []

atexit.register(_idle.clear)
if hasattr(os, "register_at_fork"):  # a child would lack their threads
    os.register_at_fork(before=_idle.clear)


@contextmanager
def connect(memory_limit: int | None = None, threads: int | None = None) -> Iterator[Connection]:
    with tempfile.TemporaryDirectory(prefix="freshsplit-") as spill:
        try:
            with _instance(memory_limit, threads) as instance, instance.cursor() as db:
                db.execute(f"""
                    SET temp_directory = {sql.literal(spill)};
                    ATTACH ':memory:' AS work; SET search_path = 'work.main,memory.main'""")
                _busy.append(db)
                try:
                    yield db
                finally:  # after Ctrl-C its threads work on, and closing would wait for them
                    _busy.remove(db)
                    db.interrupt()
        except (duckdb.Error, RuntimeError) as error:
            if isinstance(error, duckdb.InterruptException) or str(error) == "Query interrupted":
                raise KeyboardInterrupt from error
            if isinstance(error, RuntimeError):
                raise
            raise _explained(error) from error


def interrupt() -> None:
    """Stop the queries of every connection, from any thread."""
    for db in list(_busy):
        with suppress(duckdb.Error):
            db.interrupt()


@contextmanager
def _instance(memory_limit: int | None, threads: int | None) -> Iterator[Connection]:
    try:
        instance = _idle[memory_limit, threads].pop()
    except IndexError:
        instance = _start(memory_limit, threads)
    try:
        yield instance
    except BaseException:
        instance.close()
        raise
    with suppress(duckdb.NotImplementedException):  # one that has spilled keeps its folder
        instance.execute("DETACH work; RESET disabled_optimizers; SET temp_directory = ''")
        _idle[memory_limit, threads].append(instance)
        return
    instance.close()


def _start(memory_limit: int | None, threads: int | None) -> Connection:
    # The cache of files would keep purged values, and double the memory of a scan.
    config: dict[str, Any] = {
        "autoinstall_known_extensions": False,
        "enable_external_file_cache": False,
        "python_enable_replacements": False,
    }
    if memory_limit:
        config["memory_limit"] = f"{int(memory_limit * _SHARE_OF_MEMORY)}B"
    if threads:
        config["threads"] = threads
    instance = duckdb.connect(config=config)
    instance.execute("SET GLOBAL TimeZone = 'UTC'; SET GLOBAL Calendar = 'gregorian'")
    forms.define(instance)
    return instance


def _explained(error: duckdb.Error) -> LedgerError:
    """The engine's own words stay with the exception that this one is raised from."""
    said = str(error)
    if isinstance(error, duckdb.OutOfMemoryException):
        return LedgerError(
            "The engine ran out of memory, and nothing was changed.",
            "Give a higher --memory-limit, and check that the temporary folder has room.",
        )
    path = next(iter(re.findall(r"""["']([^"']*[/\\][^"']*)["']""", said)), "a file")
    for code, cure in _CURES.items():
        if os.strerror(code) in said:
            return LedgerError(f"Cannot use {path}: {os.strerror(code)}.", cure)
    return LedgerError(
        "The work stopped, and nothing was changed: a file of the ledger may be damaged.",
        "`freshsplit verify` tells which. If it passes, please report this as a bug.",
    )
