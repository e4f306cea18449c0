"""How many rows would settle a comparison."""

import math
from bisect import bisect_left

from freshsplit._model.scores import Interval
from freshsplit._scoring import allowance

_ERRORS = 1.96 + 0.84
"""A difference of so many standard errors leaves zero out of its interval four times in five."""
_MOST_ROWS = 10**10


def rows_to_settle(gap: float, interval: Interval, rows: int, looks: float, step: float) -> int:
    """In all, to two digits, if new ones join the `rows` that have had these `looks`.

    >>> [rows_to_settle(0.02, (-0.02, 0.06), 300, looks, 1 / 300) for looks in (0, 10)]
    [2500, 3900]
    """

    def is_enough(total: int) -> bool:
        share = rows / total
        error = allowance.standard_error(interval) * math.sqrt(share)
        reuse = allowance.measured((-1.96 * error, 1.96 * error), looks * share, step * share)
        return _ERRORS * error + reuse <= gap

    total = rows + 1 + bisect_left(range(rows + 1, _MOST_ROWS), True, key=is_enough)
    unit: int = 10 ** max(len(str(total)) - 2, 0)
    return -(-total // unit) * unit
