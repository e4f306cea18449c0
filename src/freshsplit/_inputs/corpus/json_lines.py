"""JSON with a row on each line. Its lines are its rows' numbers."""

import json
from collections.abc import Container, Iterator
from typing import IO

from freshsplit._inputs.corpus.records import Opened, Record
from freshsplit.errors import InputError


def read(file: Opened) -> Iterator[Record]:
    decode = json.JSONDecoder(strict=False).decode
    with file.text() as text:
        for number, line in enumerate(file.lines(text), start=1):
            if not line.isspace():
                try:
                    yield number, decode(line)
                except (ValueError, RecursionError) as error:
                    raise not_json(f"Line {number:,} of {file.name}") from error


def copy(file: Opened, out: IO[bytes], dropped: Container[int]) -> None:
    with file.texts(out) as (text, write):
        for number, line in enumerate(file.lines(text), start=1):
            if number not in dropped:
                write(line)


def not_json(where: str) -> InputError:
    return InputError(
        f"{where} is not JSON, or is nested too deep.", "Check that the file arrived whole."
    )
