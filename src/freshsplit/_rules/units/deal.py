"""A first placing by lot, in which a unit's size does not sway where it goes."""

import numpy as np

from freshsplit._model.plan import Flags, Floats, Ints
from freshsplit._rules.seeded_rng import SeededRng
from freshsplit._rules.units.goal import SIZE, Goal
from freshsplit._rules.units.matrices import first_greatest, greatest, scaled
from freshsplit._rules.units.table import UnitTable

_PART_OF_ALL, _PART_OF_A_CLASS, _SMALL_CLASS, _MOST_LARGE = 0.01, 0.05, 50, 500
_FITTING_ROUNDS = 30
_FINE = 2**20  # odds become integers before they are added up
_LEAST_ODDS = 1e-3


def deal_rows(table: UnitTable, flows: Ints, rng: SeededRng) -> Ints:
    """Single rows, exactly as planned."""
    home = table.homes[1].indices
    return _sample(table.count, flows[home].astype(float), np.argsort(home, kind="stable"), rng)


def deal(table: UnitTable, flows: Ints, goal: Goal, rng: SeededRng) -> Ints:
    """Large units first, then the other groups, and single rows to make up the difference."""
    placed = np.zeros(goal.allowed.shape, dtype=np.int64)
    stuck = goal.allowed.sum(axis=1) == 1
    placed[stuck] = goal.allowed[stuck] * table.count[stuck, None]
    single = ~stuck & (table.size == 1)
    groups = ~stuck & ~single
    large = _large(table, groups)
    _place_large(table, goal, large, placed, rng)
    groups[large] = False

    order = _alike_together(table, goal, rng)
    if groups.any():
        odds = _fitted(table, goal, groups | single, placed)
        placed += _sample(table.count * groups, odds, order, rng)
    if single.any():
        odds = _fitted(table, goal, single, placed)
        if table.by_part.nnz == table.by_class.nnz and table.classes != [""]:
            _make_exact(table, flows, single, placed, odds)
        placed += _sample(table.count * single, odds, order, rng)
    return placed


def _large(table: UnitTable, groups: Flags) -> Ints:
    """The lines whose units hold a visible part of all rows or of one class, largest first."""
    parts = table.by_part
    of_a_class = greatest(scaled(parts, 1 / np.maximum(table.count @ parts, _SMALL_CLASS)))
    bulk = np.maximum(
        table.size / (table.size @ table.count) / _PART_OF_ALL,
        of_a_class / _PART_OF_A_CLASS,
    )
    lines = np.flatnonzero(groups & (bulk > 1))
    lines = lines[np.argsort(-bulk[lines], kind="stable")[:_MOST_LARGE]]
    return lines[np.argsort(-table.size[lines], kind="stable")]


def _place_large(table: UnitTable, goal: Goal, lines: Ints, placed: Ints, rng: SeededRng) -> None:
    """By lot among the places with room, or else where most is left.

    The room that single rows should have does not count, or a hundred copies of one text could
    make up a test set.
    """
    if not len(lines):
        return
    main = goal.features[:, : goal.main]
    room = goal.targets[:, : goal.main] - (main.T @ placed).T
    sizes, grouped = goal.targets[:, SIZE], table.size * (table.size > 1)
    share = (grouped @ table.count) / (table.size @ table.count)
    room[:, SIZE] = np.minimum(room[:, SIZE], sizes * share - grouped @ placed)
    for line in lines:
        own = slice(*main.indptr[line : line + 2])
        features, amounts, size = main.indices[own], main.data[own], table.size[line]
        for lot in rng.take(table.count[line]):
            fits = goal.allowed[line] & (room[:, SIZE] >= size)
            for wish in ((room[:, features] + 0.5 >= amounts).all(axis=1), sizes >= 2 * size):
                fits = fits & wish if (fits & wish).any() else fits
            odds = np.cumsum((goal.odds[line] + _LEAST_ODDS) * fits)
            roomiest = np.argmax(np.where(goal.allowed[line], room[:, SIZE], -np.inf))
            level = np.argmax(odds > lot * odds[-1]) if fits.any() else roomiest
            placed[line, level] += 1
            room[level, features] -= amounts


def _fitted(table: UnitTable, goal: Goal, free: Flags, placed: Ints) -> Floats:
    """Odds under which the free units are expected to supply what the placed ones leave open.

    This is iterative proportional fitting: odds rise where a unit's classes fall short.
    """
    all_parts = table.by_part
    wanted = np.maximum(goal.targets[:, 1 : 1 + len(table.parts)] - (all_parts.T @ placed).T, 0)
    parts, count = all_parts[free], table.count[free, None]
    odds = _shares((goal.odds[free] + _LEAST_ODDS) * goal.allowed[free])
    for _ in range(_FITTING_ROUNDS):
        expected = (parts.T @ (odds * count * _FINE).astype(np.int64)).T / _FINE
        if (np.abs(wanted - expected) <= np.sqrt(wanted) / 4 + 0.5).all():
            break
        ratios = np.clip((wanted + 0.1) / (expected + 0.1), 1 / 16, 16)
        odds = _shares(odds * (parts @ (ratios.T * _FINE).astype(np.int64)))
    everyone = goal.allowed.astype(float)
    everyone[free] = odds
    return everyone


def _make_exact(table: UnitTable, flows: Ints, single: Flags, placed: Ints, odds: Floats) -> None:
    """Give a class's single rows just what its groups leave of the plan, if those fit into it."""
    cells, by_home = table.homes
    left = flows - by_home.T @ placed
    overdrawn = {cells[home].stratum for home in np.flatnonzero((left < 0).any(axis=1))}
    fits = np.array([cell.stratum not in overdrawn for cell in cells])
    home = by_home.indices[by_home.indptr[:-1]]
    exact = single & fits[home]
    odds[exact] = left[home[exact]]


def _alike_together(table: UnitTable, goal: Goal, rng: SeededRng) -> Ints:
    """The lines by level, batch, most telling class and size, and otherwise by lot."""
    parts = table.by_part
    telling = first_greatest(scaled(parts, 1 / np.maximum(table.count @ parts, 1)))
    size_class = np.frexp(table.size * table.size)[1]
    return np.lexsort((rng.take(len(table.count)), size_class, telling, table.batch, table.level))


def _sample(count: Ints, odds: Floats, order: Ints, rng: SeededRng) -> Ints:
    """Systematic sampling: any run of lines gets within one unit of what its odds add up to."""
    placed = np.zeros(odds.shape, dtype=np.int64)
    left, odds = count[order], odds[order]
    onward = np.cumsum(odds[:, ::-1], axis=1)[:, ::-1]
    # Away from 0 and 1, a float's error cannot tip a whole number over.
    for level, start in enumerate(0.01 + 0.98 * rng.take(odds.shape[1])):
        share = odds[:, level] / np.where(onward[:, level] > 0, onward[:, level], 1)
        reached = np.floor(np.cumsum(left * share) + start).astype(np.int64)
        taken = np.where(share == 1, left, np.minimum(np.diff(reached, prepend=0), left))
        placed[order, level] = taken
        left = left - taken
    return placed


def _shares(odds: Floats) -> Floats:
    return odds / np.cumsum(odds, axis=1)[:, -1:]
