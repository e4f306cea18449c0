"""A ledger of counts alone, which drives the rules with no engine."""

from collections import Counter

from freshsplit._model.arguments import updated
from freshsplit._model.plan import Cell, of_kind
from freshsplit._model.settings import Settings
from freshsplit._rules.workflows import plan_batch, plan_refresh


class Counts:
    def __init__(self, first, **settings):
        self.settings = updated(Settings(), settings)
        self.by_cell, self.kinds, self.carry, self.version = Counter(), {}, {}, 0
        self.add(first)

    def add(self, classes, kind="sample"):
        self.version += 1
        self.kinds[self.version] = kind
        self.by_cell += Counter({Cell(self.version, c, "new"): n for c, n in classes.items()})
        return self._apply(
            plan_batch(self.by_cell, self.kinds, self.settings, self.carry, self.version, {})
        )

    def refresh(self, rows):
        self.version += 1
        sample = of_kind(self.by_cell, self.kinds, "sample")
        return self._apply(plan_refresh(sample, self.settings, self.version, rows))

    def count(self, kind="sample", **where):
        cells = of_kind(self.by_cell, self.kinds, kind).items()
        return sum(rows for cell, rows in cells if where.items() <= cell._asdict().items())

    def sizes(self, **where):
        return [self.count(place=name, **where) for name in self.settings.splits.names]

    def table(self, classes, **where):
        return [self.sizes(stratum=name, **where) for name in classes]

    def _apply(self, plan):
        level = (*self.settings.places, "new").index
        before = self.by_cell.copy()
        for cell, rows, target in plan.transfers:
            assert 0 < rows <= before[cell]
            assert level(target) < level(cell.place)
            self.by_cell[cell] -= rows
            self.by_cell[cell._replace(place=target)] += rows
        self.by_cell = +self.by_cell
        self.carry = {**self.carry, **plan.carry}
        assert not self.count(place="new")
        return plan
