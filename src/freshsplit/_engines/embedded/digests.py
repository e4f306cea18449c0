"""The digest of a values file's rows, which holds in any order and in any Parquet encoding."""

import hashlib
from collections.abc import Iterable, Sequence

from freshsplit._engines.embedded import sql
from freshsplit._engines.embedded.forms import as_written
from freshsplit._model.commit import Column


def digest(db: sql.Connection, rows: str, columns: Sequence[Column], skip: Sequence[int]) -> str:
    return of_sums([add_up(db, rows, columns, skip)], columns, skip)


def add_up(
    db: sql.Connection, rows: str, columns: Iterable[Column], skip: Sequence[int]
) -> tuple[int, int]:
    """The rows, and the sum of their hashes."""
    cells = ", ".join(["id", "stratum", "time::VARCHAR", *map(as_written, _kept(columns, skip))])
    last_bytes = f"(md5_number(to_json([{cells}])::VARCHAR) >> 64)::UBIGINT"
    return sql.one_row(db, f"SELECT count(*), sum({last_bytes}) FROM {rows}")


def of_sums(sums: Sequence[tuple[int, int]], columns: Iterable[Column], skip: Sequence[int]) -> str:
    count, total = map(sum, zip(*sums, strict=True))
    types = ",".join(f"{column.index}:{column.type}" for column in _kept(columns, skip))
    return hashlib.sha256(f"{count};{total};{types}".encode()).hexdigest()


def _kept(columns: Iterable[Column], skip: Sequence[int]) -> list[Column]:
    return sorted((each for each in columns if each.index not in skip), key=lambda c: c.index)
