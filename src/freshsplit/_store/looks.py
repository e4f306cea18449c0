"""Looks: a uniquely named file each, so that those of several copies merge by union."""

import json
import uuid
from dataclasses import asdict, replace
from typing import Any

from freshsplit._model.looks import Look, Trial
from freshsplit._model.scores import Score
from freshsplit._store import files, format
from freshsplit._store.old_looks import as_format_1, from_format_1
from freshsplit._store.snapshot import Snapshot
from freshsplit._store.storage import Storage
from freshsplit.errors import LedgerError


def read_looks(snapshot: Snapshot) -> list[Look]:
    """Those taken up to this version, in order. One that two copies both took counts once."""
    latest = snapshot.version + len(snapshot.later)
    found = (_read(snapshot.storage, n) for n in format.json_names(snapshot.storage, format.LOOKS))
    looks: dict[object, Look] = {}
    in_order = sorted(found, key=lambda pair: (pair[0].version, pair[0].time))
    for number, (look, its_format) in enumerate(in_order):
        # A look can arrive before its version does, and has worn today's rows all the same.
        look = replace(look, version=min(look.version, latest))
        if look.version <= snapshot.version:
            if first := looks.get(key := look.fingerprint or number):
                slices = tuple(dict.fromkeys(first.slices + look.slices))
                again = max(first.again or "", look.again or "") or None
                looks[key] = replace(
                    first, trials=first.trials + look.trials, slices=slices, again=again
                )
            else:
                looks[key] = (
                    from_format_1(look, snapshot, looks.values()) if its_format == 1 else look
                )
    return list(looks.values())


def write_looks(snapshot: Snapshot, looks: list[Look]) -> None:
    """All of them, or none."""
    storage, written = snapshot.storage, []
    with files.writing_to(storage.location / format.LOOKS):
        try:
            for look in looks:
                written.append(f"{format.LOOKS}/{look.version:06}-{uuid.uuid4().hex[:16]}.json")
                storage.create(written[-1], format.to_json(_record(look, snapshot)))
        except BaseException:
            for name in written:
                storage.delete(name)
            raise


def _record(look: Look, snapshot: Snapshot) -> dict[str, Any]:
    return as_format_1(look, snapshot) or {"format": 2, **asdict(look)}


def _read(storage: Storage, name: str) -> tuple[Look, int]:
    path = storage.location / name
    try:
        record = json.loads(storage.read(name))
        if (its_format := record.pop("format")) > format.FORMAT:
            raise LedgerError(f"{path} is of a newer format.", "Upgrade freshsplit.")
        if score := record["score"]:
            score = Score(**{name: _frozen(each) for name, each in score.items()})
        trials = tuple(Trial(**trial) for trial in record["trials"])
        slices = tuple(record.get("slices", ()))
        return Look(**{**record, "score": score, "trials": trials, "slices": slices}), its_format
    except (OSError, *format.DAMAGE) as error:
        raise LedgerError(
            f"{path} is damaged ({error}).", "Bring it back from git or a backup."
        ) from error


def _frozen(value: Any) -> Any:
    return tuple(value) if isinstance(value, list) else value
