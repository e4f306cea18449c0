"""Looks: a uniquely named file each, so that those of several copies merge by union."""

import json
import uuid
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from freshsplit._model.commit import History
from freshsplit._model.looks import Look, Trial
from freshsplit._model.scores import Score
from freshsplit._store import files, format
from freshsplit._store.old_looks import as_format_1, from_format_1
from freshsplit.errors import LedgerError


def read_looks(history: History) -> list[Look]:
    """Those taken up to this version, in order. One that two copies both took counts once."""
    latest = history.version + len(history.later)
    found = map(_read, sorted((history.folder / format.LOOKS).glob("*.json")))
    looks: dict[object, Look] = {}
    in_order = sorted(found, key=lambda pair: (pair[0].version, pair[0].time))
    for number, (look, its_format) in enumerate(in_order):
        # A look can arrive before its version does, and has worn today's rows all the same.
        look = replace(look, version=min(look.version, latest))
        if look.version <= history.version:
            if first := looks.get(key := look.fingerprint or number):
                slices = tuple(dict.fromkeys(first.slices + look.slices))
                looks[key] = replace(first, trials=first.trials + look.trials, slices=slices)
            else:
                looks[key] = (
                    from_format_1(look, history, looks.values()) if its_format == 1 else look
                )
    return list(looks.values())


def write_looks(history: History, looks: list[Look]) -> None:
    """All of them, or none."""
    folder, written = history.folder / format.LOOKS, []
    with files.writing_to(folder):
        try:
            for look in looks:
                folder.mkdir(exist_ok=True)
                written.append(folder / f"{look.version:06}-{uuid.uuid4().hex[:16]}.json")
                files.create(written[-1], format.to_json(_record(look, history)))
                files.flush(folder)
        except BaseException:
            for path in written:
                path.unlink(missing_ok=True)
            raise


def _record(look: Look, history: History) -> dict[str, Any]:
    return as_format_1(look, history) or {"format": 2, **asdict(look)}


def _read(path: Path) -> tuple[Look, int]:
    try:
        record = json.loads(path.read_bytes())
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
