"""Steps on sparse matrices that SciPy takes with several copies, or a line at a time."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from freshsplit._model.plan import Floats, Ints


def with_values(matrix: sparse.csr_array, values: NDArray[Any]) -> sparse.csr_array:
    return sparse.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def scaled(matrix: sparse.csr_array, by_column: NDArray[Any]) -> sparse.csr_array:
    values = by_column[matrix.indices]
    values *= matrix.data
    return with_values(matrix, values)


def by_entry(matrix: sparse.csr_array, by_line: NDArray[Any]) -> NDArray[Any]:
    return np.repeat(by_line, np.diff(matrix.indptr))


def greatest(matrix: sparse.csr_array) -> Floats:
    """Of each line."""
    return matrix.max(axis=1).toarray().ravel()  # type: ignore[no-any-return]


def first_greatest(matrix: sparse.csr_array) -> Ints:
    """The column of each line's greatest value. The columns have to be in order."""
    at = np.flatnonzero(matrix.data == by_entry(matrix, greatest(matrix)))
    line = np.searchsorted(matrix.indptr, at, side="right") - 1
    is_first = np.diff(line, prepend=-1) > 0
    columns = np.zeros(matrix.shape[0], dtype=np.int64)
    columns[line[is_first]] = matrix.indices[at[is_first]]
    return columns
