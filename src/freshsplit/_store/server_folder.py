"""The folder in which a server keeps tokens and entries. It lies beside the ledger, not in it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

from freshsplit._model.urls import Location, Url
from freshsplit._model.wire import from_json
from freshsplit._store import files, format
from freshsplit._store.storage import Storage, storage_at
from freshsplit.errors import LedgerError

_Record = TypeVar("_Record")
_THREADS = threading.Lock()


def beside(ledger: Location) -> Storage:
    if isinstance(ledger, Url):
        return storage_at(Url(f"{ledger}{'/' * (not ledger.key)}.server"))
    return storage_at(Path(f"{ledger.resolve()}.server"))


@contextmanager
def write_lock(ledger: Location) -> Iterator[None]:
    """Make the folder, and wait for whoever else changes it, or takes a look through it."""
    storage = beside(ledger)
    with _THREADS:
        if isinstance(folder := storage.location, Path):
            with files.writing_to(folder):
                folder.mkdir(mode=0o700, exist_ok=True)
                if storage.size(".gitignore") is None:
                    with storage.upload(".gitignore") as draft:
                        draft.write_text("*\n")
        with storage.lock():
            yield


def write(ledger: Location, name: str, record: Any) -> None:
    storage = beside(ledger)
    with files.writing_to((storage.location / name).parent), storage.upload(name) as draft:
        draft.write_bytes(format.to_json({"format": 1, **asdict(record)}))


def read(kind: type[_Record], ledger: Location, name: str) -> _Record | None:
    storage = beside(ledger)
    try:
        return from_json(kind, storage.read(name))
    except FileNotFoundError:
        return None
    except (OSError, ValueError) as error:
        raise LedgerError(
            f"{storage.location / name} is damaged.", "Bring it back from a backup."
        ) from error
