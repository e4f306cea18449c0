"""The commands that compare the workflows, and the demo."""

from pathlib import Path
from typing import Annotated, Any

import typer

import freshsplit
from freshsplit._cli import options
from freshsplit._cli.console import show
from freshsplit._cli.settings import takes
from freshsplit._model.keywords import ReplayArguments
from freshsplit._studies import QUICK
from freshsplit._views import studies

_Out = Annotated[Path | None, typer.Option(metavar="DIR", help="Where figures and numbers go.")]
_Jobs = Annotated[int | None, typer.Option(metavar="N", help="Cores to use. By default all.")]


def simulate(
    repetitions: Annotated[int, typer.Option(metavar="N", help="The full run has 100.")] = QUICK,
    seed: Annotated[int, typer.Option(metavar="N", help="For data and splits.")] = 0,
    out: _Out = None,
    report: options.Page = None,
    jobs: _Jobs = None,
    as_json: options.Json = False,
) -> None:
    """Compare the workflows on the four clusters of Raykar and Saha (2015)."""
    result = freshsplit.simulate(
        repetitions=repetitions, seed=seed, out=out, report=report, jobs=jobs
    )
    show(result, as_json, studies.simulation)


@takes(ReplayArguments)
def replay(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="Your rows. Without --batch-by, a file is a batch."),
    ],
    batch_by: Annotated[
        str | None, typer.Option(metavar="COL", help="What tells batches apart.")
    ] = None,
    orders: Annotated[
        int | None, typer.Option(metavar="N", help="Repetitions. By default 3 to 20, to be quick.")
    ] = None,
    in_order: Annotated[
        bool, typer.Option("--in-order", help="Feed the batches as they come in the file.")
    ] = False,
    out: _Out = None,
    report: options.Page = None,
    jobs: _Jobs = None,
    as_json: options.Json = False,
    **settings: Any,
) -> None:
    """Compare the workflows on your own batches, with a model fitted to their content."""
    result = freshsplit.replay(
        files,
        batch_by=batch_by,
        orders=orders,
        in_order=in_order,
        out=out,
        report=report,
        jobs=jobs,
        **settings,
    )
    show(result, as_json, studies.replay)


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
    from freshsplit._views.demo import story

    show(demo(out, seed), as_json, lambda result: story(result, out))
