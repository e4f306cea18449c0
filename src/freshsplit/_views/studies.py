"""A simulation and a replay."""

from collections.abc import Iterator, Mapping, Sequence

from freshsplit._model.studies import Curves, Replay, Simulation
from freshsplit._model.words import counted, listed
from freshsplit._views.blocks import Block, Table

_MOST_STEPS = 7
_KEY = "Bias is the test error less the true error: below 0, the test set flatters."


def simulation(result: Simulation) -> Iterator[Block]:
    yield from (*simulation_figures(result), _written(result.files))


def replay(result: Replay) -> Iterator[Block]:
    yield from (*replay_figures(result), result.verdict, _written(result.files))


def simulation_verdict(result: Simulation) -> str:
    """Among the paper's three workflows."""
    found = result.workflows
    learner = min(found, key=lambda name: found[name].mean_true_error)
    judge = min(found, key=lambda name: found[name].mean_rmse)
    return (
        f"On average the {learner} workflow gave the best model, and the test set of the {judge} "
        "workflow came nearest to the true error. The wear from looks is not simulated."
    )


def simulation_figures(result: Simulation) -> Iterator[Block]:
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
    yield from ("", Table([header, *lines]), "", _KEY)
    yield f"The step that brings the true error within 0.01 of 0.15: {listed(steps)}."


def replay_figures(result: Replay) -> Iterator[Block]:
    batches = counted(result.batches, "batch", "batches")
    times = counted(result.orders, "time")
    yield f"Replayed {counted(result.rows)} in {batches}, {times}, with {result.model}"
    yield from ("", _by_step(result.workflows, result.metric), "", _KEY)


def _by_step(workflows: Mapping[str, Curves], metric: str) -> Table:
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
    return Table(lines, text_columns=2)


def _means(found: Curves) -> list[str]:
    return _figures(found.mean_true_error, found.mean_bias, found.mean_rmse)


def _figures(error: float, bias: float, rmse: float) -> list[str]:
    form = ".3f" if 0.01 <= error < 10 or not error else ",.1f" if error >= 10 else ".2g"
    return [f"{error:{form}}", f"{bias:+{form}}", f"{rmse:{form}}"]


def _written(files: Sequence[str]) -> str:
    return f"Wrote {listed(files)}." if files else "For figures and every number, add --out DIR."
