"""A rolling origin: each fold is a later period, and is trained on all that came before it."""

import math
from collections.abc import Iterator

import numpy as np

from freshsplit._model.plan import Flags, Floats, Ints, Stays
from freshsplit._model.settings import Settings
from freshsplit._model.times import Duration
from freshsplit._rules.time import calendar


def roll(
    stays: Stays, given: Ints, folds: int, settings: Settings, held_out_from: float | None
) -> list[tuple[Flags, Flags]]:
    """Which of the given standing rows each fold trains on and holds out. Fewer, if no more fit.

    `held_out_from` is where the lowest held-out split begins.
    """
    standing = np.flatnonzero(stays.left == 0)[given]
    time, may_hold = stays.time[standing], stays.may_hold[standing]
    first = _first_seen(stays.keys[standing, 1:], time)
    found: list[tuple[Flags, Flags]] = []
    for origins in _origins(np.sort(time), folds, settings, held_out_from):
        found, end = [], math.inf
        for origin in origins:
            train = time < calendar.before(origin, settings.gap)
            held = may_hold & (first >= origin) & (time < end)
            if train.any() and held.any():
                found, end = [(train, held), *found], origin
            if len(found) == folds:
                return found
    return found


def _origins(
    times: Floats, folds: int, settings: Settings, held_out_from: float | None
) -> Iterator[Iterator[float]]:
    """Runs of origins to try, each from the latest back.

    They lie at multiples of a power of two rows, so that they stay put as rows are added, until
    every other one is dropped.
    """
    size = settings.splits.sizes[1] if settings.splits.sizes else None
    if isinstance(size, Duration) and held_out_from is not None:
        yield _periods_back(times[np.isfinite(times)], held_out_from, size)
        return
    for power in reversed(range((len(times) // (folds + 1)).bit_length())):
        origins = np.unique(times[2**power : len(times) - 2**power // 2 : 2**power])
        yield iter(origins[np.isfinite(origins)][::-1].tolist())


def _periods_back(times: Floats, start: float, size: Duration) -> Iterator[float]:
    periods = 0
    while (
        len(times)
        and (origin := calendar.shifted(start, -periods * size.count, size.unit)) > times[0]
    ):
        yield origin
        periods += 1


def _first_seen(keys: Ints, time: Floats) -> Floats:
    """When each row, or any key of it, first turns up."""
    by_key = np.full(keys.max(initial=0) + 2, math.inf)
    np.minimum.at(by_key, keys, time[:, None])
    by_key[-1] = math.inf  # no key
    return np.minimum(time, by_key[keys].min(axis=1, initial=math.inf))  # type: ignore[no-any-return]
