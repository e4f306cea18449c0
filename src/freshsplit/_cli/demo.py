"""The demo command, and its story."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from freshsplit._cli import options
from freshsplit._cli.console import show
from freshsplit._views import changes
from freshsplit._views.blocks import Block, Table
from freshsplit._views.text import as_lines

if TYPE_CHECKING:
    from freshsplit._studies.demo import Demo


def demo(
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep the ledger here, to explore it.")
    ] = None,
    seed: Annotated[
        int, typer.Option(min=0, max=2**32 - 1, metavar="N", help="For data and splits.")
    ] = 0,
    as_json: options.Json = False,
) -> None:
    """Grow a ledger from generated data, and see why it matters."""
    from freshsplit._studies.demo import demo

    explore = f"status --ledger {out}" if out else "demo --out DIR"
    ending = ("", f"To explore this ledger: freshsplit {explore}")
    show(demo(out, seed), as_json, lambda result: (*_story(result), *ending))


def _story(result: Demo) -> Iterator[str]:
    first, second, *_ = result.changes
    yield "Two classes in four Gaussian clusters, after Raykar and Saha (2015). Two clusters are"
    yield f"there from the start; the other two arrive {second.added} rows a week."
    yield from (
        "",
        "1. The first batch is dealt into the splits.",
        "",
        *_inset(changes.change(first)),
    )
    yield from (
        "",
        "2. Each later batch freshens test. Old rows make room, and only ever move down.",
    )
    yield from ("", *_inset(changes.change(second)))
    yield from ("", f"3. After {len(result.changes) - 1} weeks, every move is on record.")
    yield from ("", *_inset(changes.diff(result.overall)), "", *_inset(changes.why(result.example)))
    yield ""
    yield "4. Why it matters. Score last week's model (nearest neighbour) on today's test set,"
    yield "   here and with train_test_split run again each week on a fixed seed."
    both = (result.resplit, result.freshsplit)
    lines = [
        ["", "split again", "freshsplit"],
        ["test rows once trained on", *(f"{o.trained_on} of {o.test_rows}" for o in both)],
        ["error on the test set", *(f"{o.test_error:.1%}" for o in both)],
        ["true error, on fresh rows", *(f"{o.true_error:.1%}" for o in both)],
    ]
    yield from ("", *_inset([Table(lines)]), "")
    yield "Splitting again shuffles training rows into the test set, which flatters any earlier"
    yield "model. In a ledger no row moves up, so today's test set is new to all of them."
    yield "It also leans toward the latest batches, so it is strict on a model that lags behind."


def _inset(blocks: Iterable[Block]) -> Iterator[str]:
    return (f"   {line}".rstrip() for line in as_lines(blocks))
