"""Find a ledger's open rows in what a model is fitted on, or say why they are not there."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from freshsplit._inputs.arrays import among, as_table, as_texts, comparable, count_rows
from freshsplit._inputs.frames import from_arrow
from freshsplit._keys.index import open_index
from freshsplit._model.commit import ROW_ID
from freshsplit._model.plan import Ints
from freshsplit._model.settings import MULTILABEL
from freshsplit._model.splits import ASIDE
from freshsplit._model.warnings import warn
from freshsplit._model.words import counted, listed, quoted
from freshsplit._operations.cv.recoding import is_recoding
from freshsplit._store.snapshot import Snapshot
from freshsplit._values.output import Output, Seal
from freshsplit.errors import InputError

_MOST_UNNAMED = 20
"""So many columns are looked for by their values."""
_FEW_VALUES = 20
"""So few could be those of any column."""
_REFIT = "A search is refitted on all that it is given, so it must see no sealed row."


def positions(snapshot: Snapshot, splits: Sequence[str], features: Any, target: Any) -> Ints:
    """For each given row, its place among those of the splits."""
    count, given, matcher = count_rows(features), as_table(features), _Matcher(snapshot, splits)
    if all(name in given for name in matcher.ids):
        return matcher.by_id(given)
    return matcher.by_order(count, given, as_table(target, index=False))


class _Matcher:
    """Rows without a label may be missing, since no model can be fitted on them."""

    def __init__(self, snapshot: Snapshot, splits: Sequence[str]) -> None:
        self.snapshot, self.splits, self.settings = snapshot, splits, snapshot.head.settings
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
        rows, label = self.rows.take(found), self.settings.label
        fits = []
        for at, (name, cells) in enumerate(features.items()):
            is_unnamed = not isinstance(name, str) and at < _MOST_UNNAMED
            names = [name] if name in rows else self._sources(cells) if is_unnamed else []
            fits.append(self._fits(f"Column {quoted(str(name))} of X", cells, rows[names]))
        # scikit-learn has its own words for a y of another length.
        is_label = target.shape[1] == 1 or self.settings.task == MULTILABEL
        for name, cells in target.items() if len(target) == count else ():
            names = [name] if name in rows else [label] if label and is_label else []
            fits.append(self._fits("y", cells, rows[names]))
        if not any(fits):
            warn(
                f"Nothing but their number shows that these rows are {' and '.join(self.splits)}, "
                f"in the order of read. To have them checked, {self._keep_ids}."
            )
        return found

    def _fits(self, called: str, cells: pd.Series, sources: pd.DataFrame) -> bool:
        """Whether a column shows that the rows are right. If it shows that they are not, refuse."""
        found = [is_recoding(cells, sources[n], partial(self._known, n)) for n in sources]
        if found and all(each is False for each in found):
            self._refuse(
                f"{called} differs from {quoted(sources.columns[0])} row by row, so these are in "
                "another order, or are other rows, such as sealed ones.",
                f"To reorder or rework them, {self._keep_ids}.",
            )
        return any(found)

    @property
    def _keep_ids(self) -> str:
        return f"let their ids reach the folds, with .set_index({_list(self.ids)})"

    def _sources(self, cells: pd.Series) -> list[Any]:
        """The ledger's columns that one with no name could be, by its values."""
        values = comparable(cells).dropna().drop_duplicates()
        are_codes = values.dtype == float and values.isin(range(len(values) + 1)).all()
        if len(values) <= _FEW_VALUES or are_codes:
            return []
        return [
            name
            for name, distinct in self._distinct.items()
            if abs(len(values) - distinct) < distinct / 5 and among(values, self._known(name))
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
                    else as_texts(table[name])
                    for name in self.ids
                ]
            )

        return np.asarray(keys(rows).get_indexer(keys(given)), dtype=np.int64)

    def _read(self, places: Sequence[str]) -> pd.DataFrame:
        """With the labels of the open splits only."""
        sealed = [place for place in places if place not in self.splits]
        with open_index(self.snapshot) as index:
            rows: pd.DataFrame = from_arrow(Output(index, places, Seal(sealed)).read(), "pandas")
        return rows

    def _refuse(self, fault: str, advice: str = "") -> NoReturn:
        version = self.snapshot.version
        raise InputError(
            f"The data does not match {' and '.join(self.splits)} of version {version}. {fault}",
            f"Give the rows of ledger.read({_list(self.splits)}, at={version}). {advice}".strip(),
        )


def _list(names: Sequence[str]) -> str:
    return f"[{', '.join(map(quoted, names))}]"
