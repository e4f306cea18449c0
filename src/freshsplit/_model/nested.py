"""Values inside cells, and names such as `meta.source` or `messages[-1].content` for them."""

import ast
import json
import re
import warnings
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from freshsplit._model.words import fold

_STEP = re.compile(r"\.([^.[\]]+)|\[(-?\d{1,9})\]")
_UNREADABLE = (ValueError, SyntaxError, TypeError, RecursionError, MemoryError)


class NestedField(NamedTuple):
    column: str
    path: str
    """A JSONPath, as DuckDB reads it."""


def nested_field(name: str, columns: Iterable[str]) -> NestedField | None:
    """Where a name points inside one of these columns, if it does.

    >>> nested_field("chat[-1].content", ["Chat"]), nested_field("sepal.width", ["sepal.width"])
    (NestedField(column='Chat', path='$[#-1]."content"'), None)
    """
    if not _STEP.search(name := name.strip()):
        return None
    known = _by_fold(tuple(columns))
    for start in (found.start() for found in _STEP.finditer(name)):
        if fold(name[:start]) in known and not _STEP.sub("", name[start:]):
            steps = (
                f".{json.dumps(key, ensure_ascii=False)}" if key else f"[{at.replace('-', '#-')}]"
                for key, at in _STEP.findall(name[start:])
            )
            return NestedField(known[fold(name[:start])], "$" + "".join(steps))
    return None


@lru_cache(maxsize=4)
def _by_fold(columns: tuple[str, ...]) -> dict[str, str]:
    return {fold(column): column for column in columns}


def parsed(cell: str) -> Any:
    """A list or an object, written as JSON or as Python prints it; or else None."""
    if (cell := cell.strip()).startswith(("[", "{")):
        with suppress(*_UNREADABLE):
            return json.loads(cell)
        with suppress(*_UNREADABLE), warnings.catch_warnings(action="ignore"):
            # NumPy prints an array of objects with line breaks in place of commas.
            return ast.literal_eval(re.sub(r"\}\n *\{", "}, {", cell))
    return None
