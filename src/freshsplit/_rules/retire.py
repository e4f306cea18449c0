"""Which batches give up the rows that leave a place."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from freshsplit._rules.apportion import apportion, by_lot
from freshsplit._rules.tally import Cohort, Tally


def retire(tally: Tally, level: int, rows: Sequence[int]) -> None:
    """Pass so many rows of each stratum one level down: first those owed, the most worn first."""
    # What rounding has spared each cohort so far, so that it evens out across strata.
    spared: dict[Cohort, float] = defaultdict(float)

    def priority(stratum: str, cohorts: list[Cohort], index: int, _: int, fraction: float) -> float:
        batch, looks, _level = cohort = cohorts[index]
        key = f"{batch}+{looks}" if looks else batch
        return by_lot(fraction + spared[cohort], tally.lot("retire", level, key, stratum))

    def pass_down(stratum: str, lines: dict[Cohort, list[int]], most: int) -> int:
        piles = [line[level] for line in lines.values()]
        if not (leaving := min(most, size := sum(piles))):
            return 0
        if tally.settings.retire == "oldest":
            taken = _from_the_front(leaving, piles)
        else:
            taken = apportion(leaving, piles, partial(priority, stratum, list(lines)))
        for (cohort, line), count in zip(lines.items(), taken, strict=True):
            spared[cohort] += leaving * line[level] / size - count
            line[level] -= count
            line[level - 1] += count
        return leaving

    total = sum(rows)
    owed = min(tally.owed[level], total)
    tally.owed[level] -= owed
    for stratum, lines, leaving in zip(tally.strata, tally.lines, rows, strict=True):
        due, gone = -(-leaving * owed // max(total, 1)), 0
        worn: dict[int, dict[Cohort, list[int]]] = defaultdict(dict)
        for cohort, line in lines.items():
            if cohort.level == level:
                worn[cohort.looks][cohort] = line
        for looks in sorted(worn, reverse=True):
            gone += pass_down(stratum, worn[looks], due - gone)
        pass_down(stratum, lines, leaving - gone)


def _from_the_front(total: int, piles: list[int]) -> list[int]:
    taken = []
    for pile in piles:
        taken.append(min(pile, total))
        total -= taken[-1]
    return taken
