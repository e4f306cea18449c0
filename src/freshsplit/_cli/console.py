"""Results to standard output; warnings and errors to standard error; the exit status."""

import dataclasses
import functools
import io
import json
import sys
import warnings
from collections.abc import Callable, Iterable
from typing import ParamSpec, TypeVar

import typer

from freshsplit._views import progress
from freshsplit._views.blocks import Block, printable
from freshsplit._views.text import as_lines
from freshsplit.errors import FreshsplitError, FreshsplitWarning, UsageError

SAID_NO, WRONG_USAGE, ERROR = 1, 2, 3

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def reporting(command: Callable[_Arguments, None]) -> Callable[_Arguments, None]:
    @functools.wraps(command)
    def run(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        with warnings.catch_warnings():
            warnings.simplefilter("always", FreshsplitWarning)
            warnings.showwarning = lambda message, *_, **__: _complain(f"Warning: {message}")
            try:
                with progress.showing():
                    command(*args, **kwargs)
            except BrokenPipeError:  # `| head`, which Typer ends quietly
                raise
            except (FreshsplitError, OSError) as error:
                _complain(f"Error: {error}")
                raise typer.Exit(WRONG_USAGE if isinstance(error, UsageError) else ERROR) from error

    return run


def show(
    result: _Result, as_json: bool, view: Callable[[_Result], Iterable[Block]], beside: str = ""
) -> None:
    """With data `beside` it, standard output has only that."""
    progress.end()
    if as_json:
        print(json.dumps(result, indent=2, default=dataclasses.asdict))
    else:
        print(beside, end="")
        print("\n".join(as_lines(view(result))), file=sys.stderr if beside else sys.stdout)


def _complain(message: str) -> None:
    print("\n".join(map(printable, message.split("\n"))), file=sys.stderr)
