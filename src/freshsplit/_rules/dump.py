"""Deal new rows straight into the splits: the parallel dump of Raykar and Saha (2015), 4.1."""

import math
from collections.abc import Sequence
from fractions import Fraction

from freshsplit._model.splits import Splits
from freshsplit._rules.aims import ROW
from freshsplit._rules.balance import CountTable, balance
from freshsplit._rules.sizes import rest_split, target_sizes


def rows_to_dump(share: Fraction, before: int, new: int) -> int:
    """The dump share of a batch, rounded so that the shares of all batches add up.

    >>> [rows_to_dump(Fraction(1, 2), before, new=1) for before in range(10, 14)]
    [0, 1, 0, 1]
    """
    return math.floor(share * (before + new)) - math.floor(share * before)


def toward_targets(splits: Splits, fixed: CountTable, movable: CountTable) -> list[list[int]]:
    """Place the movable rows so that each split has its target size and the mix of the whole."""
    totals = [sum(stay) + sum(fall) for stay, fall in zip(fixed, movable, strict=True)]
    sizes = _in_millionths(target_sizes(splits, sum(totals)))
    return balance(fixed, movable, _spread(totals, sizes), sizes)


def in_proportion(
    held: CountTable, new: Sequence[int], shares: Sequence[Fraction], carry: Sequence[int]
) -> tuple[list[list[int]], tuple[int, ...]]:
    """Deal new rows in given shares, whatever sizes the splits have reached.

    Returns the rows dealt, and the remainders for the next deal. A class is rounded toward the
    mix of the whole, so that its remainders do not pile up either.
    """
    carry = carry or [0] * len(shares)
    if not sum(new):
        return [[0] * len(shares) for _ in new], tuple(carry)
    gains = _in_millionths([share * sum(new) for share in shares])
    due = [gain + owed for gain, owed in zip(gains, carry, strict=True)]
    sizes = _on_top(_sums(held), due)
    asked = [_on_top(stay, gain) for stay, gain in zip(held, _spread(new, gains), strict=True)]
    totals = [sum(stay) + rows for stay, rows in zip(held, new, strict=True)]
    dealt = balance(held, at_top(new, len(shares)), asked, sizes, lean=_spread(totals, sizes))
    return dealt, tuple(owed - ROW * rows for owed, rows in zip(due, _sums(dealt), strict=True))


def dump_shares(splits: Splits, held: CountTable, new: int) -> list[Fraction]:
    """The splits' proportions, except that a split of a fixed count takes only what it lacks."""
    sizes = _sums(held)
    shares = proportions(splits, sum(sizes) + new)
    for split, size in enumerate(splits.sizes or ()):
        if isinstance(size, int) and new:
            shares[split] = min(shares[split], Fraction(max(size - sizes[split], 0), new))
    shares[rest_split(splits)] += 1 - sum(shares)
    return shares


def proportions(splits: Splits, rows: int) -> list[Fraction]:
    return [size / rows for size in target_sizes(splits, rows)]


def at_top(rows: Sequence[int], splits: int) -> list[list[int]]:
    """Rows that may end in any split."""
    return [[0] * (splits - 1) + [count] for count in rows]


def _in_millionths(sizes: Sequence[Fraction]) -> list[int]:
    """Train takes up the rounding, so that the total stays exact."""
    held_out = [round(size * ROW) for size in sizes[1:]]
    return [round(sum(sizes) * ROW) - sum(held_out), *held_out]


def _spread(totals: Sequence[int], sizes: Sequence[int]) -> list[list[int]]:
    """Each stratum's part of each size, where every split has the same mix."""
    rows = sum(totals)
    return [[(2 * total * size + rows) // (2 * rows) for size in sizes] for total in totals]


def _on_top(rows: Sequence[int], millionths: Sequence[int]) -> list[int]:
    return [ROW * whole + more for whole, more in zip(rows, millionths, strict=True)]


def _sums(table: CountTable) -> list[int]:
    return [sum(column) for column in zip(*table, strict=True)]
