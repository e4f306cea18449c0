"""Looks: a uniquely named file each, so that those of several copies merge by union."""

import json
import uuid
from dataclasses import asdict, replace
from pathlib import Path

from freshsplit._model.commit import History
from freshsplit._model.looks import Look, Trial
from freshsplit._model.scores import Score
from freshsplit._store import files, format
from freshsplit.errors import LedgerError


def read_looks(history: History) -> list[Look]:
    """Those taken up to this version, in order. One that two copies both took counts once."""
    latest = history.version + len(history.later)
    found = map(_read, sorted((history.folder / format.LOOKS).glob("*.json")))
    looks: dict[object, Look] = {}
    for number, look in enumerate(sorted(found, key=lambda look: (look.version, look.time))):
        # A look can arrive before its version does, and has worn today's rows all the same.
        look = replace(look, version=min(look.version, latest))
        if look.version <= history.version:
            first = looks.get(key := look.fingerprint or number)
            looks[key] = replace(first, trials=first.trials + look.trials) if first else look
    return list(looks.values())


def write_looks(history: History, looks: list[Look]) -> None:
    """All of them, or none."""
    folder, written = history.folder / format.LOOKS, []
    with files.writing_to(folder):
        try:
            for look in looks:
                folder.mkdir(exist_ok=True)
                written.append(folder / f"{look.version:06}-{uuid.uuid4().hex[:16]}.json")
                files.create(written[-1], format.to_json({"format": format.FORMAT, **asdict(look)}))
                files.flush(folder)
        except BaseException:
            for path in written:
                path.unlink(missing_ok=True)
            raise


def _read(path: Path) -> Look:
    try:
        record = json.loads(path.read_bytes())
        if record.pop("format") > format.FORMAT:
            raise LedgerError(f"{path} is of a newer format.", "Upgrade freshsplit.")
        if score := record["score"]:
            interval = score["interval"] and tuple(score["interval"])
            score = Score(**{**score, "interval": interval, "slices": (), "targeted": ()})
        trials = tuple(Trial(**trial) for trial in record["trials"])
        return Look(**{**record, "score": score, "trials": trials})
    except (OSError, *format.DAMAGE) as error:
        raise LedgerError(
            f"{path} is damaged ({error}).", "Bring it back from git or a backup."
        ) from error
