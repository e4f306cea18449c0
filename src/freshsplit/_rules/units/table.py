"""Units as arrays, with the plan for free rows that they should follow."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from freshsplit._model.plan import Cell, Counts, Flags, Ints, Transfer, Units
from freshsplit._model.settings import Settings
from freshsplit._model.splits import NEW
from freshsplit._rules.strata import Part, has_parts, with_repeats
from freshsplit._rules.units.matrices import by_entry


class UnitTable:
    """The chosen lines of `Units`. A home is a cell, by number."""

    def __init__(self, units: Units, chosen: Flags, settings: Settings) -> None:
        self.settings, self.places = settings, (*settings.places, NEW)
        self.batch, self.level = units.batch[chosen], units.level[chosen]
        self.looks, self.count = units.looks[chosen], units.count[chosen]
        line, stratum, rows = units.entries
        shape = len(chosen), len(units.strata)
        where = line.astype(np.int32), stratum.astype(np.int32)
        by_stratum = sparse.csr_array((rows, where), shape=shape)[chosen]
        self.size: Ints = by_stratum.sum(axis=1)
        self.by_combination = by_stratum if len(settings.balanced) > 1 else None

        split_up = [with_repeats(stratum, settings) for stratum in units.strata]
        self.parts = sorted({part for found in split_up for part in found})
        membership = _membership(split_up, self.parts)
        self.by_object = _regrouped(by_stratum, membership) if settings.is_annotated else None
        self.by_part = _regrouped(by_stratum, membership.sign())
        # The plan for free rows balances one class a row, which several labels do not give.
        leading = [[Part(0, "") if settings.balances_labels else found[0]] for found in split_up]
        classes = sorted({found[0] for found in leading})
        self.classes = [part.value for part in classes]
        self.by_class = self.by_part
        if leading != split_up:
            self.by_class = _regrouped(by_stratum, _membership(leading, classes))
        self.is_simple = not has_parts(settings) and bool((self.size == 1).all())

    @property
    def grain(self) -> int:
        """The rows of an average unit."""
        return int(self.size @ self.count) // max(int(self.count.sum()), 1)

    @cached_property
    def homes(self) -> tuple[list[Cell], sparse.csr_array]:
        """The homes, and one unit's rows in each, by line."""
        by_class = self.by_class
        batches, levels, most_looks = (
            int(axis.max(initial=0)) + 1 for axis in (self.batch, self.level, self.looks)
        )
        shape = batches, max(len(self.classes), 1), levels, most_looks
        flat = by_entry(
            by_class, np.ravel_multi_index((self.batch, 0, self.level, self.looks), shape)
        )
        flat += by_class.indices * np.int64(levels * most_looks)
        numbers = np.unique(flat)
        home = np.searchsorted(numbers, flat).astype(np.int32)
        axes = (axis.tolist() for axis in np.unravel_index(numbers, shape))
        cells = [
            Cell(batch, self.classes[index], self.places[level], looks)
            for batch, index, level, looks in zip(*axes, strict=True)
        ]
        size = len(self.count), len(cells)
        return cells, sparse.csr_array((by_class.data, home, by_class.indptr), shape=size)

    def counts(self) -> Counts:
        cells, by_home = self.homes
        return dict(zip(cells, (self.count @ by_home).tolist(), strict=True))

    def flows(self, transfers: Sequence[Transfer]) -> Ints:
        """Each home's rows at each level, once the transfers are made."""
        left = Counter(self.counts())
        number = {cell: index for index, cell in enumerate(left)}
        flows = np.zeros((len(left), len(self.places)), dtype=np.int64)
        for cell, rows, target in transfers:
            flows[number[cell], self.places.index(target)] += rows
            left[cell] -= rows
        levels = [self.places.index(cell.place) for cell in left]
        flows[np.arange(len(left)), levels] += list(left.values())
        return flows[:, :-1]


def summed(values: Ints, keys: Sequence[int] | Ints, count: int) -> Ints:
    """Add up the lines that share a key."""
    sums = np.zeros((count, values.shape[1]), dtype=np.int64)
    np.add.at(sums, np.asarray(keys, dtype=np.int64), values)
    return sums


def _membership(found: list[list[Part]], columns: list[Part]) -> sparse.csr_array:
    """How often each stratum has each part."""
    number = {part: index for index, part in enumerate(columns)}
    indexes = np.array([number[part] for each in found for part in each], dtype=np.int32)
    starts = np.cumsum([0, *map(len, found)], dtype=np.int32)
    ones = np.ones(len(indexes), dtype=np.int64)
    membership = sparse.csr_array((ones, indexes, starts), shape=(len(found), len(columns)))
    membership.sum_duplicates()
    return membership


def _regrouped(by_stratum: sparse.csr_array, membership: sparse.csr_array) -> sparse.csr_array:
    (by_part := by_stratum @ membership).sort_indices()
    return by_part
