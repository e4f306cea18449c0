"""The formats that come in and go out, and how a file's name or first bytes tell which it is."""

import re
from pathlib import Path, PurePath

LINKS, COPIES = "links", "copies"
"""A folder of files, a subfolder a class."""
FORMATS = ("csv", "tsv", "parquet", "jsonl", "xlsx", LINKS, COPIES)
READABLE = "freshsplit reads CSV, TSV, JSON Lines, Parquet and workbooks."
PACKINGS = (".gz", ".bz2", ".xz", ".zst", ".zip")

_BY_SUFFIX = {
    ".csv": "csv",
    **dict.fromkeys((".tsv", ".tab"), "tsv"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "xlsx"),
}
_BY_START = {rb"PAR1": "parquet", rb"PK\x03\x04": "xlsx", rb'(\xef\xbb\xbf)?[\s[]*\{\s*"': "jsonl"}


def by_name(path: PurePath) -> str:
    """
    >>> by_name(PurePath("rows.JSONL.gz")), by_name(PurePath("rows.data"))
    ('jsonl', 'csv')
    """
    return _BY_SUFFIX.get(_unpacked(path).suffix.lower(), "csv")


def by_content(content: bytes) -> str:
    return next((name for start, name in _BY_START.items() if re.match(start, content)), "csv")


def stem(name: str) -> str:
    return _unpacked(PurePath(name)).stem


def is_table(path: Path) -> bool:
    return _unpacked(path).suffix.lower() in _BY_SUFFIX


def is_parquet(path: Path) -> bool:
    return _BY_SUFFIX.get(path.suffix.lower()) == "parquet"


def _unpacked(path: PurePath) -> PurePath:
    return path.with_suffix("") if path.suffix.lower() in PACKINGS else path
