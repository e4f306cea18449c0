"""The ledger's classes, and which of them a prediction means."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from freshsplit._model.words import fold, quoted, quoted_list
from freshsplit.errors import InputError

AS_WRONG = "To count such answers as wrong, give --metric exact_match."


class Classes:
    """With `only_open`, a class that no open row has is unknown, lest a guess confirm it.

    `vector` names the labels in order, where the data gives each a position or a column.
    """

    def __init__(
        self,
        is_open: Mapping[str, bool],
        several: bool = False,
        only_open: bool = False,
        vector: Sequence[str] = (),
    ) -> None:
        is_open = dict.fromkeys(vector, True) or is_open
        self.names, self._several, self.is_vector = tuple(is_open), several, bool(vector)
        self._open = [name for name in is_open if is_open[name]]
        self._all = {name: index for index, name in enumerate(self.names)}
        self._exact = {name: self._all[name] for name in (self._open if only_open else self.names)}
        self._alike: dict[object, list[int]] = defaultdict(list)
        for name, index in self._exact.items():
            self._alike[_loosely(name)].append(index)
        order = range(len(vector)) if vector else in_order(self.names)
        self.positions = [index for index in order if self.names[index] in self._exact]
        """The class that each column of a model's output stands for."""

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
            + (" Probabilities go in columns named probability_<class>." if is_share else "")
            + f" {AS_WRONG}" * (not is_share and not self._several and source != "--positive"),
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


def typed(classes: Sequence[str]) -> NDArray[Any]:
    if set(classes) <= {"false", "true"}:
        return np.array([name == "true" for name in classes])
    if all(name.removeprefix("-").isdecimal() and str(int(name)) == name for name in classes):
        return np.array(list(map(int, classes)))
    return np.array(classes, dtype=object)


def in_order(classes: Sequence[str]) -> list[int]:
    """As scikit-learn sorts them.

    >>> in_order(["10", "9"]), in_order(["a", "b"])
    ([1, 0], [0, 1])
    """
    return [int(index) for index in np.argsort(typed(classes))]


def usual_positive(classes: Sequence[str]) -> str | None:
    """The positive class, where the names of two say which it is.

    >>> usual_positive(["0", "1"]), usual_positive(["ham", "spam"])
    ('1', None)
    """
    pairs = (["0", "1"], ["-1", "1"], ["false", "true"], ["no", "yes"])
    return classes[1] if [name.lower() for name in classes] in pairs else None


def _loosely(name: str) -> object:
    with suppress(InvalidOperation):
        if (number := Decimal(name)).is_finite():
            return number
    return {"true": Decimal(1), "false": Decimal(0)}.get(fold(name), fold(name))
