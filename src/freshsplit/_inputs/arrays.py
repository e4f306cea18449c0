"""The X and y of scikit-learn, as columns that can be compared with a ledger's."""

from collections.abc import Mapping, Sized
from typing import Any

import numpy as np
import pandas as pd

from freshsplit.errors import UsageError

_TABLES = (pd.DataFrame, pd.Series, np.ndarray, pd.api.extensions.ExtensionArray)


def count_rows(data: Any) -> int:
    if isinstance(data, Mapping) or not (hasattr(data, "shape") or isinstance(data, Sized)):
        raise UsageError(f"X cannot be a {type(data).__name__}.", "Give one frame, array or list.")
    return int(data.shape[0]) if hasattr(data, "shape") else len(data)


def as_table(data: Any, index: bool = True) -> pd.DataFrame:
    """A named index counts as columns. Sparse matrices, tensors and the like have none."""
    if hasattr(data, "to_pandas"):
        data = data.to_pandas()
    if isinstance(data, list | tuple):
        data = pd.DataFrame(data)
    if not isinstance(data, _TABLES) or data.ndim > 2:
        return pd.DataFrame()
    table = pd.DataFrame(data)
    if index and (named := [n for n in table.index.names if n is not None and n not in table]):
        table = table.reset_index(level=named)
    return table.loc[:, ~table.columns.duplicated()]


def comparable(cells: pd.Series) -> pd.Series:
    """Floats if most cells are numbers, and else text, so that a change of type changes nothing.

    >>> comparable(pd.Series(["1", 2, "?"])).tolist()
    [1.0, 2.0, nan]
    """
    cells = cells.reset_index(drop=True)
    if pd.api.types.is_numeric_dtype(cells):
        return cells.astype(float)
    texts = as_texts(cells)
    numbers = pd.to_numeric(texts, errors="coerce")
    return numbers.astype(float) if 2 * numbers.count() > texts.count() else texts


def as_texts(cells: pd.Series) -> pd.Series:
    """`astype(str)` would try to decode bytes."""
    return cells.astype(object).map(str, na_action="ignore").astype(object).where(cells.notna())


def among(cells: pd.Series, known: pd.Series) -> bool:
    """Numbers count as the same if they are so as 32-bit floats, which models often take."""
    if cells.dtype == known.dtype == float:
        with np.errstate(over="ignore"):
            cells, known = cells.astype(np.float32), known.astype(np.float32)
    return bool(cells.isin(known).all())
