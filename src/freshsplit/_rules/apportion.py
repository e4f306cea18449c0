"""Take a number of rows from several piles, in proportion."""

from collections.abc import Callable, Sequence

Priority = Callable[[int, int, float], float]
"""Ranks a pile, given its index, its whole rows and the fraction over. The lowest round up."""


def apportion(
    total: int, piles: Sequence[int], priority: Priority, spare: Sequence[int] | None = None
) -> list[int]:
    """Take `total` rows, each pile's quota rounded down or up.

    A pile gives more than its `spare` rows only once all spare rows are taken.

    >>> apportion(5, [6, 3, 1], priority=lambda index, whole, fraction: index)
    [3, 2, 0]
    >>> apportion(5, [6, 3, 1], lambda index, whole, fraction: index, spare=[2, 3, 1])
    [2, 2, 1]
    """
    if total == 0:
        return [0] * len(piles)
    spare = piles if spare is None else spare
    if sum(spare) < total:
        return _topped_up(total, list(spare), piles, priority)
    size = sum(piles)
    quotas = [divmod(total * pile, size) for pile in piles]
    taken = [min(whole, most) for (whole, _), most in zip(quotas, spare, strict=True)]
    ranked = sorted(
        (priority(index, whole, over / size), index)
        for index, (whole, over) in enumerate(quotas)
        if over and whole < spare[index]
    )
    for _, index in ranked[: total - sum(taken)]:
        taken[index] += 1
    return _topped_up(total, taken, spare, priority)


def by_lot(fraction: float, lot: float) -> float:
    """A priority under which a pile rounds up about as often as its fraction says.

    This is Pareto sampling. Rounding up the largest fractions instead would never move a row
    of a rare class or a tiny batch.
    """
    if fraction >= 1:
        return -fraction
    fraction = max(fraction, 1e-12)
    return lot * (1 - fraction) / ((1 - lot) * fraction)


def _topped_up(
    total: int, taken: list[int], limits: Sequence[int], priority: Priority
) -> list[int]:
    left = [limit - rows for limit, rows in zip(limits, taken, strict=True)]
    more = apportion(total - sum(taken), left, priority)
    return [rows + extra for rows, extra in zip(taken, more, strict=True)]
