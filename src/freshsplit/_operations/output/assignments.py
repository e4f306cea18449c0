"""Where each row is, as a frame or as a file to merge into a table."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import duckdb

from freshsplit._backends import open_backend
from freshsplit._inputs import formats
from freshsplit._inputs.frames import FRAMES
from freshsplit._keys import moves
from freshsplit._keys.index import open_index
from freshsplit._model.arguments import parse_choice
from freshsplit._model.results import Assignments
from freshsplit._model.splits import REMOVED
from freshsplit._sql import sql
from freshsplit._store import files
from freshsplit._store.snapshot import Snapshot
from freshsplit._values.ids import with_own_ids
from freshsplit.errors import LedgerError, UsageError

_COLUMNS = ["split", "batch", "reason"]
_ORDER = "ORDER BY turn, strlen(placed.id), placed.id"
_FORMATS = ("csv", "tsv", "parquet")


def as_frame(snapshot: Snapshot, since: int | None, frame: str | None) -> Any:
    frame = frame and parse_choice(frame, FRAMES, "frame")
    with open_backend(snapshot) as backend:
        rows = moves.assignments(backend.index, _earlier(snapshot, since))
        rows = f"SELECT * EXCLUDE (turn) FROM ({rows}) AS placed {_ORDER}"
        return backend.rows([f"FROM {backend.share(rows)}"]).frame(frame)


def write(snapshot: Snapshot, since: int | None, out: Path) -> Assignments:
    """An id of several columns has those, and any other is called `id`."""
    if (format := out.suffix.lower().removeprefix(".")) not in _FORMATS:
        raise UsageError(
            f"Assignments are written as Parquet, CSV or TSV, and {out.name} names none of those.",
            "Name a file such as changes.parquet.",
        )
    with open_index(snapshot) as index, files.writing_to(out):
        _check_replaceable(index.db, out)
        rows, ids = with_own_ids(index, moves.assignments(index, _earlier(snapshot, since)))
        own = (f"{name}_id" if name.lower() in _COLUMNS else name for name in index.settings.id)
        cells = sql.named(dict(zip(own if len(ids) > 1 else ["id"], ids, strict=True)))
        query = f"SELECT {cells}, {', '.join(_COLUMNS)} FROM {rows} AS placed {_ORDER}"
        out.parent.mkdir(parents=True, exist_ok=True)
        with files.replacing(out) as draft:
            written = sql.copy(index.db, query, draft, format)
        removed = sql.count(index.db, f"{rows} WHERE split = '{REMOVED}'") if since else 0
    return Assignments(snapshot.version, since, written, removed, str(out))


def _earlier(snapshot: Snapshot, since: int | None) -> Snapshot | None:
    if since and since > snapshot.version:
        raise UsageError(
            f"Version {since} comes after version {snapshot.version}.", "Give an earlier --since."
        )
    return snapshot.at(since) if since else None


def _check_replaceable(db: sql.Connection, out: Path) -> None:
    if not out.exists() or (out.is_file() and not out.stat().st_size):
        return
    reader = "read_parquet" if formats.is_parquet(out) else "read_csv"
    with suppress(duckdb.Error):
        if (
            db.sql(f"FROM {reader}({sql.file_list([out])}, hive_partitioning = false)").columns[-3:]
            == _COLUMNS
        ):
            return
    raise LedgerError(
        f"{out} exists, and freshsplit replaces only assignments that it wrote.",
        "Name another file.",
    )
