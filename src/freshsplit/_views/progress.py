"""A bar on the terminal, once a command has run for long enough to need one."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from freshsplit._model import progress

DELAY = 1.0
"""Seconds."""
_BETWEEN_LINES = 5
"""Delays."""


class _Bar:
    def __init__(self) -> None:
        self._step, self._done, self._start = "", 0.0, time.monotonic()
        self._ended = threading.Event()
        self._thread = threading.Thread(target=self._draw, daemon=True)

    def __call__(self, step: str, done: float) -> None:
        is_first, self._step, self._done = not self._step, step, done
        if is_first:
            self._thread.start()

    def end(self) -> None:
        self._ended.set()
        if self._step:
            self._thread.join()

    def _draw(self) -> None:
        if self._ended.wait(DELAY):
            return
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TextColumn

        step = TextColumn("{task.description}", markup=False)
        columns = step, BarColumn(), "{task.fields[seconds]:.0f} s"
        console = Console(stderr=True)
        with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(self._step, total=1, seconds=DELAY)
            while not self._ended.wait(0.1):
                seconds = time.monotonic() - self._start
                bar.update(task, description=self._step, completed=self._done, seconds=seconds)


@contextmanager
def showing() -> Iterator[None]:
    with ExitStack() as stack:
        if sys.stderr.isatty():
            stack.callback(progress.listener.reset, progress.listener.set(_Bar()))
            stack.callback(end)
        yield


@contextmanager
def showing_calls() -> Iterator[None]:
    """For a library call. A notebook or a log gets a line now and then, in place of a bar."""
    if progress.listener.get() or sys.stderr is None:
        yield
    elif sys.stderr.isatty():
        with showing():
            yield
    else:
        last = time.monotonic()

        def say(step: str, done: float) -> None:
            nonlocal last
            if time.monotonic() > last + _BETWEEN_LINES * DELAY:
                last = time.monotonic()
                print(step, file=sys.stderr, flush=True)

        with ExitStack() as stack:
            stack.callback(progress.listener.reset, progress.listener.set(say))
            yield


def end() -> None:
    """Clear the bar, to make way for the result."""
    if isinstance(bar := progress.listener.get(), _Bar):
        bar.end()
