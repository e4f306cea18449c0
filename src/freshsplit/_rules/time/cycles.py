"""Give each split the same part of every month, week or day. After Miziuła and Milczek."""

import math

import numpy as np

from freshsplit._model.plan import Period, Plan, Timeline
from freshsplit._model.settings import Settings
from freshsplit._rules.time import calendar

_UNITS = {"month": ("mo", calendar.DAY), "week": ("w", calendar.DAY), "day": ("d", calendar.HOUR)}


def plan_cycles(timeline: Timeline, settings: Settings) -> Plan:
    """A gap ends every part, the last included: it borders on the next cycle's training rows."""
    unit, step = _UNITS[str(settings.cycle)]
    periods = [Period(-math.inf, 0)]
    for start in np.unique(calendar.floor(timeline.time[np.isfinite(timeline.time)], unit)):
        end = calendar.shifted(start, 1, unit)
        edges = [min(start + cut * step, end) for cut in (0, *settings.cuts)] + [end]
        for level in range(len(edges) - 1):
            gap = max(calendar.before(edges[level + 1], settings.gap), edges[level])
            periods += [Period(edges[level], level), Period(gap, level, is_gap=True)]
    return Plan(periods=tuple(periods))
