"""Which batches give up the rows that leave a place."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from freshsplit._rules.apportion import apportion, by_lot
from freshsplit._rules.tally import Tally


def retire(tally: Tally, level: int, rows: Sequence[int]) -> None:
    """Pass so many rows of each stratum one level down."""
    # What rounding has spared each batch so far, so that it evens out across strata.
    spared: dict[int, float] = defaultdict(float)

    def priority(stratum: str, batches: list[int], index: int, _: int, fraction: float) -> float:
        batch = batches[index]
        return by_lot(fraction + spared[batch], tally.lot("retire", level, batch, stratum))

    for stratum, lines, leaving in zip(tally.strata, tally.lines, rows, strict=True):
        if not leaving:
            continue
        piles = [line[level] for line in lines.values()]
        if tally.settings.retire == "oldest":
            taken = _from_the_front(leaving, piles)
        else:
            taken = apportion(leaving, piles, partial(priority, stratum, list(lines)))
        size = sum(piles)
        for (batch, line), count in zip(lines.items(), taken, strict=True):
            spared[batch] += leaving * line[level] / size - count
            line[level] -= count
            line[level - 1] += count


def _from_the_front(total: int, piles: list[int]) -> list[int]:
    taken = []
    for pile in piles:
        taken.append(min(pile, total))
        total -= taken[-1]
    return taken
