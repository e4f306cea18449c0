"""The X and y of scikit-learn, as columns that can be compared with a ledger's."""

from typing import Any

import numpy as np
import pandas as pd


def count_rows(data: Any) -> int:
    return int(data.shape[0]) if hasattr(data, "shape") else len(data)


def as_table(data: Any, index: bool = True) -> pd.DataFrame:
    """A named index counts as columns. Sparse matrices, tensors and the like have none."""
    if hasattr(data, "to_pandas"):
        data = data.to_pandas()
    if isinstance(data, list | tuple | pd.api.extensions.ExtensionArray):
        data = pd.Series(data)
    if not isinstance(data, pd.DataFrame | pd.Series | np.ndarray) or data.ndim > 2:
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
    texts = cells.astype("string")
    numbers = pd.to_numeric(texts.astype(object).where(texts.notna()), errors="coerce")
    return numbers.astype(float) if 2 * numbers.count() > texts.count() else texts
