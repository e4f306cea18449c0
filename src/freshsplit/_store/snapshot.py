"""A history, and what it takes to work on its rows."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from freshsplit._model.commit import File, History, Part
from freshsplit._model.runner import Runner
from freshsplit._model.urls import Location
from freshsplit._store.storage import Storage, storage_at

if TYPE_CHECKING:
    from freshsplit._inputs.sources import Source


@dataclass(frozen=True, kw_only=True)
class Snapshot(History):
    """By default it is of no ledger, for work that stores nothing."""

    storage: Storage = field(default_factory=lambda: storage_at(Path()))
    runner: Runner = field(default_factory=Runner)
    source: tuple["Source", ...] = ()
    """The user's own table, for the columns that a ledger of keys lacks."""

    @property
    def folder(self) -> Location:
        return self.storage.location

    def path_of(self, file: File) -> Path:
        return self.storage.local_path(file.path)

    def has_file(self, part: Part) -> bool:
        return self.storage.size(part.values.file.path) is not None

    @property
    def has_values(self) -> bool:
        return all(map(self.has_file, self.parts))
