"""The counts that rules work on, and the transfers that their work comes to."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from freshsplit._model.plan import Cell, Counts, Transfer
from freshsplit._model.settings import Settings
from freshsplit._model.splits import NEW
from freshsplit._rules.apportion import Priority, by_lot
from freshsplit._rules.chance import draw, uniform


class Cohort(NamedTuple):
    """The rows of a batch that have had so many looks, at one level."""

    batch: int
    looks: int = 0
    level: int | None = None


class Tally:
    """Rows by stratum, cohort and level. Levels are the splits, the reserve, and new rows."""

    def __init__(
        self, counts: Counts, settings: Settings, version: int, owed: Mapping[str, int]
    ) -> None:
        self.settings, self.version = settings, version
        self.places = (*settings.places, NEW)
        self.splits = len(settings.splits.names)
        self.top, self.reserve, self.new = self.splits - 1, self.splits, self.splits + 1
        self.owed = [owed.get(place, 0) for place in self.places]
        # Ties go by this order, so it must not follow the names: a sorted label would lean.
        self.strata = sorted(
            {cell.stratum for cell in counts}, key=lambda name: (draw(settings.seed, name), name)
        )
        lines: dict[str, dict[Cohort, list[int]]] = {stratum: {} for stratum in self.strata}
        for cell, rows in sorted(counts.items()):
            level = self.places.index(cell.place)
            # Adopted and returning rows must not change places with the new rows of their batch.
            is_apart = cell.looks or (cell.batch == version and cell.place != NEW)
            cohort = Cohort(cell.batch, cell.looks, level if is_apart else None)
            lines[cell.stratum].setdefault(cohort, [0] * len(self.places))[level] = rows
        self.lines = list(lines.values())
        """For each stratum, each cohort's rows by level; the oldest batch first."""
        self._start = [{batch: list(line) for batch, line in by.items()} for by in self.lines]

    def at(self, level: int) -> list[int]:
        """Each stratum's rows at one level."""
        return [sum(line[level] for line in batches.values()) for batches in self.lines]

    def totals(self) -> list[int]:
        """Each stratum's rows at all levels."""
        return [sum(map(sum, batches.values())) for batches in self.lines]

    def table(self) -> list[list[int]]:
        """Each stratum's rows in each split."""
        return [list(line) for line in zip(*map(self.at, range(self.splits)), strict=True)]

    def place_new(self, level: int, rows: Sequence[int]) -> None:
        """Put so many of each stratum's new rows at a level."""
        for batches, count in zip(self.lines, rows, strict=True):
            if count:
                batches[Cohort(self.version)][self.new] -= count
                batches[Cohort(self.version)][level] += count

    def lot(self, *key: object) -> float:
        return uniform(self.settings.seed, "/".join(map(str, (self.version, *key))))

    def strata_by_lot(self, purpose: str) -> Priority:
        return lambda index, _, fraction: by_lot(fraction, self.lot(purpose, self.strata[index]))

    def transfers(self) -> tuple[Transfer, ...]:
        """The moves that lead from the first counts to these.

        A batch's rows of a stratum keep their order, so those longest in a split leave it
        first, and a row is recorded once however far it falls.
        """
        found = []
        for stratum, start, now in zip(self.strata, self._start, self.lines, strict=True):
            for cohort, line in start.items():
                room, target = list(now[cohort]), 0
                for level, rows in enumerate(line):
                    done = 0
                    while done < rows:
                        while not room[target]:
                            target += 1
                        count = min(rows - done, room[target])
                        if target != level:
                            cell = Cell(cohort.batch, stratum, self.places[level], cohort.looks)
                            found.append(Transfer(cell, count, self.places[target]))
                        room[target] -= count
                        done += count
        return tuple(found)
