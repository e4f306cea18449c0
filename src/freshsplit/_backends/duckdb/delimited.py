"""Read CSV and TSV as text, and refuse any line that would be misread."""

import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

import duckdb

from freshsplit._inputs.delimited import Dialect, is_total
from freshsplit._inputs.sources import Source
from freshsplit._inputs.unpacking import wrong_encoding
from freshsplit._model.limits import LONGEST_CELL
from freshsplit._model.warnings import warn
from freshsplit._model.words import counted, quoted
from freshsplit._sql import sql
from freshsplit._sql.sql import Connection
from freshsplit.errors import InputError

_TELLING = 20  # columns enough to know a header by
_QUOTED_OR_LINE_END = re.compile(rb'("[^"]*")|\r\n?')
_RAGGED = (
    "Give every line a cell for each column of the header, put a cell that holds the separator "
    "in quotes, and remove any notes below the table."
)
_FAULTS = {
    "MISSING COLUMNS": ("has fewer cells than the header", _RAGGED),
    "TOO MANY COLUMNS": ("has more cells than the header", _RAGGED),
    "LINE SIZE OVER MAXIMUM": (
        f"is longer than {LONGEST_CELL // 2**20} MiB",
        "Keep large values in files of their own, and give their paths.",
    ),
    "UNQUOTED VALUE": (
        "has a stray quote",
        'Put the cell in quotes, and write each " in it as "".',
    ),
}


def read_delimited(
    db: Connection, source: Source, path: Path, table: str, dialect: Dialect
) -> None:
    try:
        _read(db, source, path, table, dialect)
    except duckdb.InvalidInputException:
        # DuckDB takes mixed line ends only in its lenient mode, which drops cells unannounced.
        with tempfile.TemporaryDirectory(prefix="freshsplit-") as scratch:
            even = Path(scratch, "even")
            even.write_bytes(_QUOTED_OR_LINE_END.sub(lambda m: m[1] or b"\n", path.read_bytes()))
            _read(db, source, even, table, dialect)
    if len(dialect.header) > 1:
        _drop_headers(db, source, table, dialect.header)
        _drop_total(db, source, table)


def _drop_total(db: Connection, source: Source, table: str) -> None:
    query = f"SELECT rowid, * FROM {table} WHERE rowid >= (SELECT max(rowid) - 1 FROM {table})"
    if len(found := sorted(db.execute(query).fetchall())) == 2:
        (_, *above), (line, *last) = found
        if is_total(last, above):
            db.execute(f"DELETE FROM {table} WHERE rowid = {line}")
            warn(f"Skipped the last row of {source.name}, which is a total.")


def _drop_headers(db: Connection, source: Source, table: str, header: Sequence[str]) -> None:
    """Files that were joined end to end have their header again further down."""
    cells = f"[{', '.join(sql.keys(header)[:_TELLING])}]"
    bare = f"list_transform({cells}, lambda cell: coalesce(ltrim(cell, chr(65279)), ''))"
    is_header = f"suffix(coalesce(k1, ''), {sql.literal(header[1])}) AND {bare} = "
    is_header += sql.literals(header[:_TELLING])
    (found,) = sql.one_row(db, f"SELECT count(*) FROM {table} WHERE {is_header}")
    if found:
        db.execute(f"CREATE OR REPLACE TABLE {table} AS FROM {table} WHERE NOT ({is_header})")
        warn(f"Skipped {counted(found, 'repeat')} of the header of {source.name}.")


def _read(db: Connection, source: Source, path: Path, table: str, dialect: Dialect) -> None:
    """TSV is written both with quoting and without, where a quote is a character like any other."""
    fault = _read_as(db, path, table, dialect, '"')
    if dialect.separator == "\t" and (fault or _has_line_ends(db, table, dialect)):
        # Two stray quotes join the lines between them. A true line break leaves lines too short.
        bare = _read_as(db, path, "unquoted", dialect, "")
        if not bare:
            db.execute(f"CREATE OR REPLACE TABLE {table} AS FROM unquoted")
        if not bare or (fault and fault[1] == "UNQUOTED VALUE"):
            fault = bare
        db.execute("DROP TABLE unquoted")
    if not fault:
        return
    line, kind, text, count = fault
    if kind == "INVALID ENCODING":
        raise wrong_encoding(source)
    cause, cure = _FAULTS.get(kind, (f"cannot be read ({kind.lower()})", "Check that line."))
    others = f" {counted(count, 'line')} in all cannot be read." if count > 1 else ""
    if cure == _RAGGED:
        cause += f", which has {len(dialect.header):,}"
        if count > sql.count(db, table):
            cure += " If another character parts the cells, give it to --separator."
    raise InputError(f"Line {line:,} of {source.name} {cause}: {quoted(text)}.{others}", cure)


def _read_as(
    db: Connection, path: Path, table: str, dialect: Dialect, quote: str
) -> tuple[int, str, str, int] | None:
    """Returns the first faulty line's number, fault and text, and how many there are."""
    keys = sql.keys(dialect.header)
    columns = ", ".join(f"{key}: 'VARCHAR'" for key in keys)
    db.execute(f"""
        DROP TABLE IF EXISTS reject_errors; DROP TABLE IF EXISTS reject_scans;
        CREATE OR REPLACE TABLE {table} AS FROM read_csv(
            {sql.file_list([path])}, auto_detect = false, header = false, skip = {dialect.skip},
            delim = {sql.literal(dialect.separator)}, quote = '{quote}', escape = '{quote}',
            columns = {{{columns}}}, max_line_size = {LONGEST_CELL}, store_rejects = true,
            compression = 'none', hive_partitioning = false)
        WHERE trim(concat({", ".join(keys)})) <> ''""")
    return db.execute(r"""
        SELECT line, error_type::VARCHAR, trim(csv_line, e'\r\n'), count(DISTINCT line) OVER ()
        FROM reject_errors WHERE NOT regexp_full_match(csv_line, '[\s,;|]*')
        ORDER BY line LIMIT 1""").fetchone()


def _has_line_ends(db: Connection, table: str, dialect: Dialect) -> bool:
    broken = f"contains(concat({', '.join(sql.keys(dialect.header))}), chr(10))"
    return bool(sql.one_row(db, f"SELECT count(*) FROM {table} WHERE {broken}")[0])
