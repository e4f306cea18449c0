"""Read a source into a table, or a view, with the columns k0, k1 and so on."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path

import duckdb
import pyarrow as pa

from freshsplit._engines.embedded import sql
from freshsplit._engines.embedded.delimited import read_delimited
from freshsplit._engines.embedded.json_lines import read_json_lines
from freshsplit._engines.embedded.parquet import read_parquet, stamp_of
from freshsplit._engines.embedded.profile import Field, Raw, Stamps, profile
from freshsplit._engines.embedded.sql import Connection
from freshsplit._inputs.delimited import find_dialect
from freshsplit._inputs.formats import READABLE
from freshsplit._inputs.sources import Source
from freshsplit._inputs.unpacking import in_utf8, unpacked
from freshsplit._model.commit import Kind
from freshsplit._model.limits import MOST_COLUMNS
from freshsplit._model.runner import is_spark_frame
from freshsplit.errors import InputError, UsageError

_DATES = {date: "DATE", datetime: "TIMESTAMP"}


@dataclass(frozen=True)
class Loaded:
    table: str
    rows: int
    fields: tuple[Field, ...]
    numbered: str
    """The same rows, each with its `rowid`."""
    stamps: Stamps


def load(db: Connection, source: Source, table: str) -> Loaded:
    if is_spark_frame(source.content):
        raise UsageError("The embedded engine cannot read a Spark frame.", "Call toPandas() on it.")
    with (
        tempfile.TemporaryDirectory(prefix="freshsplit-") as scratch,
        naming_faults(source, Path(scratch)),
    ):
        raw = _read(db, source, table, Path(scratch))
        if not (rows := sql.count(db, table)):
            raise source.no_rows()
        numbered = f"{table}_numbered" if raw.stamps else table
        return Loaded(table, rows, profile(db, source, table, raw), numbered, raw.stamps)


@contextmanager
def naming_faults(source: Source, scratch: Path | None = None) -> Iterator[None]:
    try:
        yield
    except sql.TooWideError as error:
        raise InputError(
            f"{source.name} has {error.args[0]:,} columns; at most {MOST_COLUMNS:,} are read.",
            "Put the measurements in one column of lists, or keep only ids and labels here.",
        ) from error
    except (duckdb.Error, pa.ArrowException, OSError) as error:
        cause = sql.reason(error)
        for path in (source.content, *(scratch.iterdir() if scratch else ())):
            cause = cause.replace(str(path), source.name) if isinstance(path, Path) else cause
        raise InputError(f"{source.name} cannot be read: {cause}", READABLE) from error


def check_unchanged(stamps: Stamps) -> None:
    """A large file is read where it lies, more than once."""
    for path, stamp in stamps.items():
        if stamp_of(path) != stamp:
            raise InputError(
                f"{path.name} changed while it was being read, so nothing was written.",
                "Run the command again once the file is complete.",
            )


def _read(db: Connection, source: Source, table: str, scratch: Path) -> Raw:
    if not isinstance(source.content, Path | bytes):
        if not (names := source.content.column_names):
            raise source.no_rows()
        sql.create_from_arrow(db, table, source.content)
        return Raw(names, [False] * len(names))
    source, path = unpacked(source, scratch)
    if source.format == "parquet":
        return read_parquet(db, path, table, is_lasting=not path.is_relative_to(scratch))
    if source.format == "jsonl":
        return read_json_lines(db, source, in_utf8(source, path, scratch), table)
    if source.format == "xlsx":
        from freshsplit._inputs.workbooks import sheet_as_csv

        dialect, types = sheet_as_csv(source, path, path := scratch / "sheet")
    else:
        path = in_utf8(source, path, scratch)
        dialect, types = find_dialect(source, path), {}
    read_delimited(db, source, path, table, dialect)
    dates = {at: _DATES[found] for at, found in types.items() if found in _DATES}
    for index, name in dates.items():
        db.execute(f"ALTER TABLE {table} ALTER k{index} TYPE {name}")
    spelled = [index not in dates for index in range(len(dialect.header))]
    texts: dict[int, Kind] = {at: "text" for at, found in types.items() if found is str}
    return Raw(list(dialect.header), spelled, dialect.separator, texts)
