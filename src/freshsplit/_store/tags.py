"""Names for versions: a file each, written once."""

import json
from pathlib import Path

from freshsplit._model.commit import History
from freshsplit._store import files, format
from freshsplit.errors import LedgerError


def read_tags(folder: Path) -> dict[str, int]:
    return {path.stem: _read(path)[0] for path in sorted((folder / format.TAGS).glob("*.json"))}


def tagged_digest(folder: Path, name: str) -> str:
    return _read(folder / format.TAGS / f"{name}.json")[1]


def _read(path: Path) -> tuple[int, str]:
    try:
        record = json.loads(path.read_bytes())
        return int(record["version"]), record["digest"]
    except (OSError, *format.DAMAGE) as error:
        raise LedgerError(f"{path} is damaged.", "Delete it and tag again.") from error


def write_tag(history: History, name: str) -> None:
    folder = history.folder / format.TAGS
    record = format.to_json({"version": history.version, "digest": history.digest})
    with files.writing_to(folder):
        folder.mkdir(exist_ok=True)
        files.create(folder / f"{name}.json", record)
        files.flush(folder)
