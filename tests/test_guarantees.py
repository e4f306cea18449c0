"""The guarantees for rows that move singly, over random settings and sequences of operations."""

import math
import random
from collections import Counter
from itertools import cycle

import pandas as pd
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import initialize, invariant, rule

from tests import oracle
from tests.helpers import examples, moved, quiet
from tests.machine import Machine, carriers, ids_in
from tests.strategies import changeable_settings

pytestmark = quiet

CLASSES = ["a", "b", "c", "d"]
TEXTS = ["plain", "007", 'a "quoted", cell', "two\nlines", "NA", "naïve"]
class_counts = st.tuples(*(st.integers(0, most) for most in (40, 12, 4, 2))).map(
    lambda counts: counts if any(counts) else (1, 0, 0, 0)
)


class SingleRows(Machine):
    @initialize(
        chosen=changeable_settings(),
        counts=class_counts,
        seed=st.integers(0, 99),
        no_stratify=st.sampled_from([False, False, False, True]),
        carrier=carriers,
    )
    def init(self, chosen, counts, seed, no_stratify, carrier):
        self.no_stratify = no_stratify
        fixed = {"id": "id", "label": "label", "seed": seed, "no_stratify": no_stratify}
        batch = self.new_rows((counts[0] + 14, *counts[1:]), sample=True)
        self.start(batch, carrier, {**fixed, "duplicates": "ignore"}, chosen)
        self.assert_balanced(rows_may_fall=False)
        assert self.size("reserve") == self.kept()

    @rule(counts=class_counts, carrier=carriers, with_known_rows=st.booleans())
    def add(self, counts, carrier, with_known_rows):
        known = self.batches[-1:] if with_known_rows else []
        batch = pd.concat([*known, self.new_rows(counts, sample=True)])
        owed = self.owed()
        change = self.change("add", batch, carrier)
        assert (change.added, change.skipped) == (sum(counts), sum(map(len, known)))
        workflow, trickle = self.settings["workflow"], self.settings["trickle"]
        waiting = self.size("reserve", back=1) + sum(counts)
        assert self.size("reserve") >= min(self.kept(), waiting)
        if workflow == "dump":
            assert {source for source, _ in moved(change)} == {"new"}
            self.assert_balanced(rows_may_fall=False)
        elif trickle == "settle":
            assert self.size("reserve") == min(self.kept(), waiting)
            self.assert_balanced(rows_may_fall=True)
        elif workflow == "waterfall" and trickle == "rule":
            rows = min(max(self.rule_rows(), owed), max(waiting - self.kept(), 0))
            self.assert_replaced(rows)
        elif workflow == "waterfall" and not owed:
            entering = min(nearest(trickle["reserve"] * waiting), max(waiting - self.kept(), 0))
            for name in reversed(self.names[1:]):
                held = self.size(name, back=1)
                leaving = min(nearest(trickle[name] * held), held + entering - 1)
                assert self.size(name) == held + entering - leaving
                entering = leaving

    @rule(counts=class_counts, carrier=carriers, targeted=st.booleans())
    def add_apart(self, counts, carrier, targeted):
        how = {"targeted": True} if targeted else {"to": "train"}
        change = self.change("add", self.new_rows(counts, sample=False), carrier, **how)
        allowed = self.names if targeted else ["train"]
        assert set(moved(change)) <= {("new", name) for name in allowed}

    @rule(rows=st.none() | st.integers(1, 30))
    def refresh(self, rows):
        if waiting := self.size("reserve"):
            usual = self.owed()
            self.change("refresh", rows=rows)
            wanted = rows or usual or self.rule_rows()
            self.assert_replaced(min(wanted, waiting, self.size(self.names[-1])))
        else:
            self.assert_refused(self.ledger.refresh)

    @invariant()
    def no_split_is_empty(self):
        assert set(self.names) <= set(self.now().values())

    def new_rows(self, counts, sample):
        labels = [label for label, count in zip(CLASSES, counts, strict=True) for _ in range(count)]
        random.Random(len(self.given)).shuffle(labels)
        texts = cycle(TEXTS)
        return self.batch_of([{"text": next(texts), "label": c} for c in labels], sample)

    def assert_balanced(self, rows_may_fall):
        tables = []
        for state in (self.now(back=1), self.now()):
            cells = Counter((self.stratum(key), state.get(key)) for key in self.sample)
            tables.append([[cells[label, name] for name in self.names] for label in CLASSES])
        oracle.assert_balanced(*tables, self.settings["splits"], rows_may_fall)

    def assert_replaced(self, rows):
        """So many rows reached train, and the held-out splits kept their sizes."""
        gains = [self.size(name) - self.size(name, back=1) for name in self.names]
        assert gains == [rows] + [0] * (len(gains) - 1)
        top = self.names[-1]
        fresh = ids_in(self.now(), top) - ids_in(self.now(back=1), top)
        assert len(fresh) == min(rows, self.size(top))

    def rule_rows(self):
        size = self.size(self.names[-1], back=1)
        return min(size, int(size / (self.settings["tolerance"] * math.sqrt(size) + 1)) + 1)

    def kept(self):
        reserve = self.settings["reserve"]
        return reserve if isinstance(reserve, int) else nearest(reserve * len(self.sample))

    def stratum(self, key):
        return "a" if self.no_stratify else self.given[key]["label"]

    def size(self, place, back=0):
        return len(ids_in(self.now(back), place) & self.sample)


def nearest(number):
    return math.floor(number + 0.5 + 1e-9)


TestGuarantees = SingleRows.TestCase
TestGuarantees.settings = settings(max_examples=examples(15), stateful_step_count=12)
