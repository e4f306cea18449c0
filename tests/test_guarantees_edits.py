"""The guarantees under corrections, removals and returns, against a model that never forgets."""

import random
import shutil
import tempfile
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import assume, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule

import freshsplit
from tests.helpers import examples, moved, places, quiet
from tests.machine import differences

pytestmark = quiet

LEVELS = {"train": 0, "validation": 1, "test": 2, "reserve": 3}
SHAPES = [
    {},
    {"group": "patient"},
    {"group": ["patient", "site"]},
    {"time": "day"},
    {"time": "day", "group": "patient", "gap": 1},
    {"group": "patient", "split_column": "split", "repair": True},
]
GROWTH = [{"workflow": "dump"}, {"workflow": "waterfall"}, {}, {"trickle": "rule"}]
lots = st.integers(0, 10**6).map(random.Random)


class Edits(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.rows, self.gone, self.now = {}, {}, {}
        self.lowest = {}  # by column and value, the lowest split that it has reached
        self.frames, self.made = [], 0

    @initialize(
        shape=st.sampled_from(SHAPES),
        growth=st.sampled_from(GROWTH),
        reserve=st.sampled_from([0, 6]),
        lot=lots,
    )
    def init(self, shape, growth, reserve, lot):
        group = shape.get("group", [])
        self.keys = ["id", "text", *([group] if isinstance(group, str) else group)]
        fixed = {"id": "id", "label": "label", "content": "text", "sealed": "none"}
        growth = {} if "time" in shape else growth
        batch = self.new_rows(70, lot)
        frame = self.frame(batch)
        if "split_column" in shape:
            frame["split"] = [
                [*LEVELS][row["id"] // 20 % 3] if row["id"] < 60 else None for row in batch
            ]
        try:
            self.ledger = freshsplit.init(
                frame, self.folder / "one", **fixed, **shape, **growth, reserve=reserve
            )
        except freshsplit.InputError as error:
            assume("cannot fill" not in str(error) and "No row is left" not in str(error))
            raise
        self.check(self.ledger.log()[0], batch)

    @rule(lot=lots, new=st.integers(0, 25), changed=st.integers(0, 6), back=st.integers(0, 12))
    def update(self, lot, new, changed, back):
        batch = self.new_rows(new, lot)
        batch += [self.altered(row, lot) for row in self.some(self.rows, changed, lot)]
        for row in self.some(self.gone, back, lot):
            batch.append(lot.choice([row, self.altered(row, lot), row | {"id": self.new_id()}]))
        if batch:
            self.check(self.ledger.add(self.frame(batch), update=True, with_purged=True), batch)

    @rule(lot=lots)
    def sync(self, lot):
        kept = self.some(self.rows, len(self.rows) - lot.randrange(min(8, len(self.rows))), lot)
        batch = [self.altered(kept[0], lot), *kept[1:], *self.new_rows(lot.randrange(9), lot)]
        lacking = self.rows.keys() - {str(row["id"]) for row in batch}
        self.check(self.ledger.add(self.frame(batch), sync=True, force=True), batch, lacking)

    @rule(lot=lots, split=st.sampled_from([None, None, *LEVELS]), purge=st.booleans())
    def remove(self, lot, split, purge):
        ids = [str(row["id"]) for row in self.some(self.rows, lot.randint(1, 15), lot)]
        ids = [id for id in self.now if self.now[id] == split] or ids
        if len(ids) == len(self.rows):
            with pytest.raises(freshsplit.LedgerError, match="every row"):
                self.ledger.remove(ids)
        else:
            self.check(self.ledger.remove(ids, purge=purge), removed=ids)

    @rule()
    def look_and_refresh(self):
        self.ledger.look("test")
        if self.ledger.status().reserve:
            self.check(self.ledger.refresh())

    def check(self, change, given=(), removed=()):
        self.gone |= {id: self.rows.pop(id) for id in removed}
        for row in given:
            self.rows[str(row["id"])] = row
            self.gone.pop(str(row["id"]), None)
        before, self.now = self.now, places(self.ledger)
        assert self.now.keys() == self.rows.keys()
        assert moved(change) == differences(before, self.now | dict.fromkeys(removed, "removed"))

        placed = {id: LEVELS[place] for id, place in self.now.items() if place != "aside"}
        for id, level in placed.items():
            for mark in self.marks(id) if level < LEVELS["reserve"] else ():
                self.lowest[mark] = min(level, self.lowest.get(mark, level))
        for id, level in placed.items():
            assert all(level <= self.lowest.get(mark, level) for mark in self.marks(id)), id

        found = self.ledger.read([*LEVELS][:3], frame="arrow").select(self.columns).to_pylist()
        wanted = [self.rows[id] for id in placed if placed[id] < LEVELS["reserve"]]
        assert sorted(found, key=str) == sorted(wanted, key=str)

    def teardown(self):
        try:
            if self.now:
                assert self.ledger.verify().problems == ()
                shutil.copytree(self.ledger.path, self.folder / "two")
                shutil.rmtree(self.folder / "two" / "values")
                copy = freshsplit.open(self.folder / "two")
                assert not copy.restore(self.frames).missing
                assert copy.read("train").equals(self.ledger.read("train"))
        finally:
            shutil.rmtree(self.folder)

    columns = ("id", "text", "patient", "site", "day", "label")

    def marks(self, id):
        return [(key, self.rows[id][key]) for key in self.keys]

    def frame(self, rows):
        self.frames.append(pd.DataFrame(rows))
        return self.frames[-1]

    def new_id(self):
        self.made += 1
        return self.made - 1

    def new_rows(self, count, lot):
        return [self.row(self.new_id(), lot) for _ in range(count)]

    def row(self, id, lot):
        def usually(value):
            return lot.randrange(value + 1) if lot.random() < 0.05 else value

        patient = usually(id // 3)
        cells = id, f"t{usually(id)}", patient, usually(patient // 2), usually(id), lot.choice("ab")
        return dict(zip(self.columns, cells, strict=True))

    def altered(self, row, lot):
        column = lot.choice(self.columns[1:])
        return row | {column: self.row(lot.randrange(self.made + 5), lot)[column]}

    @staticmethod
    def some(rows, count, lot):
        return lot.sample([*rows.values()], min(count, len(rows)))


TestEdits = Edits.TestCase
TestEdits.settings = settings(max_examples=examples(10), stateful_step_count=7)
