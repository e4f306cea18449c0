"""What a balanced table looks like: the aims, in order, as one convex cost."""

from collections.abc import Callable
from enum import IntEnum

ROW = 10**6
"""Asked sizes are whole millionths of a row, so that every comparison is exact."""

Cost = Callable[[int], int]
"""How bad it is to hold so many rows."""


class _Aim(IntEnum):
    """From least to most important. No amount of one outweighs any of the next."""

    CLASS_NEAREST = 0
    SIZE_NEAREST = 1
    SMALL_CLASS_SPREAD = 2
    CLASS_IN_TRAIN_WITHIN_ONE = 3
    CLASS_WITHIN_ONE = 4
    CLASS_PRESENT = 5
    CLASS_PRESENT_IN_TRAIN = 6
    TRAIN_SIZE_WITHIN_ONE = 7
    SIZE_WITHIN_ONE = 8
    NOT_EMPTY = 9


_WEIGHT = [1 << (160 * aim) for aim in _Aim]


def size_cost(asked: int, lowest: bool) -> Cost:
    """The cost of a split's size. Where some size must be missed, it is that of train."""
    within = _WEIGHT[_Aim.TRAIN_SIZE_WITHIN_ONE if lowest else _Aim.SIZE_WITHIN_ONE]

    def cost(rows: int) -> int:
        return (
            (rows == 0) * _WEIGHT[_Aim.NOT_EMPTY]
            + _beyond_rounding(rows, asked) ** 2 * within
            + (rows * ROW - asked) ** 2 * _WEIGHT[_Aim.SIZE_NEAREST]
        )

    return cost


def class_cost(asked: int, lowest: bool, enough: bool, lean: int | None) -> Cost:
    """The cost of one class's rows in one split.

    `enough` says that the class has a row for every split. `lean` is a size to round toward.
    """
    present = _Aim.CLASS_PRESENT if enough else _Aim.SMALL_CLASS_SPREAD
    absent = _WEIGHT[_Aim.CLASS_PRESENT_IN_TRAIN if lowest else present]
    # As in a chi-square, a large class absorbs more of a miss than a small one.
    within = _WEIGHT[_Aim.CLASS_IN_TRAIN_WITHIN_ONE if lowest else _Aim.CLASS_WITHIN_ONE] * (
        (1 << 64) // max(asked, ROW)
    )

    def cost(rows: int) -> int:
        total = (rows * ROW - asked) ** 2 * _WEIGHT[_Aim.CLASS_NEAREST]
        if lean is not None:
            # Level with the sizes: if they alone placed single rows, classes that arrive in
            # turn would each keep landing in the same split.
            total += (rows * ROW - lean) ** 2 * _WEIGHT[_Aim.SIZE_NEAREST]
        if beyond := _beyond_rounding(rows, asked):
            total += beyond**2 * within
        return total if rows else total + absent

    return cost


def _beyond_rounding(rows: int, asked: int) -> int:
    """How far `rows` is from the whole numbers on either side of what was asked."""
    return max(asked // ROW - rows, rows + (-asked // ROW), 0)
