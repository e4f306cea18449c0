"""Names for versions: a file each, written once."""

import json
from pathlib import Path
from typing import NamedTuple

from freshsplit._model.commit import History
from freshsplit._store import files, format
from freshsplit.errors import LedgerError


class Tagged(NamedTuple):
    version: int
    digest: str

    def is_in(self, history: History) -> bool:
        """A fork may have given the tag to a version of its own."""
        is_there = 1 <= self.version <= history.version
        return is_there and history.at(self.version).digest == self.digest


def read_tags(folder: Path) -> dict[str, Tagged]:
    return {path.stem: _read(path) for path in sorted((folder / format.TAGS).glob("*.json"))}


def own_tags(history: History) -> dict[str, int]:
    tags = read_tags(history.folder)
    return {name: tag.version for name, tag in tags.items() if tag.is_in(history)}


def _read(path: Path) -> Tagged:
    try:
        record = json.loads(path.read_bytes())
        return Tagged(int(record["version"]), record["digest"])
    except (OSError, *format.DAMAGE) as error:
        raise LedgerError(f"{path} is damaged.", "Delete it and tag again.") from error


def write_tag(history: History, name: str) -> None:
    folder = history.folder / format.TAGS
    record = format.to_json({"version": history.version, "digest": history.digest})
    with files.writing_to(folder):
        folder.mkdir(exist_ok=True)
        files.create(folder / f"{name}.json", record)
        files.flush(folder)
