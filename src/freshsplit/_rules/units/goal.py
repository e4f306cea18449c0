"""What a good placing of units is: a chi-square over features, and a price for each absence."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
from scipy import sparse

from freshsplit._model.plan import Flags, Floats, Ints
from freshsplit._rules.units.table import UnitTable, summed

SIZE = 0
"""The first feature. Then come the parts that are balanced, and then the lesser aims."""

# Weights in the chi-square, beside 1 for each class. Those of the size and of the count of
# units are multiplied by the number of classes, so that many classes do not drown them.
_SIZE, _UNITS, _SOURCE, _COMBINATION, _HALF, _WEAR = 0.25, 0.03, 0.25, 0.25, 2.0, 1.0
_OBJECTS = 25.0  # with less, a class of three pictures is spread over the splits at any price
# Prices of an absence, where 1 is that of a class in a held-out split.
_IN_TRAIN, _OF_A_REFRESH, _EMPTY_SPLIT = 2, 10**6, 10**9
_MOST_COMBINATIONS = 200
_MANY_GROUPS = 400  # with fewer, evening out their sizes costs too much of the class mix


class Reach(Enum):
    """Which units may move."""

    NEW = auto()
    """New ones, to any place."""
    ALL = auto()
    """All, to any lower place."""
    FLOWS = auto()
    """Only between places that rows would move between."""
    REFRESH = auto()
    """The same, and at least one must."""


@dataclass(frozen=True)
class Goal:
    features: sparse.csr_array
    """One unit's amount of each, by line."""
    main: int
    """How many of them are the size, the parts and the objects."""
    weights: Floats
    targets: Floats
    """By level and feature, as are the prices."""
    prices: Floats
    allowed: Flags
    """By line and level."""
    odds: Floats
    """By line and level: the share of the rows of its batch and level that would go there."""


@dataclass(frozen=True)
class _Block:
    features: sparse.csr_array
    weight: float | Floats
    targets: Floats | None = None
    """None asks that each place have its share."""
    prices: Floats | None = None


def set_goal(table: UnitTable, flows: Ints, owed: Floats, reach: Reach, must_fill: bool) -> Goal:
    """The goal of following `flows`, with the rows `owed` to each place on top."""
    sizes = flows.sum(axis=0)
    in_split = np.arange(len(sizes)) < len(sizes) - 1
    filled = np.where(in_split & must_fill, _EMPTY_SPLIT, sizes > 0).astype(float)
    parts = _parts(table, flows)
    classes = max(int(np.count_nonzero(table.count @ table.by_part)), 1)
    several = table.size > 1
    groups = int(table.count[several].sum())
    rows_a_group = int(table.size[several] @ table.count[several]) / max(groups, 1)
    evenness = _UNITS * classes * min(groups / _MANY_GROUPS, 1)
    blocks = [
        _Block(_column(table.size), _SIZE * classes, prices=filled[:, None]),
        parts,
        *(objects := [*_objects(table)]),
        _sources(table, flows, reach),
        # With these two in proportion, no split is filled with small groups or large ones.
        _Block(_column(several), evenness * rows_a_group),
        _Block(_column(table.size * several), evenness),
        *_coarser_and_finer(table),
        *_wear(table, flows),
    ]
    targets = []
    for block in blocks:
        mix = (table.count @ block.features) / sizes.sum()
        asked = np.outer(sizes, mix) if block.targets is None else block.targets
        targets.append(asked + np.outer(owed, mix))
    prices = [
        np.zeros_like(asked) if block.prices is None else block.prices
        for block, asked in zip(blocks, targets, strict=True)
    ]
    return Goal(
        sparse.hstack([block.features for block in blocks], format="csr"),
        1 + len(table.parts) + sum(block.features.shape[1] for block in objects),
        np.concatenate([np.full(block.features.shape[1], block.weight) for block in blocks]),
        np.hstack(targets),
        np.hstack(prices),
        *_ways(table, flows, reach),
    )


def _parts(table: UnitTable, flows: Ints) -> _Block:
    """The classes as the plan has them, and other parts in proportion."""
    sizes, totals = flows.sum(axis=0), table.count @ table.by_part
    targets = np.outer(sizes, totals / sizes.sum())
    splits = len(sizes) - 1
    wanted = np.minimum(totals, splits) > np.arange(len(sizes))[:, None]
    wanted[:splits] &= sizes[:splits, None] > 0
    short = np.maximum(1 - targets, 0) * wanted  # a rare part asks for a whole row
    targets += short
    targets[0] -= short.sum(axis=0)
    if not table.settings.balances_labels:
        number = {name: index for index, name in enumerate(table.classes)}
        planned = summed(flows, [number[cell.stratum] for cell in table.homes[0]], len(number)).T
        targets[:, : len(number)] = planned
        wanted[:splits, : len(number)] = planned[:splits] > 0
    prices = wanted.astype(float)
    prices[0] *= _IN_TRAIN
    # Between a chi-square, which is ruled by the rarest class, and plain rows, which ignore it.
    weights = np.sqrt(totals)
    weights *= np.count_nonzero(totals) / math.fsum(weights)
    return _Block(table.by_part, weights, targets, prices)


