"""Run a study's parts on every core, with a progress bar on a terminal."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from joblib import Parallel, delayed
from rich.console import Console
from rich.progress import track

_Result = TypeVar("_Result")


def run_all(
    title: str, work: Callable[..., _Result], parts: Sequence[tuple[Any, ...]], jobs: int | None
) -> list[_Result]:
    results = Parallel(jobs or -1, return_as="generator")(delayed(work)(*part) for part in parts)
    console = Console(stderr=True)
    is_hidden = not console.is_terminal
    return list(
        track(results, title, len(parts), console=console, transient=True, disable=is_hidden)
    )
