"""The logs of evaluation harnesses. A file for each, with `is_log` and `read`."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from os import PathLike
from pathlib import Path

from freshsplit._inputs.logs import inspect_ai, lm_eval
from freshsplit._inputs.logs.sample import Log

_HARNESSES = (inspect_ai, lm_eval)
_START = 2000


def reader_of(given: object) -> Callable[[], Log] | None:
    """None for anything but a log. A pipe can be read only once, and is taken for a table."""
    with suppress(OSError):  # the reader of tables names the fault
        if isinstance(given, str | PathLike) and (path := Path(given).expanduser()).is_file():
            with path.open("rb") as file:
                start = file.read(_START)
            fitting = (each for each in _HARNESSES if each.is_log(path, start))
            return next((partial(each.read, path) for each in fitting), None)
    return None
