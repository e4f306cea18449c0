"""Iterated local search among a few hundred units, with every move and swap priced at once."""

from dataclasses import dataclass, replace

import numpy as np

from freshsplit._model.plan import Flags, Floats, Ints
from freshsplit._rules.seeded_rng import SeededRng

_KICKED = 3
_NOISE = 1e-9  # a gain smaller than this part of a unit's own weight is a float's error


@dataclass
class Pool:
    """The cost is, over the levels, weight x |miss|², plus the prices of what is absent."""

    levels: Ints
    """By unit."""
    allowed: Flags
    weights: Floats
    """By level."""
    overlaps: Floats
    """The dot product of each two units."""
    pulls: Floats
    """The dot product of each unit with each level's miss."""
    holdings: Ints
    """By unit: its amount of each feature that could be absent somewhere."""
    amounts: Ints
    """The same by level, as are the prices."""
    prices: Floats
    price: float
    cost: float = 0.0
    """Beside that of the start."""

    def best(self, kicks: int, rng: SeededRng) -> Ints:
        """The best levels found. A kick displaces some units, to leave a local optimum."""
        self._descend()
        best = self
        for _ in range(kicks):
            trial = replace(
                best,
                levels=best.levels.copy(),
                pulls=best.pulls.copy(),
                amounts=best.amounts.copy(),
            )
            for _ in range(_KICKED):
                unit = rng.below(len(self.levels))
                others = np.flatnonzero(np.isfinite(changes := trial._moves()[0][unit]))
                level = int(others[rng.below(len(others))])
                trial.cost += changes[level]
                trial._move(unit, level)
            trial._descend()
            if trial.cost < best.cost - self._noise():
                best = trial
        return best.levels

    def _descend(self) -> None:
        noise = self._noise()
        for _ in range(4 * len(self.levels)):
            moves, losses = self._moves()
            swaps = moves[:, self.levels] - 2 * self.weights[self.levels, None] * self.overlaps
            if losses.any():  # what one unit alone holds, the other may bring
                swaps -= self.price * (losses @ (self.holdings > 0).T)
            swaps = swaps + swaps.T
            unit, level = divmod(int(moves.argmin()), len(self.weights))
            one, other = divmod(int(swaps.argmin()), len(self.levels))
            change = min(moves[unit, level], swaps[one, other])
            if change >= -noise:
                return
            self.cost += change
            if change == moves[unit, level]:
                self._move(unit, level)
            else:
                level = self.levels[one]
                self._move(one, self.levels[other])
                self._move(other, level)

    def _moves(self) -> tuple[Floats, Floats]:
        """What moving each unit to each level would add, and the prices of what it alone holds."""
        units, norms = np.arange(len(self.levels)), self.overlaps.diagonal()
        leaving = self.weights[self.levels] * (norms - 2 * self.pulls[units, self.levels])
        moves = leaving[:, None] + self.weights * (norms[:, None] + 2 * self.pulls)
        holds = self.holdings > 0
        losses = (holds & (self.amounts[self.levels] == self.holdings)) * self.prices[self.levels]
        supplies = holds @ ((self.amounts == 0) * self.prices).T
        moves += self.price * (losses.sum(axis=1, keepdims=True) - supplies)
        moves[~self.allowed] = np.inf
        moves[units, self.levels] = np.inf
        return moves, losses

    def _move(self, unit: int, level: int) -> None:
        for where, sign in ((self.levels[unit], -1), (level, 1)):
            self.pulls[:, where] += sign * self.overlaps[unit]
            self.amounts[where] += sign * self.holdings[unit]
        self.levels[unit] = level

    def _noise(self) -> float:
        return _NOISE * float(self.overlaps.diagonal().min())
