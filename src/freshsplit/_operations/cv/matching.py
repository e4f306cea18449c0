"""Find a ledger's open rows in what a model is fitted on, or say why they are not there."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from freshsplit._engines import open_engine
from freshsplit._inputs.arrays import as_table, comparable, count_rows
from freshsplit._model.commit import ROW_ID, History
from freshsplit._model.plan import Ints
from freshsplit._model.splits import ASIDE
from freshsplit._model.words import counted, listed, quoted
from freshsplit._operations.cv.recoding import is_recoding
from freshsplit.errors import InputError

_MOST_UNNAMED = 20
"""So many columns are looked for by their values."""
_FEW_VALUES = 20
"""So few could be those of any column."""
_REFIT = "A search is refitted on all that it is given, so it must see no sealed row."


def positions(history: History, splits: Sequence[str], features: Any, target: Any) -> Ints:
    """For each given row, its place among those of the splits."""
    matcher, given = _Matcher(history, splits), as_table(features)
    if all(name in given for name in matcher.ids):
        return matcher.by_id(given)
    return matcher.by_order(count_rows(features), given, as_table(target, index=False))


class _Matcher:
    """Rows without a label may be missing, since no model can be fitted on them."""

    def __init__(self, history: History, splits: Sequence[str]) -> None:
        self.history, self.splits, self.settings = history, splits, history.head.settings
        self.ids, self.rows = list(self.settings.id or [ROW_ID]), self._read(splits)
        self.labelled = np.flatnonzero(self.rows[self.settings.label or self.ids[0]].notna())

    def by_id(self, given: pd.DataFrame) -> Ints:
        found = self._look_up(given, self.rows)
        if others := int((found < 0).sum()):
            above = self.settings.places[len(self.splits) :]
            held = [name for name in above if (self._look_up(given, self._read([name])) >= 0).any()]
            if held:
                self._refuse(f"X holds rows of {listed(held)}.", _REFIT)
            self._refuse(f"X holds {counted(others)} with other ids.")
        if repeats := len(found) - len(np.unique(found)):
            self._refuse(f"X repeats {counted(repeats)}.")
        if lacking := len(np.setdiff1d(self.labelled, found)):
            self._refuse(f"X lacks {lacking:,} of the {counted(len(self.labelled))}.")
        return found

    def by_order(self, count: int, features: pd.DataFrame, target: pd.DataFrame) -> Ints:
        found = np.arange(count) if count == len(self.rows) else self.labelled
        if count != len(found):
            fault = f"X has {counted(count)}, and not {len(self.rows):,}."
            self._refuse(fault, _REFIT * (count > len(self.rows)))
        rows = self.rows.take(found)
        for at, (name, cells) in enumerate(features.items()):
            names = [name] if name in rows else self._sources(cells) if at < _MOST_UNNAMED else []
            self._check(f"Column {quoted(str(name))} of X", cells, rows[names])
        # scikit-learn has its own words for a y of another length.
        for name, cells in target.items() if len(target) == count else ():
            if source := name if name in rows else self.settings.label:
                self._check("y", cells, rows[[source]])
        return found

    def _check(self, called: str, cells: pd.Series, sources: pd.DataFrame) -> None:
        fits = (is_recoding(cells, sources[n], partial(self._known, n)) for n in sources)
        if sources.columns.size and not any(fits):
            self._refuse(
                f"{called} does not go with {quoted(sources.columns[0])} row by row: "
                "it may hold sealed rows, or be in another order.",
                f"To reorder or rework them, keep their ids with .set_index({_list(self.ids)}).",
            )

    def _sources(self, cells: pd.Series) -> list[Any]:
        """The ledger's columns that one with no known name could be, by its values."""
        if len(values := comparable(cells).dropna().drop_duplicates()) <= _FEW_VALUES:
            return []
        return [
            name
            for name, distinct in self._distinct.items()
            if abs(len(values) - distinct) < distinct / 5 and values.isin(self._known(name)).all()
        ]

    @cached_property
    def _distinct(self) -> dict[Any, int]:
        return {name: comparable(cells).nunique() for name, cells in self.rows.items()}

    def _known(self, name: Any) -> pd.Series:
        return comparable(self._every_row[name])

    @cached_property
    def _every_row(self) -> pd.DataFrame:
        return self._read([*self.settings.places, ASIDE])

    def _look_up(self, given: pd.DataFrame, rows: pd.DataFrame) -> Ints:
        def keys(table: pd.DataFrame) -> pd.MultiIndex:
            return pd.MultiIndex.from_arrays(
                [
                    pd.to_numeric(table[name], errors="coerce")
                    if pd.api.types.is_numeric_dtype(rows[name])
                    else table[name].astype(str)
                    for name in self.ids
                ]
            )

        return np.asarray(keys(rows).get_indexer(keys(given)), dtype=np.int64)

    def _read(self, places: Sequence[str]) -> pd.DataFrame:
        """With the labels of the open splits only."""
        sealed = [place for place in places if place not in self.splits]
        with open_engine(self.history) as engine:
            rows: pd.DataFrame = engine.frame(places, sealed, None)
        return rows

    def _refuse(self, fault: str, advice: str = "") -> NoReturn:
        version = self.history.version
        raise InputError(
            f"This is not {' and '.join(self.splits)} of version {version}. {fault}",
            f"Give the rows of ledger.read({_list(self.splits)}, at={version}). {advice}".strip(),
        )


def _list(names: Sequence[str]) -> str:
    return f"[{', '.join(map(quoted, names))}]"
