"""Each modeller's latest predictions, kept for the final ranking; and that ranking."""

import shutil
import uuid
from dataclasses import dataclass
from pathlib import Path

from freshsplit._model.commit import History
from freshsplit._model.contest import Closing
from freshsplit._model.reading import Reading
from freshsplit._store import files, format, server_folder


@dataclass(frozen=True)
class Entry:
    holder: str
    model: str
    version: int
    time: str
    file: str
    """Relative to the contest's folder."""
    reading: Reading


def write_entry(history: History, entry: Entry, predictions: Path) -> None:
    """The record comes after the file that it names, and the old file goes last."""
    before, path = read_entry(history, entry.holder), file_of(history, entry)
    with files.writing_to(path.parent):
        path.parent.mkdir(parents=True)
        shutil.copyfile(predictions, path)
        files.flush(path)
    server_folder.write(_record(history, entry.holder), entry)
    if before:
        shutil.rmtree(file_of(history, before).parent, ignore_errors=True)


def new_file(name: str) -> str:
    return f"predictions/{uuid.uuid4().hex}/{name}"


def file_of(history: History, entry: Entry) -> Path:
    return _folder(history) / entry.file


def read_entry(history: History, holder: str) -> Entry | None:
    return server_folder.read(Entry, _record(history, holder))


def read_closing(history: History) -> Closing | None:
    return server_folder.read(Closing, _folder(history) / "closed.json")


def write_closing(history: History, closing: Closing) -> None:
    server_folder.write(_folder(history) / "closed.json", closing)


def _record(history: History, holder: str) -> Path:
    return _folder(history) / "entries" / f"{format.digest(holder.encode())}.json"


def _folder(history: History) -> Path:
    """A new ledger at the same path has a new contest."""
    return server_folder.beside(history.folder) / f"contest-{history.head.salt}"
