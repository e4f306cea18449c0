"""JSON in any layout: an array of rows, one object after another, or one that holds the rows."""

import json
import re
from collections.abc import Container, Iterator
from itertools import chain, islice
from typing import IO, Any

from freshsplit._inputs.corpus.json_lines import not_json
from freshsplit._inputs.corpus.json_objects import rows_in, value_at, without
from freshsplit._inputs.corpus.records import Opened, Record
from freshsplit._model.limits import LARGEST_DOCUMENT

_BETWEEN, _CHUNK = re.compile(r"[\s,]*"), 2**20


def read(file: Opened) -> Iterator[Record]:
    with file.text() as text:
        is_array, values = _values(file, text)
        first = [*islice(values, 2)]
        if not is_array and len(first) == 1 and (places := rows_in(whole := first[0][0])):
            for number, its in enumerate(places):
                yield number, {str(name): value_at(whole, name, at) for name, at in its}
        else:
            yield from enumerate((value for value, _ in chain(first, values)), start=1)


def copy(file: Opened, out: IO[bytes], dropped: Container[int]) -> None:
    with file.texts(out) as (text, write):
        is_array, values = _values(file, text)
        first = [*islice(values, 2)]
        if not is_array and len(first) == 1 and (places := rows_in(whole := first[0][0])):
            gone = {place for at, its in enumerate(places) if at in dropped for place in its}
            write(json.dumps(without(whole, gone)) + "\n")
            return
        numbered = enumerate(chain(first, values), start=1)
        write("[\n" * is_array)
        for kept, written in enumerate(each for at, (_, each) in numbered if at not in dropped):
            write((",\n" if is_array else "\n") * bool(kept) + written)
        write("\n]\n" if is_array else "\n")


def _values(file: Opened, text: IO[str]) -> tuple[bool, Iterator[tuple[Any, str]]]:
    """Whether they stand in an array; and each, with its text."""
    start = text.read(_CHUNK).lstrip()
    is_array = start.startswith("[")

    def values(held: str) -> Iterator[tuple[Any, str]]:
        decoder, at, is_open, is_last = json.JSONDecoder(strict=False), 0, is_array, False
        while True:
            at = _BETWEEN.match(held, at).end()  # type: ignore[union-attr]
            if is_open and held.startswith("]", at):
                at, is_open = at + 1, False
                continue
            try:
                value, end = decoder.raw_decode(held, at)
            except (ValueError, RecursionError) as error:
                if is_last and at == len(held) and not is_open:
                    return
                if is_last or len(held) - at > LARGEST_DOCUMENT:
                    raise not_json(
                        f"{file.name}, or a value of over {LARGEST_DOCUMENT // 2**20} MiB in it,"
                    ) from error
            else:
                if end < len(held) or is_last:  # a number might go on
                    yield value, held[at:end]
                    at = end
                    continue
            more = text.read(max(_CHUNK, len(held) - at))
            held, at, is_last = held[at:] + more, 0, not more

    return is_array, values(start[is_array:])
