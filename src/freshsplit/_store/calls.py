"""What a system and a grader have returned for a score that is not yet on record."""

import json
import time
import uuid
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from freshsplit._store import files, format
from freshsplit._store.snapshot import Snapshot


def read_calls(snapshot: Snapshot, model: str, split: str) -> dict[str, Any]:
    """By the key of each. The later file has the last word."""
    found: dict[str, Any] = {}
    for name in format.json_names(snapshot.storage, _folder(model, split)):
        with suppress(OSError, *format.DAMAGE):
            found |= json.loads(snapshot.storage.read(name))
    return found


def write_calls(snapshot: Snapshot, model: str, split: str, calls: Mapping[str, Any]) -> None:
    with files.writing_to(snapshot.folder):
        name = f"{_folder(model, split)}/{time.time_ns()}-{uuid.uuid4().hex[:8]}.json"
        snapshot.storage.create(name, json.dumps(calls).encode())


def clear_calls(snapshot: Snapshot, model: str, split: str) -> None:
    """So that the same name, asked again, is really run again."""
    with files.writing_to(snapshot.folder):
        snapshot.storage.delete(_folder(model, split))


def _folder(model: str, split: str) -> str:
    return f"{format.CALLS}/{format.digest(ascii([model, split]).encode())[:32]}"