def _objects(table: UnitTable) -> Iterator[_Block]:
    """The boxes of each class. A miss counts by its part of the class, however large that is."""
    if table.by_object is not None and table.settings.label in table.settings.balanced:
        is_class = [part.column == 0 and bool(part.value) for part in table.parts]
        if (boxes := table.by_object[:, np.flatnonzero(is_class)]).nnz:
            weights = 1 / (totals := table.count @ boxes).clip(1)
            weights *= _OBJECTS * np.count_nonzero(totals) / math.fsum(weights[totals > 0])
            yield _Block(boxes, weights)


def _sources(table: UnitTable, flows: Ints, reach: Reach) -> _Block:
    """Rows by where they come from, so that as many are fresh, and as many stay, as planned."""
    lines, levels = len(table.count), len(table.places)
    sources = [table.places.index(cell.place) for cell in table.homes[0]]
    planned = summed(flows, sources, levels).T
    prices = np.zeros(planned.shape)
    if reach is Reach.REFRESH:
        prices[:] = np.triu(planned, 1) > 0
        prices[-2, -2] = _OF_A_REFRESH  # in the highest split, from the reserve
    where = np.arange(lines, dtype=np.int32), table.level.astype(np.int32)
    features = sparse.csr_array((table.size, where), (lines, levels))
    return _Block(features, _SOURCE, planned.astype(float), prices)


def _wear(table: UnitTable, flows: Ints) -> Iterator[_Block]:
    """The looks that each split's rows have had, so that those which leave are the worn ones."""
    for level in np.unique(table.level[table.looks > 0]):
        rows = table.size * (table.level == level)
        looks = [cell.looks * (cell.place == table.places[level]) for cell in table.homes[0]]
        mean = int((rows * table.looks) @ table.count) / int(rows @ table.count)
        planned = (np.array(looks) @ flows)[:, None].astype(float)
        yield _Block(_column(rows * table.looks), _WEAR / mean, planned)


def _coarser_and_finer(table: UnitTable) -> list[_Block]:
    """The lower half of each quantity, since bins have an order; and combinations of columns."""
    settings, blocks = table.settings, []
    for column, name in enumerate(settings.balanced):
        bins = len(settings.bins.get(name, ())) + 1
        low = {(column, str(index)) for index in range(bins // 2)}
        if bins > 2:
            in_low = np.array([part in low for part in table.parts], dtype=np.int64)
            blocks.append(_Block(_column(table.by_part @ in_low), _HALF * bins))
    combined = None if settings.balances_labels else table.by_combination
    if combined is not None and combined.shape[1] <= _MOST_COMBINATIONS:
        blocks.append(_Block(combined, _COMBINATION))
    return blocks


def _ways(table: UnitTable, flows: Ints, reach: Reach) -> tuple[Flags, Floats]:
    """Where each line's units may go, and how likely the plan is to send one there."""
    cells, by_home = table.homes
    levels = np.arange(flows.shape[1])
    source = np.array([table.places.index(cell.place) for cell in cells])
    batch = np.array([cell.batch for cell in cells])
    cohorts = np.array([batch, [cell.looks for cell in cells], source]).T
    keys, pair = np.unique(cohorts, axis=0, return_inverse=True)
    by_pair = summed(flows, pair, len(keys))[pair[by_home.indices[by_home.indptr[:-1]]]]
    by_source = summed(flows, source, len(table.places))[table.level]

    stays = levels == table.level[:, None]
    if reach in (Reach.FLOWS, Reach.REFRESH):
        falls = by_source > 0
    else:
        falls = (levels < table.level[:, None]) & ((levels < levels[-1]) | (flows[:, -1].any()))
        if reach is Reach.NEW:
            falls &= (table.level == len(levels))[:, None]
    # With units near the size of a split, the oldest may be too large to leave.
    if table.settings.retire == "oldest" and table.size.max() * 2 < flows.sum(axis=0)[1:-1].min():
        leaving = (flows * (levels < source[:, None])).any(axis=1)
        newest = np.zeros(len(table.places), dtype=np.int64)
        np.maximum.at(newest, source[leaving], batch[leaving])
        falls &= (table.batch <= newest[table.level])[:, None]
    # An emptied reserve keeps no unit back.
    stays[:, -1] &= flows[:, -1].any() | ~falls[:, :-1].any(axis=1)
    return falls | stays, by_pair / by_pair.sum(axis=1, keepdims=True)


def _column(values: Ints | Flags) -> sparse.csr_array:
    return sparse.csr_array(values.astype(np.int64)[:, None])
