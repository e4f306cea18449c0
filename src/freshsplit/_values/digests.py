"""The digest of a values file's rows, which holds in any order and in any Parquet encoding."""

import hashlib
from collections.abc import Iterable, Sequence

from freshsplit._model.commit import Column
from freshsplit._sql import sql
from freshsplit._sql.forms import as_written


def checked(columns: Iterable[Column], skip: Sequence[int]) -> list[Column]:
    return sorted((each for each in columns if each.index not in skip), key=lambda c: c.index)


def add_up(rows: str, columns: Sequence[Column], has_checksum: bool) -> str:
    """A query for the rows, and the sum of their hashes. Parquet has no type that holds the sum."""
    cells = ", ".join(["id", "stratum", "time::VARCHAR", *map(as_written, columns)])
    cells += ", checksum::VARCHAR" * has_checksum
    last_bytes = f"(md5_number(to_json([{cells}])::VARCHAR) >> 64)::UBIGINT"
    return f"SELECT count(*) AS rows, sum({last_bytes})::VARCHAR AS total FROM {rows}"


def of_sums(db: sql.Connection, sums: str, columns: Sequence[Column]) -> str | None:
    """From a table of what `add_up` gives. None if there is no row."""
    count, total = sql.one_row(db, f"SELECT sum(rows), sum(total::HUGEINT) FROM {sums}")
    types = ",".join(f"{column.index}:{column.type}" for column in columns)
    return hashlib.sha256(f"{count};{total};{types}".encode()).hexdigest() if count else None
