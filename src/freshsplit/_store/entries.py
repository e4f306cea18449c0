"""Each modeller's latest predictions, kept for the final ranking; and that ranking."""

import shutil
import uuid
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from freshsplit._model.contest import Closing
from freshsplit._model.reading import Reading
from freshsplit._store import files, format, server_folder
from freshsplit._store.snapshot import Snapshot
from freshsplit.errors import LedgerError

_CLOSED = "closed.json"


@dataclass(frozen=True)
class Entry:
    holder: str
    model: str
    version: int
    time: str
    file: str
    """Relative to the contest's folder."""
    reading: Reading


def write_entry(snapshot: Snapshot, entry: Entry, predictions: Path) -> None:
    """The record comes after the file that it names, and the old file goes last."""
    before, storage = read_entry(snapshot, entry.holder), server_folder.beside(snapshot.folder)
    with files.writing_to(storage.location), storage.upload(_name(snapshot, entry.file)) as path:
        shutil.copyfile(predictions, path)
    server_folder.write(snapshot.folder, _record(snapshot, entry.holder), entry)
    if before:
        with suppress(OSError, LedgerError):
            storage.delete(_name(snapshot, before.file.rpartition("/")[0]))


def new_file(name: str) -> str:
    return f"predictions/{uuid.uuid4().hex}/{name}"


def file_of(snapshot: Snapshot, entry: Entry) -> Path:
    return server_folder.beside(snapshot.folder).local_path(_name(snapshot, entry.file))


def read_entry(snapshot: Snapshot, holder: str) -> Entry | None:
    return server_folder.read(Entry, snapshot.folder, _record(snapshot, holder))


def read_closing(snapshot: Snapshot) -> Closing | None:
    return server_folder.read(Closing, snapshot.folder, _name(snapshot, _CLOSED))


def write_closing(snapshot: Snapshot, closing: Closing) -> None:
    server_folder.write(snapshot.folder, _name(snapshot, _CLOSED), closing)


def _record(snapshot: Snapshot, holder: str) -> str:
    return _name(snapshot, f"entries/{format.digest(holder.encode())}.json")


def _name(snapshot: Snapshot, name: str) -> str:
    """A new ledger at the same path has a new contest."""
    return f"contest-{snapshot.head.salt}/{name}"
