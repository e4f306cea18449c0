"""Warn where the held-out periods of a split by time miss a part of the year, week or day."""

import numpy as np

from freshsplit._model.commit import Commit
from freshsplit._model.words import quoted
from freshsplit._operations.audit.proposals import is_dated
from freshsplit._rules.time.calendar import DAY
from freshsplit._studies.advice.strategy import Strategy

_SEASONS = (
    ("months of the year", "M", 12, "--cycle month --cuts 20,25", "each month"),
    ("days of the week", "D", 7, "--cycle day --cuts 16,20", "each day"),
)


def check(plan: Strategy, commit: Commit) -> None:
    time = plan.time
    if not time or time.numbers is None or not is_dated(plan.profile, time):
        return
    times = time.numbers[np.isfinite(time.numbers)]
    start, end = commit.boundaries[-2:]
    for seasons, unit, count, cycle, period in _SEASONS:
        season = times.astype("datetime64[us]").astype(f"datetime64[{unit}]").astype(int) % count
        known, tested = len(set(season)), len(set(season[(times >= start) & (times < end)]))
        can_cycle = unit == "M" or (times % DAY).any()
        if known >= 4 and tested <= known * 2 / 3 and can_cycle:
            plan.warnings.append(
                f"Test has {tested} of the {known} {seasons} in {quoted(time.name)}, so its score "
                f"says nothing of other seasons. In place of --splits, {cycle} holds out a part of "
                f"{period}; the price is that the model trains on rows later than the test's."
            )
            return
