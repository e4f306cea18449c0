"""Guarantee 5, checked apart from the product: a solver says whether balance can be reached."""

import numpy as np
from scipy.optimize import LinearConstraint, milp


def targets(splits, rows):
    """Target sizes for `auto`, or for a dict of shares, counts and None."""
    if splits == "auto":
        held_out = min(rows / 4, 50_000 * (rows / 1e6) ** 0.8)
        return np.array([rows - 2 * held_out, held_out, held_out])
    sizes = [size * rows if isinstance(size, float) else size for size in splits.values()]
    rest = rows - sum(size or 0 for size in sizes)
    return np.array([rest if size is None else size for size in sizes], dtype=float)


def assert_balanced(before, after, splits, rows_may_fall):
    """Check tables of classes by splits. Rows that are new in `after` could have gone anywhere.

    Sizes must be within a row of their targets if any reachable table's are; then every class
    must be in every split if that is reachable too; then each class must be within a row.
    """
    before, after = np.array(before), np.array(after)
    classes, count = after.shape
    totals = after.sum(axis=1)
    sizes = targets(splits, totals.sum())
    asked = np.outer(totals, sizes) / totals.sum()
    cells = np.eye(after.size)

    whole = LinearConstraint(np.kron(np.eye(classes), np.ones(count)), totals, totals)
    if rows_may_fall:
        at_or_below = np.kron(np.eye(classes), np.tril(np.ones((count, count))))
        one_way = LinearConstraint(at_or_below, before.cumsum(axis=1).ravel())
    else:
        one_way = LinearConstraint(cells, before.ravel())
    present = np.zeros_like(after)
    present[totals >= count] = 1
    present[totals > 0, 0] = 1
    by_split = np.kron(np.ones(classes), np.eye(count))
    aims = {
        "one way": [whole, one_way],
        "no empty split": [LinearConstraint(by_split, 1)],
        "sizes": [LinearConstraint(by_split, *_either_side(sizes))],
        "every class in every split": [LinearConstraint(cells, present.ravel())],
        "class mix": [LinearConstraint(cells, *_either_side(asked.ravel()))],
    }
    so_far = []
    for aim, constraints in aims.items():
        so_far += constraints
        if not all(min(map(min, each.residual(after.ravel()))) >= 0 for each in constraints):
            found = milp(np.zeros(after.size), constraints=so_far, integrality=np.ones(after.size))
            assert not found.success, (
                f"missed {aim}: {after.tolist()}, though {found.x} is in reach"
            )
            return


def _either_side(numbers):
    numbers = np.round(numbers, 6)
    return np.floor(numbers), np.ceil(numbers)
