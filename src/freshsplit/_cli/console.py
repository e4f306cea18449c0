"""Results to standard output; warnings and errors to standard error; the exit status."""

import dataclasses
import functools
import io
import json
import re
import sys
import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import ParamSpec, TypeVar

import typer
from rich.cells import cell_len

from freshsplit._cli import progress
from freshsplit.errors import FreshsplitError, FreshsplitWarning, UsageError

SAID_NO, WRONG_USAGE, ERROR = 1, 2, 3

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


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


def show(result: _Result, as_json: bool, view: Callable[[_Result], Iterable[str]]) -> None:
    progress.end()
    if as_json:
        print(json.dumps(result, indent=2, default=dataclasses.asdict))
    else:
        print("\n".join(map(_printable, view(result))))


def table(lines: Sequence[Sequence[str]], text_columns: int = 1) -> list[str]:
    """Text to the left and numbers to the right, never wrapped or cut to fit."""
    cells = [[_printable(cell) for cell in line] for line in lines]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]

    def padded(index: int, cell: str) -> str:
        gap = " " * (widths[index] - cell_len(cell))
        return cell + gap if index < text_columns else gap + cell

    return ["   ".join(padded(*pair) for pair in enumerate(line)).rstrip() for line in cells]


def _complain(message: str) -> None:
    print("\n".join(map(_printable, message.split("\n"))), file=sys.stderr)


def _printable(text: str) -> str:
    """A control character in a user's text must not drive the terminal."""
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)
