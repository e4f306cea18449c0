"""The rows that have each value of the columns that a score is to be sliced by."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from freshsplit._keys.index import Index
from freshsplit._model.nested import nested_field
from freshsplit._model.plan import Ints
from freshsplit._model.settings import Settings
from freshsplit._model.words import fold, quoted, suggestion
from freshsplit._operations.output.sealing import seal_of
from freshsplit._sql import labels
from freshsplit._sql.forms import inside
from freshsplit._values import answers
from freshsplit.errors import UsageError

_MOST_VALUES, _FEW_NUMBERS, _BINS = 1000, 20, 5
_EMPTY = "(empty)"

Parts = dict[str, dict[str, Ints]]
"""By column and value, the numbers of the rows."""


def parts_by(index: Index, split: str, names: Sequence[str], ids: NDArray[Any]) -> Parts:
    """A row is in the part of each of its tags. Many different numbers are binned."""
    found: Parts = {}
    kept_back = _kept_back(index, split) if names else ()
    for name in names:
        column, path = _column(index.snapshot.head.columns, name)
        if column in kept_back:
            raise UsageError(
                f"{quoted(column)} is the label or spells it out, and {split} is sealed.",
                "Give --by another column. For the recall of each class, give --slices.",
            )
        cell = inside("cells[1]", path) if path else "cells[1]"
        rows = answers.cells_of(index, split, [index.snapshot.head.columns.index(column)])
        table = index.db.sql(f"""
            SELECT id, value, quantity(value) AS number FROM (
                SELECT id, unnest(if(len(tags) > 0, tags, [NULL])) AS value FROM (
                    SELECT id, {labels.listed_in("cell", Settings())} AS tags
                    FROM (SELECT id, {cell} AS cell FROM ({rows}))))""").df()
        table["row"] = pd.Index(ids).get_indexer(pd.Index(table["id"]))
        table = table[table["row"] >= 0].sort_values("row")
        values = _binned(table["value"], table["number"]).fillna(_EMPTY)
        if values.nunique() > _MOST_VALUES:
            raise UsageError(
                f"{quoted(name)} has {values.nunique():,} values in {split}; a score can be "
                f"sliced by {_MOST_VALUES:,}.",
                "Give --by a column of categories or tags.",
            )
        parts = table["row"].groupby(values)
        found[name if path else column] = {str(key): each.to_numpy() for key, each in parts}
    return found


def _kept_back(index: Index, split: str) -> tuple[str, ...]:
    if split not in index.snapshot.hidden:
        return ()
    seal = seal_of(index, [split])
    return (*index.settings.labels, *seal.dropped, *seal.renamed, *seal.cut)


def _column(columns: Sequence[str], name: str) -> tuple[str, str | None]:
    """As the ledger spells it, and the path to a field inside it."""
    own = name if name in columns else {fold(each): each for each in columns}.get(fold(name))
    field = None if own else nested_field(name, columns)
    column, path = (field.column, field.path) if field else (own, None)
    if column is None:
        raise UsageError(
            f"--by names {quoted(name)}, which is no column.", suggestion(name, columns, "columns")
        )
    return column, path


def _binned(values: "pd.Series[Any]", numbers: "pd.Series[Any]") -> "pd.Series[Any]":
    if numbers.count() < values.count() or numbers.nunique() <= _FEW_NUMBERS:
        return values
    bins = numbers.groupby(pd.qcut(numbers, _BINS, labels=False, duplicates="drop"))
    low, high = (
        bins.transform(end).map("{:g}".format, na_action="ignore") for end in ("min", "max")
    )
    return low + " to " + high
