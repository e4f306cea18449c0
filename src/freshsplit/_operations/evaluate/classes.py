"""The ledger's classes, and which of them a prediction means."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from freshsplit._engines.protocol import Engine
from freshsplit._model.settings import MULTILABEL, REGRESSION, Settings
from freshsplit._model.words import fold, quoted, quoted_list
from freshsplit.errors import InputError


class Classes:
    def __init__(self, is_open: Mapping[str, bool], several: bool, only_open: bool) -> None:
        self.names, self._several = tuple(is_open), several
        self._open = [name for name in is_open if is_open[name]]
        self._all = {name: index for index, name in enumerate(self.names)}
        self._exact = {name: self._all[name] for name in (self._open if only_open else self.names)}
        self._alike: dict[object, list[int]] = defaultdict(list)
        for name, index in self._exact.items():
            self._alike[_loosely(name)].append(index)

    def index(self, name: str, source: str) -> int:
        """Another case, or another spelling of a number, will do if it can mean only one class."""
        if name in self._exact:
            return self._exact[name]
        if len(alike := self._alike.get(_loosely(name), [])) == 1:
            return alike[0]
        is_share = isinstance(number := _loosely(name), Decimal) and 0 < number < 1
        raise InputError(
            f"In {source}, {quoted(name)} matches no class.",
            f"The classes are {quoted_list(self._open, most=12)}."
            + " Probabilities go in columns named probability_<class>." * is_share,
        )

    def encode(self, labels: "pd.Series[Any]", source: str | None = None) -> NDArray[Any]:
        """An index for each row; or, where a row has several labels, a flag for each class.

        Without a `source`, they are the ledger's own labels.
        """
        labels = labels.reset_index(drop=True)
        single = labels.explode().dropna() if self._several else labels
        codes, names = pd.factorize(single)
        known = [self._all[name] if source is None else self.index(name, source) for name in names]
        found = np.array(known, dtype=np.int64)[codes]
        if not self._several:
            return found
        flags = np.zeros((len(labels), len(self.names)), dtype=bool)
        flags[single.index, found] = True
        return flags


def classes_of(engine: Engine, settings: Settings, only_open: bool) -> Classes:
    found = {} if settings.task == REGRESSION else engine.classes()
    return Classes(found, settings.task == MULTILABEL, only_open)


def _loosely(name: str) -> object:
    with suppress(InvalidOperation):
        if (number := Decimal(name)).is_finite():
            return number
    return {"true": Decimal(1), "false": Decimal(0)}.get(fold(name), fold(name))
