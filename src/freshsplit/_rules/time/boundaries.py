"""Cut the timeline into consecutive periods, the latest highest. Boundaries only move forward."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from datetime import datetime
from fractions import Fraction

import numpy as np

from freshsplit._model.plan import Floats, Ints, Period, Plan, Timeline
from freshsplit._model.settings import Settings
from freshsplit._model.times import Duration, as_time, show_time
from freshsplit._model.words import counted
from freshsplit._rules.sizes import NoRoomError, check_room, reserve_size, target_sizes
from freshsplit._rules.time import calendar
from freshsplit.errors import LedgerError


def plan_batch(
    timeline: Timeline, settings: Settings, old: Sequence[float], until: float = math.inf
) -> Plan:
    """Move the boundaries up to the new rows, or `until` where the labels are in.

    The first batch has no `old` ones.
    """
    cutter = _Cutter(timeline, settings, old)
    rows = int(timeline.rows.sum())
    kept = reserve_size(settings.reserve, rows)
    if not old:
        check_room(settings.splits, rows, kept)
    end = cutter.end_after(rows - kept) if kept else cutter.last_end
    if unit := cutter.unit:
        complete = calendar.end_of_complete(cutter.times, unit)
        end = min(calendar.start_of(end, unit), complete) if kept else complete
        until = calendar.start_of(until, unit) if until < end else end
    return cutter.plan(min(end, until))


def plan_refresh(timeline: Timeline, settings: Settings, old: Sequence[float], rows: int) -> Plan:
    """Let about so many rows in from the reserve: one time, or one complete period, at least."""
    cutter = _Cutter(timeline, settings, old)
    waiting = cutter.times[cutter.times >= old[-1]]
    end = cutter.end_after(int(timeline.rows[timeline.time < old[-1]].sum()) + rows)
    if len(waiting) and (unit := cutter.unit):
        least = calendar.shifted(calendar.start_of(waiting[0], unit), 1, unit)
        complete = calendar.end_of_complete(cutter.times, unit)
        if least > complete:
            raise LedgerError(
                f"The reserve holds only the period from {show_time(complete, None)}, "
                "which is not complete.",
                "Add the rest of its rows; the boundaries then move by themselves.",
            )
        return cutter.plan(min(max(calendar.start_of(end, unit), least), complete))
    return cutter.plan(max(end, waiting[1] if len(waiting) > 1 else cutter.last_end))


def plan_adopted(timeline: Timeline, settings: Settings, latest: Mapping[int, float]) -> Plan:
    """Each level begins after the `latest` time of those below it, so that no row moves up."""
    cutter = _Cutter(timeline, settings, ())
    times, starts = [*cutter.times.tolist(), cutter.last_end], []
    for level in range(1, cutter.top + 2):
        below = max((time for at, time in latest.items() if at < level), default=-math.inf)
        starts.append(times[bisect_right(times, below)])
    return cutter.periods(starts[:-1], starts[-1] if cutter.top + 1 in latest else cutter.last_end)


class _Cutter:
    """A split from `start` to `end` holds the rows before `end`'s gap whose keys are no older."""

    def __init__(self, timeline: Timeline, settings: Settings, old: Sequence[float]) -> None:
        self.timeline, self.settings, self.is_first = timeline, settings, not old
        self.top = len(settings.splits.names) - 1
        self.sizes = settings.splits.sizes or (None,) * (self.top + 1)
        self.unit = self.sizes[-1].unit if isinstance(self.sizes[-1], Duration) else None
        self.firsts, self.first_of = np.unique(timeline.first, return_inverse=True)
        self.times: Floats = np.unique(timeline.time[np.isfinite(timeline.time)])
        if not len(self.times):
            raise self._no_room()
        self.last_end = math.nextafter(self.times[-1], math.inf)
        self.old = [-math.inf, *(old or [-math.inf] * (self.top + 1))]
        self.earliest = self._earliest(self.old)

    def end_after(self, rows: int) -> float:
        """The time before which there are most nearly so many rows."""
        index = np.searchsorted(self.times, self.timeline.time, side="right")
        earlier = np.cumsum(np.bincount(index, self.timeline.rows, len(self.times) + 1))
        return float(np.append(self.times, self.last_end)[np.argmin(np.abs(earlier - rows))])

    def plan(self, end: float) -> Plan:
        """The periods, if the highest split ends at `end`."""
        if self.unit and self.is_first and end < self.earliest[-1]:
            raise self._no_room()
        end = max(end, self.earliest[-1])
        # Shares are of the rows in splits, and the boundaries decide how many are aside instead.
        rows = int(self.timeline.rows[self.timeline.time < end].sum())
        if self._cut(end, rows)[1] < rows:
            rows = bisect_left(range(1, rows), True, key=lambda n: self._cut(end, n)[1] < n)
        return self.periods(self._cut(end, max(rows, 1))[0], end)

    def periods(self, starts: Sequence[float], end: float) -> Plan:
        periods = [Period(-math.inf, 0)]
        for level, start in enumerate(starts, start=1):
            gap = max(calendar.before(start, self.settings.gap), periods[-1].start)
            periods += [Period(gap, level - 1, is_gap=True), Period(start, level)]
        return Plan(periods=(*periods, Period(end, self.top + 1)), boundaries=(*starts, end))

    def _cut(self, end: float, rows: int) -> tuple[list[float], int]:
        """Where the held-out splits begin for targets made for `rows`, and the rows in splits."""
        targets = target_sizes(self.settings.splits, rows)
        starts: list[float] = []
        total = 0
        for level in range(self.top, -1, -1):
            inside = self.timeline.time < (self._gap_before(end) if starts else end)
            by_first = np.bincount(self.first_of, self.timeline.rows * inside).astype(np.int64)
            end = self._start(level, end, by_first, targets[level]) if level else -math.inf
            total += int(by_first[self.firsts >= end].sum())
            starts.insert(0, end)
        return starts[1:], total

    def _start(self, level: int, end: float, by_first: Ints, target: Fraction) -> float:
        earliest, size = self.earliest[level], self.sizes[level]
        if isinstance(size, datetime):
            start = max(as_time(size), self.old[level])
            if self.is_first and not self.times[0] < start < end:
                raise self._no_room()
            return min(start, end)
        possible = (by_first > 0) & (self.firsts >= earliest)
        if not possible.any():
            return earliest
        starts = self.firsts[possible]
        if isinstance(size, Duration):
            start = calendar.before(end, size)
            if self.is_first and start < earliest:
                raise self._no_room()
            if start > starts[-1]:  # no row in the period: reach back to one that has some
                start = calendar.start_of(starts[-1], size.unit)
            return max(start, earliest)
        onward = np.cumsum(by_first[possible][::-1])[::-1]
        return float(starts[np.argmin(np.abs(onward - float(target)))])

    def _earliest(self, old: list[float]) -> list[float]:
        """The earliest start of each level that leaves a row in every split below it."""
        earliest, line = list(old), self.timeline
        for level in range(1, self.top + 2):
            below = (line.first >= earliest[level - 1]) & (line.rows > 0)
            row = float(line.time[below].min(initial=math.inf))
            if level > self.top:
                start = math.nextafter(row, math.inf)
            else:
                found = bisect_right(self.times, row, key=self._gap_before)
                start = float(self.times[found]) if found < len(self.times) else math.inf
            if start == math.inf:
                if self.is_first:
                    raise self._no_room()
                return old  # late rows have emptied a split, and nothing can refill it yet
            earliest[level] = max(old[level], start)
        return earliest

    def _gap_before(self, time: float) -> float:
        return calendar.before(time, self.settings.gap)

    def _no_room(self) -> NoRoomError:
        settings, times = self.settings, self.times
        ends = (*times[:1].tolist(), *times[1:][-1:].tolist())
        span = " to ".join(show_time(time, settings.time_format) for time in ends) or "all empty"
        gap = f", with gaps of {settings.gap}" if settings.gap else ""
        cause = (
            f"{counted(len(times), 'different time')} ({span}) cannot fill {self.top + 1} splits "
            f"({settings.splits}{gap})."
        )
        if len(self.firsts) < len(times):
            return NoRoomError(
                f"{cause} A held-out period needs groups that no earlier one has, and these "
                f"begin at only {counted(len(self.firsts), 'time')}.",
                "To predict the future of known groups, leave out --group. "
                "To predict new groups, leave out --time.",
            )
        return NoRoomError(cause, "Give a longer run of rows, or change --splits or --gap.")
