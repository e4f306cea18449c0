"""Whether a column could have been made from another, cell by cell."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from freshsplit._inputs.arrays import among, comparable

_TELLING = 20
"""Rows that change their value so often are hardly in the same order by chance."""


def is_recoding(given: pd.Series, ours: pd.Series, known: Callable[[], pd.Series]) -> bool | None:
    """None where it could be, but so could a column of other rows.

    `known` gives the column's values in all rows. Cells that either lacks do not count.

    >>> ours = pd.Series([*"abab"])
    >>> [is_recoding(pd.Series([*given]), ours, lambda: ours) for given in ("1010", "1100")]
    [True, False]
    >>> print(is_recoding(ours := pd.Series([*"aaaaaabbbbbb"]), ours, lambda: ours))
    None
    """
    both = pd.DataFrame({"given": comparable(given), "ours": comparable(ours)}).dropna()
    given, ours = both["given"], both["ours"]
    are_numbers = given.dtype == ours.dtype == float
    is_same = np.isclose(given, ours, rtol=1e-7, atol=0) if are_numbers else given == ours
    steps = (given != given.shift()).sum() - 1
    fits = True if steps >= max(min(_TELLING, len(both) / 4), 1) else None
    if (changed := given[~is_same]).empty:
        return fits
    if len(both.drop_duplicates()) > (distinct := ours.nunique()):
        return False
    if distinct <= len(both) / 2:
        return fits
    # Anything is a function of values that never repeat. But a recoding does not give each row
    # another row's value, and it keeps numbers in order.
    if changed.nunique() > max(len(changed) / 2, 1) and among(changed, known()):
        return False
    if not are_numbers:
        return None
    if not _is_sorted(both.sort_values("ours")["given"]):
        return False
    return None if _is_sorted(ours) else fits


def _is_sorted(numbers: pd.Series) -> bool:
    return numbers.is_monotonic_increasing or numbers.is_monotonic_decreasing
