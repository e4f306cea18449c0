"""Values inside cells, and names such as `meta.source` or `messages[-1].content` for them."""

import ast
import json
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, reduce
from operator import getitem
from typing import Any, NamedTuple

from freshsplit._model.words import fold

_STEP = re.compile(r"\.([^.[\]]+)|\[(-?\d{1,9})\]")
_PRINTED = re.compile(
    r"""('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[\]}\d.])(\s++(?=['"[{\d-]))?|\barray(?=\()|,\s*+dtype=[^)]*+"""
)
"""A value, and any gap after it where NumPy prints no comma; or what it prints around an array."""
_UNREADABLE = (ValueError, SyntaxError, TypeError, RecursionError, MemoryError)


class NestedField(NamedTuple):
    column: str
    steps: tuple[str | int, ...]

    @property
    def path(self) -> str:
        """A JSONPath, as DuckDB reads it."""
        return "$" + "".join(
            f".{json.dumps(step, ensure_ascii=False)}"
            if isinstance(step, str)
            else f"[{'#' * (step < 0)}{step}]"
            for step in self.steps
        )


def nested_field(name: str, columns: Iterable[str]) -> NestedField | None:
    """Where a name points inside one of these columns, if it does.

    >>> nested_field("chat[-1].content", ["Chat"]), nested_field("sepal.width", ["sepal.width"])
    (NestedField(column='Chat', steps=(-1, 'content')), None)
    """
    if not _STEP.search(name := name.strip()):
        return None
    known = _by_fold(tuple(columns))
    for start in (found.start() for found in _STEP.finditer(name)):
        if fold(name[:start]) in known and not _STEP.sub("", name[start:]):
            steps = (key or int(at) for key, at in _STEP.findall(name[start:]))
            return NestedField(known[fold(name[:start])], tuple(steps))
    return None


@lru_cache(maxsize=4)
def _by_fold(columns: tuple[str, ...]) -> dict[str, str]:
    return {fold(column): column for column in columns}


def parsed(cell: str) -> Any:
    """A list or an object, written as JSON or as Python or NumPy prints it; or else None.

    >>> parsed("['a' 'b c']"), parsed("{'text': array(['x', 'y'], dtype=object)}"), parsed("[sic]")
    (['a', 'b c'], {'text': ['x', 'y']}, None)
    """
    if (cell := cell.strip())[:1] + cell[-1:] in ("[]", "{}"):
        with suppress(*_UNREADABLE):
            return json.loads(cell)
        with suppress(*_UNREADABLE), warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(_PRINTED.sub(lambda m: (m[1] or "") + "," * bool(m[2]), cell))
    return None


def fields_in(
    value: Any, steps: tuple[str | int, ...] = ()
) -> Iterator[tuple[tuple[str | int, ...], Any]]:
    """Each plain value inside it, and the way there."""
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from fields_in(inner, (*steps, key))
    elif value is not None:
        yield steps, value


def texts_in(value: Any) -> list[str]:
    return [each for _, each in fields_in(value) if isinstance(each, str)]


def as_cell(value: Any) -> str | None:
    """A text as it is, and any other value as JSON."""
    return value if value is None or isinstance(value, str) else json.dumps(value, default=str)


def canonical(value: Any) -> str:
    """The same JSON however it was saved.

    A typed column gives an object the keys of all others, and makes floats of its integers.
    """

    def plain(value: Any) -> Any:
        if isinstance(value, dict):
            return {str(key): plain(inner) for key, inner in value.items() if inner is not None}
        if isinstance(value, list):
            return list(map(plain, value))
        return int(value) if isinstance(value, float) and value.is_integer() else value

    return json.dumps(plain(value), sort_keys=True, default=str)


def without_field(cell: str, steps: Sequence[str | int]) -> str:
    """
    >>> without_field('[{"say": "Hi", "by": "me"}]', (-1, "say"))
    '[{"by": "me"}]'
    """
    with suppress(LookupError, *_UNREADABLE):
        reduce(getitem, steps[:-1], whole := parsed(cell))[steps[-1]] = None
        return canonical(whole)
    return cell
