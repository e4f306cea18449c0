"""With few groups every placing misses somewhere, so make the worst miss as small as can be.

A sum of squares will accept one class far from its share, to bring several others a little nearer.
"""

import numpy as np

from freshsplit._model.plan import Floats, Ints
from freshsplit._rules.seeded_rng import SeededRng
from freshsplit._rules.units.goal import SIZE, Goal
from freshsplit._rules.units.table import UnitTable

_MOST_UNITS, _MOST_PARTS = 60, 40
_MOST_KICKS, _KICK_WORK, _KICKED = 100, 400_000, 4
# Weights beside the squared miss in a class's share. Past the leeway, sizes come first.
_SIZE, _LEEWAY, _PAST_LEEWAY = 3.0, 0.02, 20.0
_OTHERS = 0.1  # of the misses that are not the worst
_ABSENCE = 0.03
_FINE = 2**40  # misses become integers before they are added up


def polish(table: UnitTable, goal: Goal, placed: Ints, rng: SeededRng) -> None:
    lines, levels = np.nonzero(placed * (goal.allowed.sum(axis=1) > 1)[:, None])
    counts = placed[lines, levels]
    lines, levels = np.repeat(lines, counts), np.repeat(levels, counts)
    # The worst bin of a quantity says little, since its neighbours can make up for it.
    has_classes = len(table.parts) > 1 and not table.settings.bins
    is_few = 1 < len(lines) <= _MOST_UNITS and len(table.parts) <= _MOST_PARTS
    has_classes &= not table.settings.is_annotated  # boxes are no share of a split's rows
    if not (has_classes and is_few and (table.size[lines] > 1).any()):
        return
    np.subtract.at(placed, (lines, levels), 1)
    search = _Search(goal, lines, placed)
    cost, levels = search.descend(levels)
    for _ in range(min(_MOST_KICKS, _KICK_WORK // (len(lines) ** 2 * goal.main))):
        kicked = levels.copy()
        for _ in range(_KICKED):
            unit = rng.below(len(lines))
            ways = np.flatnonzero(search.allowed[unit])
            kicked[unit] = ways[rng.below(len(ways))]
        cost, levels = min((cost, levels), search.descend(kicked), key=lambda end: end[0])
    np.add.at(placed, (lines, levels), 1)


class _Search:
    def __init__(self, goal: Goal, lines: Ints, others: Ints) -> None:
        features = goal.features[:, : goal.main]
        self.units: Ints = features[lines].toarray()
        self.fixed: Ints = (features.T @ others).T
        self.allowed, self.prices = goal.allowed[lines], goal.prices[:, : goal.main]
        self.sizes = goal.targets[:, SIZE]
        self.mix = goal.targets[:, 1 : goal.main] / np.maximum(self.sizes, 1)[:, None]
        self.rows = int(self.fixed[:, SIZE].sum() + self.units[:, SIZE].sum())

    def descend(self, levels: Ints) -> tuple[float, Ints]:
        """Make the best move or swap, until none helps."""
        count, at = len(levels), np.eye(len(self.sizes), dtype=np.int64)
        movers, targets = np.nonzero(self.allowed)
        ones, others = np.triu_indices(count, 1)
        # A move is a swap with a unit of no rows, of which each level has one.
        ones, others = np.append(ones, movers), np.append(others, count + targets)
        units = np.vstack([self.units, np.zeros_like(self.fixed)])
        allowed = np.vstack([self.allowed, np.ones_like(at, dtype=bool)])
        while True:
            where = np.append(levels, range(len(at)))
            amounts = self.fixed + at[levels].T @ self.units
            can = allowed[ones, where[others]] & allowed[others, where[ones]]
            can &= where[ones] != where[others]
            one, other = ones[can], others[can]
            shift = (at[where[other]] - at[where[one]])[:, :, None]
            costs = self._cost(amounts + shift * (units[one] - units[other])[:, None])
            best, cost = int(costs.argmin()), float(self._cost(amounts))
            if costs[best] >= cost:
                return cost, levels
            where[[one[best], other[best]]] = where[[other[best], one[best]]]
            levels = where[:count]

    def _cost(self, amounts: Ints) -> Floats:
        sizes = amounts[..., SIZE, None]
        in_size = np.abs(sizes - self.sizes[:, None]) / self.rows
        in_mix = amounts[..., :-1, 1:] / np.maximum(sizes[..., :-1, :], 1) - self.mix[:-1]
        absences = ((amounts == 0) * self.prices).sum(axis=(-2, -1))
        too_far = np.maximum(in_size - _LEEWAY, 0)
        return (  # type: ignore[no-any-return]
            _worst(in_mix)
            + _SIZE * _worst(in_size)
            + _PAST_LEEWAY * _worst(too_far)
            + _ABSENCE * absences
        )


def _worst(misses: Floats) -> Floats:
    whole, axes = (misses * misses * _FINE).astype(np.int64), (-2, -1)
    return (whole.max(axes) + _OTHERS * whole.sum(axes)) / _FINE  # type: ignore[no-any-return]
