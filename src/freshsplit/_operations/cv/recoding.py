"""Whether a column could have been made from another, cell by cell."""

from collections.abc import Callable

import pandas as pd

from freshsplit._inputs.arrays import comparable


def is_recoding(given: pd.Series, ours: pd.Series, known: Callable[[], pd.Series]) -> bool:
    """`known` gives the column's values in all rows. Cells that either lacks do not count.

    >>> ours = pd.Series(["a", "b", "a", "b"])
    >>> [is_recoding(pd.Series([*given]), ours, lambda: ours) for given in ("1010", "1100")]
    [True, False]
    """
    both = pd.DataFrame({"given": comparable(given), "ours": comparable(ours)}).dropna()
    changed = both["given"][both["given"].astype(object) != both["ours"].astype(object)]
    if changed.empty:
        return True
    if len(both.drop_duplicates()) > (distinct := both["ours"].nunique()):
        return False
    if distinct <= len(both) / 2:
        return True
    # Anything is a function of values that never repeat. But a recoding does not give each row
    # another row's value, and it keeps numbers in order.
    if changed.nunique() > max(len(changed) / 2, 1) and changed.isin(known()).all():
        return False
    if not all(map(pd.api.types.is_float_dtype, both.dtypes)):
        return True
    ordered = both.sort_values("ours")["given"]
    return ordered.is_monotonic_increasing or ordered.is_monotonic_decreasing
