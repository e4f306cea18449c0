"""What has been read of files, so that the next batch reads only those that are new or changed."""

import os
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from freshsplit.errors import InputError

_SECOND = 10**9
_TICK, _COARSE_TICK = _SECOND // 50, 2 * _SECOND
"""A file that changes twice within a tick of its clock keeps its times."""


class Memo:
    """By kind and path, a file's size and times, and what was found in it, as a JSON value."""

    def __init__(self, stored: bytes = b"{}") -> None:
        self._stored, self._known = stored, dict[str, dict[str, Any]]()
        self.is_changed = False

    def each(self, kind: str, paths: Sequence[str], read: Callable[[str], Any]) -> list[Any]:
        known, now = self._kinds().setdefault(kind, {}), time.time_ns()
        try:
            stamps = {path: _stamp(path) for path in paths}
            new = [path for path, stamp in stamps.items() if not _is_same(known.get(path), stamp)]
            with ThreadPoolExecutor() as pool:
                found = dict(zip(new, pool.map(read, new), strict=True))
        except OSError as error:
            raise InputError(
                f"{error.filename} cannot be read: {error.strerror}.",
                "If a ledger's folder of files has moved, give its new place to "
                "`freshsplit restore`.",
            ) from error
        for path, fact in found.items():
            changed = stamps[path][3]
            if now - changed > (_TICK if changed % _SECOND else _COARSE_TICK):
                known[path], self.is_changed = [stamps[path], fact], True
        return [found[path] if path in found else known[path][1] for path in paths]

    def as_bytes(self) -> bytes:
        from pydantic_core import to_json

        return to_json(self._kinds())

    def _kinds(self) -> dict[str, dict[str, Any]]:
        from pydantic_core import from_json

        if self._stored:
            with suppress(ValueError):
                self._known = from_json(self._stored)
            self._stored = b""
        return self._known


def _stamp(path: str) -> list[int]:
    status = os.stat(path)  # noqa: PTH116 (several times as quick)
    return [status.st_size, status.st_mtime_ns, status.st_ino, status.st_ctime_ns, status.st_nlink]


def _is_same(known: Any, stamp: list[int]) -> bool:
    """No program can set the time of the last change back; but an export's hard link moves it."""
    if not known or known[0][:3] != stamp[:3]:
        return False
    return known[0][3] == stamp[3] or max(known[0][4], stamp[4]) > 1
