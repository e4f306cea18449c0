"""A study as a page."""

from pathlib import Path

import pandas as pd

from freshsplit._model.studies import Replay, Simulation
from freshsplit._report.pages import write_study
from freshsplit._report.pictures import Picture, picture
from freshsplit._studies import charts
from freshsplit._studies.curves import as_table
from freshsplit._views import studies

_LEAST_PANEL, _BETWEEN = 200, 20


def write_simulation(result: Simulation, file: Path) -> None:
    dump, waterfall, hybrid = result.workflows.values()
    named = {"dump": dump, "waterfall": waterfall, "hybrid 0.1": hybrid}
    pictures = [
        picture(f"{charts.LEARNING}.", lambda width: charts.learning_lines(as_table(named), width)),
        _errors(as_table(named | {"hybrid 0.5": result.half_dumped}), "error", 2),
    ]
    verdict, view = studies.simulation_verdict(result), studies.simulation_figures(result)
    write_study("The workflows on the four clusters", verdict, view, pictures, file)


def write_replay(result: Replay, file: Path) -> None:
    pictures = [_errors(as_table(result.workflows), result.metric, 3)]
    view = studies.replay_figures(result)
    write_study("The workflows on your batches", result.verdict, view, pictures, file)


def _errors(table: pd.DataFrame, metric: str, most_columns: int) -> Picture:
    def draw(width: int) -> object:
        columns = min(width // _LEAST_PANEL, most_columns)
        return charts.error_panels(table, metric, columns, (width + _BETWEEN) // columns - _BETWEEN)

    return picture(f"{charts.ERRORS}.", draw)
