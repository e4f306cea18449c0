"""Each modeller's latest predictions, kept for the final ranking; and that ranking."""

import shutil
import uuid
from dataclasses import dataclass
from pathlib import Path

from freshsplit._model.contest import Closing
from freshsplit._model.reading import Reading
from freshsplit._store import files, format, server_folder
from freshsplit._store.snapshot import Snapshot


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
    before, path = read_entry(snapshot, entry.holder), file_of(snapshot, entry)
    with files.writing_to(path.parent):
        path.parent.mkdir(parents=True)
        shutil.copyfile(predictions, path)
        files.flush(path)
    server_folder.write(_record(snapshot, entry.holder), entry)
    if before:
        shutil.rmtree(file_of(snapshot, before).parent, ignore_errors=True)


def new_file(name: str) -> str:
    return f"predictions/{uuid.uuid4().hex}/{name}"


def file_of(snapshot: Snapshot, entry: Entry) -> Path:
    return _folder(snapshot) / entry.file


def read_entry(snapshot: Snapshot, holder: str) -> Entry | None:
    return server_folder.read(Entry, _record(snapshot, holder))


def read_closing(snapshot: Snapshot) -> Closing | None:
    return server_folder.read(Closing, _folder(snapshot) / "closed.json")


def write_closing(snapshot: Snapshot, closing: Closing) -> None:
    server_folder.write(_folder(snapshot) / "closed.json", closing)


def _record(snapshot: Snapshot, holder: str) -> Path:
    return _folder(snapshot) / "entries" / f"{format.digest(holder.encode())}.json"


def _folder(snapshot: Snapshot) -> Path:
    """A new ledger at the same path has a new contest."""
    return server_folder.beside(snapshot.folder) / f"contest-{snapshot.head.salt}"
