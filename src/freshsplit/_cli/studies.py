"""The commands that compare the workflows, and their results as lines of text."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

import freshsplit
from freshsplit._cli import options
from freshsplit._cli.console import show, table
from freshsplit._cli.settings import takes
from freshsplit._model.arguments import ReplayArguments
from freshsplit._model.studies import Curves, Replay, Simulation
from freshsplit._model.words import counted, listed
from freshsplit._studies import QUICK

_Out = Annotated[Path | None, typer.Option(metavar="DIR", help="Where figures and numbers go.")]
_Jobs = Annotated[int | None, typer.Option(metavar="N", help="Cores to use. By default all.")]
_MOST_STEPS = 7
_KEY = "Bias is the test error less the true error: below 0, the test set flatters."


def simulate(
    repetitions: Annotated[int, typer.Option(metavar="N", help="The full run has 100.")] = QUICK,
    seed: Annotated[int, typer.Option(metavar="N", help="For data and splits.")] = 0,
    out: _Out = None,
    jobs: _Jobs = None,
    as_json: options.Json = False,
) -> None:
    """Compare the workflows on the four clusters of Raykar and Saha (2015)."""
    result = freshsplit.simulate(repetitions=repetitions, seed=seed, out=out, jobs=jobs)
    show(result, as_json, _simulation)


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
    jobs: _Jobs = None,
    as_json: options.Json = False,
    **settings: Any,
) -> None:
    """Compare the workflows on your own batches, with a model fitted to their content."""
    result = freshsplit.replay(
        files, batch_by=batch_by, orders=orders, in_order=in_order, out=out, jobs=jobs, **settings
    )
    show(result, as_json, _replay)


def _simulation(result: Simulation) -> Iterator[str]:
    dump, waterfall, hybrid = result.workflows.values()
    named = {
        "dump": dump,
        "waterfall": waterfall,
        "hybrid 0.1": hybrid,
        "hybrid 0.5": result.half_dumped,
    }
    yield f"Simulated {counted(len(dump.bias) - 1, 'step')}, {counted(result.repetitions, 'time')}"
    lines = [
        [name, *_means(found), f"{found.true_error[-1]:.3f}", f"{found.bias[-1]:+.3f}"]
        for name, found in named.items()
    ]
    header = ["", "true error", "bias", "RMSE", "last true error", "last bias"]
    steps = [f"{name} {step or 'never'}" for name, step in result.learned_at.items()]
    yield from ("", *table([header, *lines]), "", _KEY)
    yield f"The step that brings the true error within 0.01 of 0.15: {listed(steps)}."
    yield _written(result.files)


def _replay(result: Replay) -> Iterator[str]:
    batches = counted(result.batches, "batch", "batches")
    times = counted(result.orders, "time")
    yield f"Replayed {counted(result.rows)} in {batches}, {times}, with {result.model}"
    yield from ("", *_by_step(result.workflows, result.metric), "", _KEY)
    yield from (result.verdict, _written(result.files))


def _by_step(workflows: Mapping[str, Curves], metric: str) -> list[str]:
    last = len(workflows["hybrid"].bias) - 1
    steps = [*range(0, last, -(-last // _MOST_STEPS)), last]
    lines = [["", "", *(f"step {step}" for step in steps), "mean from 1"]]
    for name, found in workflows.items():
        cells = [_figures(found.true_error[at], found.bias[at], found.rmse[at]) for at in steps]
        cells.append(_means(found))
        titles = [(name, f"true {metric}"), ("", "bias"), ("", "RMSE")]
        lines += [
            [*title, *row] for title, row in zip(titles, zip(*cells, strict=True), strict=True)
        ]
    return table(lines, text_columns=2)


def _means(found: Curves) -> list[str]:
    return _figures(found.mean_true_error, found.mean_bias, found.mean_rmse)


def _figures(error: float, bias: float, rmse: float) -> list[str]:
    form = ".3f" if 0.01 <= error < 10 or not error else ",.1f" if error >= 10 else ".2g"
    return [f"{error:{form}}", f"{bias:+{form}}", f"{rmse:{form}}"]


def _written(files: Sequence[str]) -> str:
    return f"Wrote {listed(files)}." if files else "For figures and every number, add --out DIR."
