"""The digest of a values file's rows, which holds in any order and in any Parquet encoding."""

import hashlib
from collections.abc import Iterable, Sequence

from freshsplit._engines.embedded import sql
from freshsplit._engines.embedded.forms import as_written
from freshsplit._model.commit import Column


def digest(db: sql.Connection, rows: str, columns: Iterable[Column], skip: Sequence[int]) -> str:
    kept = sorted((each for each in columns if each.index not in skip), key=lambda c: c.index)
    cells = ", ".join(["id", "stratum", "time::VARCHAR", *map(as_written, kept)])
    last_bytes = f"(md5_number(to_json([{cells}])::VARCHAR) >> 64)::UBIGINT"
    count, total = sql.one_row(db, f"SELECT count(*), sum({last_bytes}) FROM {rows}")
    types = ",".join(f"{column.index}:{column.type}" for column in kept)
    return hashlib.sha256(f"{count};{total};{types}".encode()).hexdigest()
