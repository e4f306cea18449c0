"""A stranger's file: a small one must not unfold into more than the server can hold."""

import re
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from freshsplit._inputs import formats
from freshsplit.errors import InputError

_LONGEST_NAME = 60


def plain_name(name: str | None) -> str:
    """What an upload is saved as. Its ending tells its format.

    >>> plain_name("../../a b.csv"), plain_name("C:\\\\runs\\\\a*.csv"), plain_name("..")
    ('a b.csv', 'a_.csv', 'upload')
    """
    last = re.split(r"[/\\]", name or "")[-1]
    return re.sub(r"[^\w .,+()=-]", "_", last)[-_LONGEST_NAME:].strip(". ") or "upload"


def is_packed(path: Path) -> bool:
    return formats.is_packed(path) or formats.by_name(path) in ("xlsx", formats.ARROW)


def check_size(path: Path, most_bytes: int) -> None:
    if is_packed(path):
        raise InputError(
            f"The server opens no workbook, Feather or compressed file, such as {path.name}.",
            "Save it as CSV, or send it with `freshsplit score`, which does that for you.",
        )
    if formats.is_parquet(path):
        with suppress(pa.ArrowException, OSError):  # the reader names the fault
            about = pq.read_metadata(path)
            groups = [about.row_group(at) for at in range(about.num_row_groups)]
            cells = sum(g.column(at).num_values for g in groups for at in range(g.num_columns))
            if max(cells, sum(group.total_byte_size for group in groups)) > most_bytes:
                raise InputError(
                    f"{path.name} holds more than the server's limit of {most_bytes:,} bytes.",
                    "Send only the ids and the predictions.",
                )
