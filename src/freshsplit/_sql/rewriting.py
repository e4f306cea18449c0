"""Put right what DuckDB writes into an exported file."""

import csv
import io
import json
import mmap
import re
from collections.abc import Callable, Sequence
from pathlib import Path

import pyarrow.parquet as pq

_STRING = rb'"(?:[^"\\]++|\\.)*+"'
_NOT_FINITE = re.compile(_STRING + rb"|(-?Infinity|NaN)")


def as_strict_json(path: Path) -> None:
    """JSON has no infinity, so that becomes a string; NaN is a missing value."""

    def spelled(found: re.Match[bytes]) -> bytes:
        return found[0] if not found[1] else b"null" if found[1] == b"NaN" else b'"%s"' % found[1]

    if not path.stat().st_size:
        return
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
        is_strict = text.find(b"Infinity") == text.find(b"NaN") == -1
    if not is_strict:
        _each_line(path, lambda _, line: _NOT_FINITE.sub(spelled, line))


def with_names(path: Path, format: str, names: Sequence[str]) -> None:
    """DuckDB numbers the columns whose names differ only by case."""
    if format == "parquet":
        table = pq.ParquetFile(path).read()
        pq.write_table(table.rename_columns(names), path)
    elif format == "jsonl":

        def renamed(_: int, line: bytes) -> bytes:
            row = dict(zip(names, json.loads(line).values(), strict=True))
            return json.dumps(row, ensure_ascii=False).encode() + b"\n"

        _each_line(path, renamed)
    else:
        separator = "\t" if format == "tsv" else ","
        csv.writer(text := io.StringIO(), delimiter=separator, lineterminator="\n").writerow(names)
        header = text.getvalue().encode().splitlines(keepends=True)
        _each_line(path, lambda at, line: header[at] if at < len(header) else line)


def _each_line(path: Path, change: Callable[[int, bytes], bytes]) -> None:
    draft = path.with_name(f"{path.name}.tmp")
    with path.open("rb") as old, draft.open("wb") as new:
        new.writelines(change(at, line) for at, line in enumerate(old))
    draft.replace(path)
