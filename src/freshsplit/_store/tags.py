"""Names for versions: a file each, written once."""

import json
from pathlib import PurePosixPath
from typing import NamedTuple

from freshsplit._store import files, format
from freshsplit._store.races import OvertakenError
from freshsplit._store.snapshot import Snapshot
from freshsplit._store.storage import Storage
from freshsplit.errors import LedgerError


class Tagged(NamedTuple):
    version: int
    digest: str

    def is_in(self, snapshot: Snapshot) -> bool:
        """A fork may have given the tag to a version of its own."""
        is_there = 1 <= self.version <= snapshot.version
        return is_there and snapshot.at(self.version).digest == self.digest


def read_tags(storage: Storage) -> dict[str, Tagged]:
    names = format.json_names(storage, format.TAGS)
    return {PurePosixPath(name).stem: _read(storage, name) for name in names}


def own_tags(snapshot: Snapshot) -> dict[str, int]:
    tags = read_tags(snapshot.storage)
    return {name: tag.version for name, tag in tags.items() if tag.is_in(snapshot)}


def _read(storage: Storage, name: str) -> Tagged:
    try:
        record = json.loads(storage.read(name))
        return Tagged(int(record["version"]), record["digest"])
    except (OSError, *format.DAMAGE) as error:
        raise LedgerError(
            f"{storage.location / name} is damaged.", "Delete it and tag again."
        ) from error


def write_tag(snapshot: Snapshot, name: str) -> None:
    record = format.to_json({"version": snapshot.version, "digest": snapshot.digest})
    with files.writing_to(snapshot.folder / format.TAGS):
        try:
            snapshot.storage.create(f"{format.TAGS}/{name}.json", record)
        except FileExistsError as error:
            raise OvertakenError from error
