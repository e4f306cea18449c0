"""The settings that make a split follow a column, for `audit` and `advise` to propose."""

import math
from typing import Any

import numpy as np

from freshsplit._model.times import EPOCHS, NUMBER
from freshsplit._operations.audit.profile import Profile
from freshsplit._rules.profile.likeness import Column, apart_by
from freshsplit._rules.profile.sequence import Run
from freshsplit._rules.time.calendar import LENGTHS

_GAP_UNITS = ("d", "h", "min", "s")
_GAP_SHARE = 5


def by_group(column: Column) -> dict[str, Any]:
    return {"group": [column.name]} | ({"missing_group": "own"} if column.codes.min() < 0 else {})


def by_time(profile: Profile, column: Column) -> dict[str, Any]:
    settings: dict[str, Any] = {"time": column.name}
    parser = profile.parsers.get(column.name)
    if parser and (
        parser.format in EPOCHS or (profile.settings.time_format and parser.format != NUMBER)
    ):
        settings["time_format"] = parser.format
    return settings | ({"missing_time": "aside"} if column.ranks.min() < 0 else {})


def by_sequence(profile: Profile, run: Run, held_out: int) -> dict[str, Any]:
    """Where the sequence is only counted, a date that rises with it serves as the time."""
    if run.within:
        return by_group(run.within)
    rising = (each for each in profile.times if np.all(np.diff(each.ranks[run.order]) >= 0))
    time = next(rising, run.by)
    return by_time(profile, time) | {"gap": gap(profile, run, time, held_out)}


def gap(profile: Profile, run: Run, time: Column, held_out: int) -> str:
    """As far as rows stay alike, but no more than a fifth of a held-out split."""
    assert time.numbers is not None
    lag = run.reach(held_out // _GAP_SHARE)
    spans = np.diff(time.numbers[apart_by(run.order, lag)], axis=0)
    span = float(max(np.median(spans), spans[spans > 0].min(initial=spans.max())))
    if not is_dated(profile, time):
        return f"{math.ceil(span)}" if span >= 1 else f"{span:.2g}"
    unit = next((name for name in _GAP_UNITS if span >= LENGTHS[name]), "s")
    return f"{math.ceil(span / LENGTHS[unit])}{unit}"


def is_dated(profile: Profile, column: Column) -> bool:
    return column.name in profile.parsers and profile.parsers[column.name].format != NUMBER
