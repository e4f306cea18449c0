"""What a system and a grader have returned for a score that is not yet on record."""

import json
import uuid
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from freshsplit._store import files, format
from freshsplit._store.snapshot import Snapshot


def read_calls(snapshot: Snapshot, model: str) -> dict[str, Any]:
    """By the key of each call."""
    found: dict[str, Any] = {}
    for name in format.json_names(snapshot.storage, _folder(model)):
        with suppress(OSError, *format.DAMAGE):
            found |= json.loads(snapshot.storage.read(name))
    return found


def write_calls(snapshot: Snapshot, model: str, calls: Mapping[str, Any]) -> None:
    with files.writing_to(snapshot.folder):
        name = f"{_folder(model)}/{uuid.uuid4().hex}.json"
        snapshot.storage.create(name, json.dumps(calls).encode())


def clear_calls(snapshot: Snapshot, model: str) -> None:
    """So that the same name, asked again, is really run again."""
    with files.writing_to(snapshot.folder):
        snapshot.storage.delete(_folder(model))


def _folder(model: str) -> str:
    return f"{format.CALLS}/{format.digest(model.encode())[:32]}"
