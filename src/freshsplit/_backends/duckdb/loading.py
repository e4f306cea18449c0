"""Read a source into a table, or a view, with the columns k0, k1 and so on."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime
from pathlib import Path

import duckdb
import pyarrow as pa

from freshsplit._backends.duckdb.delimited import read_delimited
from freshsplit._backends.duckdb.json_lines import read_json_lines
from freshsplit._backends.duckdb.parquet import read_parquet
from freshsplit._backends.duckdb.profile import Raw, profile
from freshsplit._backends.source_table import SourceTable, Span
from freshsplit._inputs import formats
from freshsplit._inputs.arrow_files import read_ipc
from freshsplit._inputs.column_types import refusal
from freshsplit._inputs.delimited import find_dialect
from freshsplit._inputs.json_files import as_records
from freshsplit._inputs.sources import Source
from freshsplit._inputs.unpacking import in_utf8, too_long, unpacked
from freshsplit._model.commit import Kind
from freshsplit._model.limits import DEEPEST_TYPE, MOST_COLUMNS
from freshsplit._sql import sql
from freshsplit._sql.sql import Connection
from freshsplit.errors import InputError

_DATES = {date: "DATE", datetime: "TIMESTAMP"}


def load(db: Connection, source: Source) -> SourceTable:
    table = sql.new_name("loaded")
    with (
        tempfile.TemporaryDirectory(prefix="freshsplit-") as scratch,
        naming_faults(source),
    ):
        raw = _with_partition(db, source, table, _read(db, source, table, Path(scratch)))
        if not (rows := sql.count(db, table)):
            raise source.no_rows()
        numbered = f"{table}_numbered" if raw.stamps else table
        return SourceTable(profile(db, source, table, raw), [Span(rows, numbered)], raw.stamps)


@contextmanager
def naming_faults(source: Source) -> Iterator[None]:
    try:
        yield
    except sql.TooWideError as error:
        raise InputError(
            f"{source.name} has {error.args[0]:,} columns; at most {MOST_COLUMNS:,} are read.",
            "Put the measurements in one column of lists, or keep only ids and labels here.",
        ) from error
    except (duckdb.InterruptException, duckdb.OutOfMemoryException):
        raise
    except (duckdb.Error, pa.ArrowException, OSError) as error:
        raise _explained(source, error) from error


def _explained(source: Source, error: Exception) -> InputError:
    said, name = str(error), source.name
    if isinstance(error, OSError) and error.strerror and error.errno:
        return InputError(f"{name} cannot be read: {error.strerror}.", "Check the path.")
    if "maximum_object_size" in said:
        return too_long(source)
    if "too deeply nested" in said or "recursion" in said.lower():
        return InputError(
            f"{name} holds values nested over {DEEPEST_TYPE} deep.", "Convert them to JSON text."
        )
    if "Malformed JSON" in said:
        found = re.search(r"(?:line|record/value) (\d+)", said)
        return InputError(
            f"{name} is not valid JSON{f', in row {found[1]} or just before' if found else ''}.",
            "Check that it arrived whole, and has one object on each line, or one array of them.",
        )
    if source.format == "jsonl":
        return InputError(
            f"{name} has a key twice in one object, or a nested whole number of over 18 digits.",
            "Give each key once, and write such a number as a string.",
        )
    if isinstance(source.content, Path) and source.content.is_dir():
        return InputError(
            f"A Parquet file in {name} is damaged, or the types of its files do not go together.",
            "Check that they arrived whole, and were written alike.",
        )
    kind = "Parquet file" if source.format == "parquet" else "table"
    return InputError(
        f"{name} is not a whole {kind}.", f"Check that it arrived whole. {formats.READABLE}"
    )


def _with_partition(db: Connection, source: Source, table: str, raw: Raw) -> Raw:
    """A column of the file itself comes before the name of its folder."""
    values = {key: value for key, value in source.partition if key not in raw.names}
    if not values:
        return raw
    if raw.stamps:
        db.execute(f"""
            CREATE TABLE copied AS FROM {table}; DROP VIEW {table}; DROP VIEW {table}_numbered;
            ALTER TABLE copied RENAME TO {table}""")
    for at, value in enumerate(values.values(), start=len(raw.names)):
        db.execute(f"ALTER TABLE {table} ADD k{at} VARCHAR DEFAULT {sql.text(value)}")
    spelled = raw.spelled + [True] * len(values)
    return raw._replace(names=[*raw.names, *values], spelled=spelled, stamps={})


def _from_arrow(db: Connection, source: Source, table: str, frame: pa.Table) -> Raw:
    if not (names := frame.column_names):
        raise source.no_rows()
    try:
        sql.create_from_arrow(db, table, frame)
    except duckdb.Error:
        for at, name in enumerate(names):
            try:
                db.from_arrow(frame.select([at])).fetchall()
            except duckdb.Error as error:
                raise refusal(name, source.name, "values that cannot be stored") from error
        raise
    return Raw(names, [False] * len(names))


def _read(db: Connection, source: Source, table: str, scratch: Path) -> Raw:
    if not isinstance(source.content, Path | bytes):
        return _from_arrow(db, source, table, source.content)
    source, path = unpacked(source, scratch)
    return _READERS[source.format](db, source, table, path, scratch)


def _feather(db: Connection, source: Source, table: str, path: Path, scratch: Path) -> Raw:
    return _from_arrow(db, source, table, read_ipc([path], source.name))


def _parquet(db: Connection, source: Source, table: str, path: Path, scratch: Path) -> Raw:
    return read_parquet(db, path, source.name, table, not path.is_relative_to(scratch))


def _json(db: Connection, source: Source, table: str, path: Path, scratch: Path) -> Raw:
    path, is_array = as_records(source, in_utf8(source, path, scratch), scratch)
    return read_json_lines(db, source, path, table, is_array)


def _text(db: Connection, source: Source, table: str, path: Path, scratch: Path) -> Raw:
    dialect = find_dialect(source, path := in_utf8(source, path, scratch))
    read_delimited(db, source, path, table, dialect)
    return Raw(list(dialect.header), [True] * len(dialect.header), dialect.separator)


def _workbook(db: Connection, source: Source, table: str, path: Path, scratch: Path) -> Raw:
    from freshsplit._inputs.workbooks import sheet_as_csv

    dialect, types = sheet_as_csv(source, path, path := scratch / "sheet")
    read_delimited(db, source, path, table, dialect)
    dates = {at: _DATES[found] for at, found in types.items() if found in _DATES}
    for index, name in dates.items():
        db.execute(f"ALTER TABLE {table} ALTER k{index} TYPE {name}")
    spelled = [index not in dates for index in range(len(dialect.header))]
    texts: dict[int, Kind] = {at: "text" for at, found in types.items() if found is str}
    return Raw(list(dialect.header), spelled, dialect.separator, texts)


_READERS = {
    "csv": _text,
    "tsv": _text,
    "jsonl": _json,
    "parquet": _parquet,
    "xlsx": _workbook,
    formats.ARROW: _feather,
}
"""Each makes the table from a file that is unpacked, and may write to the scratch folder."""
