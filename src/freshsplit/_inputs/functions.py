"""A user's system or grader, as a function of one row."""

import hashlib
import inspect
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from types import CodeType, FunctionType
from typing import Any

_TABLES = ("rows", "frame", "df")


def takes_one_row(given: object) -> bool:
    """
    >>> takes_one_row(lambda row: 0), takes_one_row(lambda rows: 0), takes_one_row("file.csv")
    (True, False, False)
    """
    if not callable(given) or hasattr(given, "predict"):
        return False
    with suppress(ValueError):  # some functions that are written in C do not tell
        return next(iter(inspect.signature(given).parameters), None) not in _TABLES
    return True


def digest(function: Callable[..., Any]) -> str:
    """Of its code and the texts that it uses, such as prompts, and of its own helpers."""
    return hashlib.sha256(repr(list(_parts(function, set()))).encode()).hexdigest()


def _parts(value: object, seen: set[int]) -> Iterator[object]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, CodeType):
        yield value.co_code, value.co_names
        for each in value.co_consts:
            yield from [each] if isinstance(each, int | float) else _parts(each, seen)
    elif callable(value) and id(value) not in seen:
        seen.add(id(value))
        for each in _used_by(value):
            yield from _parts(each, seen)


def _used_by(function: Any) -> list[object]:
    if isinstance(function, partial):
        return [function.func, *function.args, *function.keywords.values()]
    if not isinstance(function, FunctionType):  # a method, or an object that can be called
        owner = getattr(function, "__self__", function)
        texts = [each for each in getattr(owner, "__dict__", {}).values() if isinstance(each, str)]
        code = getattr(function, "__func__", type(function).__call__)
        return [*texts, *([code] if isinstance(code, FunctionType) else [])]
    found = inspect.getclosurevars(function)
    shared = [
        each
        for _, each in sorted(found.globals.items())
        if isinstance(each, str) or getattr(each, "__module__", None) == function.__module__
    ]
    return [function.__code__, *(function.__defaults__ or ()), *found.nonlocals.values(), *shared]
