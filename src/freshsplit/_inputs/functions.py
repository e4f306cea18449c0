"""A user's system or grader, as a function of one row."""

import asyncio
import hashlib
import inspect
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from types import CodeType, FunctionType
from typing import Any

_TABLES = ("rows", "frame", "df", "X")
_DEEPEST = 8

_Part = tuple[str, object]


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


def call(function: Callable[..., Any], *arguments: object) -> Any:
    """From any thread. It may be async."""
    if not inspect.iscoroutine(found := function(*arguments)):
        return found
    with _starting:
        loop = _loop(os.getpid())
    return asyncio.run_coroutine_threadsafe(found, loop).result()


_starting = threading.Lock()


@cache
def _loop(process: int) -> asyncio.AbstractEventLoop:
    """One for all calls, since an async client belongs to the loop that first used it."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


def digests(function: Callable[..., Any]) -> dict[str, str]:
    """By name, of its code and its helpers', and of each text and fraction that they can reach.

    Those are prompts, models and temperatures. Flags, counts and sets more often hold its state.
    """
    found = _parts("", function, set(), _DEEPEST)
    return {_digest(name): _digest(part) for name, part in found}


def _digest(part: object) -> str:
    return hashlib.sha256(ascii(part).encode()).hexdigest()[:16]


def _parts(name: str, value: object, seen: set[int], depth: int) -> Iterator[_Part]:
    if isinstance(value, CodeType):
        yield name, [*_instructions(value)]
    elif isinstance(value, str | float):
        yield name, value
    elif isinstance(value, dict | list | tuple):
        if plain := [*_plain(value, depth)]:
            yield name, plain
    elif depth and id(value) not in seen:
        seen.add(id(value))
        if callable(value):
            yield (
                name,
                getattr(value, "__qualname__", None)
                if inspect.isbuiltin(value)
                else type(value).__qualname__,
            )
        for key, each in _used_by(value).items():
            yield from _parts(f"{name}.{key}", each, seen, depth - 1)


def _plain(value: object, depth: int) -> Iterator[object]:
    if isinstance(value, str | float):
        yield value
    elif isinstance(value, dict | list | tuple) and depth:
        for each in list(value.values() if isinstance(value, dict) else value):
            yield from _plain(each, depth - 1)


def _instructions(code: CodeType) -> Iterator[object]:
    yield code.co_code, code.co_names
    for each in code.co_consts:
        if isinstance(each, CodeType):
            yield from _instructions(each)
        else:
            yield sorted(map(repr, each)) if isinstance(each, frozenset) else each


def _used_by(value: Any) -> dict[str, object]:
    if isinstance(value, partial):
        return {"function": value.func, "bound": ascii(_bound(value)), **value.keywords}
    if inspect.ismethod(value):
        return {"function": value.__func__, "self": value.__self__}
    if isinstance(value, FunctionType):
        return _variables(value)
    if inspect.ismodule(value) or inspect.isclass(value):
        return {}
    own = {key: each for key, each in [*getattr(value, "__dict__", {}).items()] if key[:1] != "_"}
    is_simple = str, float, dict, list, tuple
    # An object is a client or a program. What it holds besides may be a whole library.
    kept = {key: each for key, each in own.items() if isinstance(each, is_simple) or callable(each)}
    return kept | ({"call": type(value).__call__} if callable(value) else {})


def _bound(function: "partial[Any]") -> list[object]:
    given = (*function.args, *function.keywords.values())
    return [each if isinstance(each, int) else [*_plain(each, _DEEPEST)] for each in given]


def _variables(function: FunctionType) -> dict[str, object]:
    code = function.__code__
    found: dict[str, object] = {"code": code, "defaults": function.__defaults__ or ()}
    found |= function.__kwdefaults__ or {}
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # not yet assigned
            found[name] = cell.cell_contents
    for name in sorted(_names(code) & function.__globals__.keys()):
        each = function.__globals__[name]
        if not isinstance(each, FunctionType) or each.__globals__ is function.__globals__:
            found[name] = each
    return found


def _names(code: CodeType) -> set[str]:
    inner = (_names(each) for each in code.co_consts if isinstance(each, CodeType))
    return set(code.co_names).union(*inner)
