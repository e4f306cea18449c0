"""Calendar arithmetic on times, in UTC. Weeks begin on Monday."""

from decimal import Decimal

import numpy as np

from freshsplit._model.plan import Floats
from freshsplit._model.times import Duration

_SECOND = 10**6
HOUR, DAY = 3600 * _SECOND, 86_400 * _SECOND
LENGTHS = {"s": _SECOND, "min": 60 * _SECOND, "h": HOUR, "d": DAY, "w": 7 * DAY}
_MONTHS = {"mo": 1, "q": 3, "y": 12}
_MONDAY = 4 * DAY  # 5 January 1970
_LOOK_BACK, _LEEWAY, _LAST_PART = 12, 1.5, 28


def floor(times: Floats, unit: str) -> Floats:
    """The start of the hour, month or other period that each time is in."""
    whole = times.astype(np.int64)
    if unit in LENGTHS:
        return (whole - (whole - _MONDAY) % LENGTHS[unit]).astype(float)
    months = whole.astype("datetime64[us]").astype("datetime64[M]").astype(np.int64)
    first = (months - months % _MONTHS[unit]).astype("datetime64[M]")
    return first.astype("datetime64[us]").astype(np.int64).astype(float)


def start_of(time: float, unit: str) -> float:
    return float(floor(np.array([time]), unit)[0])


def shifted(time: float, count: int, unit: str) -> float:
    """So many periods later. A day that the month lacks becomes its end, so order is kept."""
    if unit in LENGTHS:
        return time + count * LENGTHS[unit]
    month = np.datetime64(int(time), "us").astype("datetime64[M]")
    steps = np.array([0, count * _MONTHS[unit], count * _MONTHS[unit] + 1])
    old, new, end = (month + steps).astype("datetime64[us]").astype(np.int64).tolist()
    return float(min(new + time - old, end))


def before(time: float, span: Duration | Decimal | None) -> float:
    if isinstance(span, Duration):
        return shifted(time, -span.count, span.unit)
    return float(Decimal(repr(float(time))) - span) if span else time


def end_of_complete(times: Floats, unit: str) -> float:
    """Where the last complete period of some sorted times ends.

    Nothing says that a period is over, so it counts as complete once its rows come about as near
    to its end as those of recent periods came to theirs. That holds for daily rows, for working
    days, and for one row a month.
    """
    tails: list[float] = []
    starts, left = [], len(times)
    while left and len(tails) <= _LOOK_BACK:
        starts.append(start_of(times[left - 1], unit))
        tails.append(shifted(starts[-1], 1, unit) - times[left - 1])
        left = int(np.searchsorted(times, starts[-1]))
    end = shifted(starts[0], 1, unit)
    usual = max(_LEEWAY * max(tails[1:], default=0), (end - starts[0]) / _LAST_PART)
    return end if tails[0] <= usual else starts[0]
