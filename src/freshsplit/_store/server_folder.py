"""The folder in which a server keeps tokens and entries. It lies beside the ledger, not in it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

from freshsplit._model.wire import from_json
from freshsplit._store import files, format
from freshsplit.errors import LedgerError

_Record = TypeVar("_Record")
_THREADS = threading.Lock()


def beside(ledger: Path) -> Path:
    return Path(f"{ledger.resolve()}.server")


@contextmanager
def write_lock(ledger: Path) -> Iterator[None]:
    """Make the folder, and wait for whoever else changes it, or takes a look through it."""
    folder = beside(ledger)
    with _THREADS:
        with files.writing_to(folder):
            folder.mkdir(mode=0o700, exist_ok=True)
            if not (ignore := folder / ".gitignore").exists():
                with files.replacing(ignore) as draft:
                    draft.write_text("*\n")
        with files.write_lock(folder):
            yield


def write(path: Path, record: Any) -> None:
    with files.writing_to(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
        with files.replacing(path) as draft:
            draft.write_bytes(format.to_json({"format": 1, **asdict(record)}))


def read(kind: type[_Record], path: Path) -> _Record | None:
    try:
        return from_json(kind, path.read_bytes())
    except FileNotFoundError:
        return None
    except (OSError, ValueError) as error:
        raise LedgerError(f"{path} is damaged.", "Bring it back from a backup.") from error
