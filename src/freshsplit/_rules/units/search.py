"""Improve a placing by moving and swapping units, a small pool of them at a time."""

import math

import numpy as np

from freshsplit._model.plan import Flags, Floats, Ints
from freshsplit._rules.seeded_rng import SeededRng
from freshsplit._rules.units import matrices
from freshsplit._rules.units.goal import SIZE, Goal, Reach
from freshsplit._rules.units.polish import polish
from freshsplit._rules.units.pool import Pool
from freshsplit._rules.units.table import UnitTable

_POOL, _ROUNDS, _PATIENCE = 240, 60, 3
_MOST_KICKS, _KICK_WORK = 150, 600_000
_ABSENCE = 0.02
"""What a price of 1 adds to the chi-square, for each row there is."""


def improve(table: UnitTable, goal: Goal, placed: Ints, rng: SeededRng, reach: Reach) -> None:
    """Search with all units, and then let single rows put the sizes first."""
    _Search(table, goal, goal.weights, _ABSENCE, placed).run(table.size > 0, rng)
    if reach is Reach.NEW:  # elsewhere it also matters how many rows move
        polish(table, goal, placed, rng)
    if (table.size == 1).any():
        weights = goal.weights.copy()
        weights[SIZE] *= 10 * weights[SIZE] + table.size @ table.count
        weights[goal.main :] /= 20
        _Search(table, goal, weights, 0.0, placed).run(table.size == 1, rng)


class _Search:
    """Features are scaled to integers, in which the chi-square is a plain sum of squares."""

    def __init__(
        self, table: UnitTable, goal: Goal, weights: Floats, absence: float, placed: Ints
    ) -> None:
        self.goal, self.placed = goal, placed
        totals, rows = table.count @ goal.features, int(table.size @ table.count)
        stretch = 2**29 / math.sqrt(math.fsum(weights * totals))  # keeps products within 63 bits
        self.scale = np.ceil(stretch * np.sqrt(weights / np.maximum(totals, 1))).astype(np.int64)
        self.scaled = matrices.scaled(goal.features, self.scale)
        squares = matrices.with_values(self.scaled, self.scaled.data**2)
        self.norms = squares.sum(axis=1).astype(float)
        self.targets = np.rint(goal.targets * self.scale).astype(np.int64)
        sizes = np.maximum(goal.targets[:, SIZE], 1)
        smallest = sizes[:-1].min()
        sizes = np.maximum(sizes, smallest)  # a small reserve counts for no more than a split
        self.weights: Floats = rows * smallest / (sizes * sizes)  # misses count as shares
        one_row = float(self.scale[SIZE]) ** 2 * self.weights.min()
        self.price: float = absence * rows * stretch**2 or one_row / 4
        self.amounts: Ints = (goal.features.T @ placed).T

    def run(self, may_move: Flags, rng: SeededRng) -> None:
        may_move = may_move & (self.goal.allowed.sum(axis=1) > 1)
        failures = 0
        for _ in range(_ROUNDS):
            if self._has_arrived() or failures == _PATIENCE or not may_move.any():
                return
            misses = self.amounts * self.scale - self.targets
            lines, levels, is_all = self._choose(may_move, misses, rng)
            pool = self._pool(lines, levels, misses)
            kicks = min(_MOST_KICKS, _KICK_WORK // len(lines) ** 2) if is_all else 0
            ends = pool.best(kicks, rng)
            failures = 0 if (ends != levels).any() else failures + 1
            change = np.zeros((len(lines), len(self.weights)), dtype=np.int64)
            change[np.arange(len(lines)), ends] += 1
            change[np.arange(len(lines)), levels] -= 1
            np.add.at(self.placed, lines, change)
            self.amounts += (self.goal.features[lines].T @ change).T
            if is_all:
                return

    def _has_arrived(self) -> bool:
        main = slice(self.goal.main)
        targets = self.goal.targets[:, main]
        misses = np.abs(self.amounts[:, main] - targets)
        lacking = (self.goal.prices > 0) & (self.amounts == 0)
        return bool((misses < 0.75).all() and not lacking.any())

    def _choose(self, may_move: Flags, misses: Ints, rng: SeededRng) -> tuple[Ints, Ints, bool]:
        """The line and level of each unit for a pool, and whether those are all that may move."""
        lines, levels = np.nonzero(self.placed * may_move[:, None])
        counts = self.placed[lines, levels]
        is_all = bool(counts.sum() <= _POOL)
        if len(lines) > _POOL:
            chosen = self._promising(lines, levels, misses, rng)
            lines, levels, counts = lines[chosen], levels[chosen], counts[chosen]
        copies = counts if is_all else np.minimum(counts, _POOL // len(lines))
        return np.repeat(lines, copies), np.repeat(levels, copies), is_all

    def _promising(self, lines: Ints, levels: Ints, misses: Ints, rng: SeededRng) -> Ints:
        """Units whose move would help most, units whose mix is wanted elsewhere, and any others."""
        entries, weights = np.arange(len(lines)), self.weights
        barred = ~self.goal.allowed[lines]
        barred[entries, levels] = True

        def best_of(changes: Floats) -> Floats:
            return np.where(barred, np.inf, changes).min(axis=1)  # type: ignore[no-any-return]

        pulls = (self.scaled @ misses.T)[lines] * weights
        pulls -= pulls[entries, levels, None]
        lacking = ((self.amounts == 0) * self.goal.prices).astype(np.int64)
        supplies = (self.goal.features.sign() @ lacking.T)[lines] if lacking.any() else 0
        norms = self.norms[lines, None]
        moves = 2 * pulls + norms * (weights + weights[levels, None]) - self.price * supplies
        chance = rng.take(len(lines))
        # Every level gets its part of the pool, since a swap takes a unit from each of two.
        found = []
        present = np.unique(levels)
        most = _POOL // (3 * len(present))
        for rank in (best_of(moves), best_of(pulls / np.sqrt(norms)) * (1 + chance), chance):
            found += [_lowest(rank, np.flatnonzero(levels == level), most) for level in present]
        return np.unique(np.concatenate(found))

    def _pool(self, lines: Ints, levels: Ints, misses: Ints) -> Pool:
        scaled, features = self.scaled[lines], self.goal.features[lines]
        inside = (features.T @ np.eye(len(self.weights), dtype=np.int64)[levels]).T
        at_risk = ((self.amounts == inside) & (self.goal.prices > 0)).any(axis=0)
        at_risk &= inside.any(axis=0)
        return Pool(
            levels=levels.copy(),
            allowed=self.goal.allowed[lines],
            weights=self.weights,
            overlaps=(scaled @ scaled.T).toarray().astype(float),
            pulls=(scaled @ misses.T).astype(float),
            holdings=features[:, at_risk].toarray(),
            amounts=self.amounts[:, at_risk],
            prices=self.goal.prices[:, at_risk],
            price=self.price,
        )


def _lowest(rank: Floats, among: Ints, most: int) -> Ints:
    if len(among) > most:
        among = among[rank[among] <= np.partition(rank[among], most)[most]]
    return among[np.argsort(rank[among], kind="stable")[:most]]
