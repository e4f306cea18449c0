"""Warn the caller, or collect the warnings for a server's answer."""

import inspect
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from freshsplit.errors import FreshsplitWarning

_collected: ContextVar[list[str] | None] = ContextVar("collected", default=None)


@contextmanager
def collected_warnings() -> Iterator[list[str]]:
    """Keep the warnings of this thread or task. `warnings.catch_warnings` is for all at once."""
    token = _collected.set(found := list[str]())
    try:
        yield found
    finally:
        _collected.reset(token)


def warn(message: str, private: str = "") -> None:
    """Warn, pointing at the line outside freshsplit that asked for the work.

    What is `private` may name files or quote rows, so it is logged and not collected.
    """
    if (collected := _collected.get()) is not None:
        collected.append(message)
        if private:
            logging.getLogger("freshsplit").warning("%s %s", message, private)
        return
    message = f"{message} {private}" if private else message
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith("freshsplit."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, FreshsplitWarning, stacklevel=level)
