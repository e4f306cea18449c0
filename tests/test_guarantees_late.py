"""The guarantees where labels come late or are picked, among corrections and removals."""

from contextlib import suppress

import pandas as pd
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import invariant, precondition, rule

import freshsplit
from tests import test_guarantees_edits as edits
from tests.helpers import examples, places, quiet
from tests.test_guarantees_edits import lots

pytestmark = quiet


class LateLabels(edits.Edits):
    def __init__(self):
        super().__init__()
        self.picked = set()

    def new_rows(self, count, lot):
        share = lot.choice([0, 0.4, 0.4, 1])
        rows = super().new_rows(count, lot)
        return [row | {"label": None} if lot.random() < share else row for row in rows]

    @property
    def unlabelled(self):
        return {id: row for id, row in self.rows.items() if row["label"] is None}

    @rule(lot=lots, count=st.integers(1, 20))
    def add_without_labels(self, lot, count):
        batch, before = [row | {"label": None} for row in self.new_rows(count, lot)], self.now
        self.check(self.ledger.add(self.frame(batch, without=["label"])), batch)
        assert self.now.items() >= before.items()

    @precondition(lambda self: self.unlabelled)
    @rule(lot=lots, count=st.integers(1, 60))
    def label(self, lot, count):
        batch = self.labelled(self.some(self.unlabelled, count, lot), lot)
        self.frames.append(pd.DataFrame(batch)[["id", "label"]])
        change = self.ledger.add(self.frames[-1])
        assert (change.labelled, change.corrected) == (len(batch), 0)
        self.check(change, batch)

    @precondition(lambda self: self.unlabelled)
    @rule(lot=lots, count=st.integers(1, 30), has_model=st.booleans(), answers=st.booleans())
    def pick(self, lot, count, has_model, answers):
        doubts = pd.DataFrame(
            {"id": [*self.rows], "uncertainty": [lot.random() for _ in self.rows]}
        )
        with suppress(freshsplit.LedgerError):  # all have been picked
            picks = self.ledger.pick(count, predictions=doubts if has_model else None)
            assert places(self.ledger) == self.now
            assert {*picks.ids} <= self.unlabelled.keys() - self.picked
            assert len({self.rows[id]["text"] for id in picks.ids}) == picks.rows <= count
            self.picked |= {*picks.ids}
        if answers and (ids := [id for id in self.unlabelled if id in self.picked]):
            batch = self.labelled([self.rows[id] for id in ids], lot)
            self.check(self.ledger.add(self.frame(batch)), batch)

    @precondition(lambda self: self.unlabelled and not self.ledger.status().settings["time"])
    @rule(lot=lots)
    def train_on_unlabelled_rows(self, lot):
        batch = self.some(self.unlabelled, 6, lot)
        self.check(self.ledger.add(self.frame(batch), to="train"), batch)

    @invariant()
    def only_rows_without_a_label_wait_and_none_of_them_is_held_out(self):
        if not self.now:
            return
        found, status = self.ledger.assignments(), self.ledger.status()
        waiting = {*found["id"][found["reason"] == "unlabelled"]}
        assert waiting <= self.unlabelled.keys()
        assert (
            len(waiting) == self.ledger.log()[-1].unlabelled == len(self.ledger.read("unlabelled"))
        )
        if not status.settings["split_column"]:
            assert {self.now[id] for id in self.unlabelled} <= {"aside", "train"}

    def check(self, change, given=(), removed=()):
        self.picked -= {*removed}
        super().check(change, given, removed)

    def frame(self, rows, without=()):
        self.frames.append(pd.DataFrame(rows).astype({"label": "string"}).drop(columns=[*without]))
        return self.frames[-1]

    @staticmethod
    def labelled(rows, lot):
        return [row | {"label": lot.choice("ab")} for row in rows]


TestLateLabels = LateLabels.TestCase
TestLateLabels.settings = settings(max_examples=examples(8), stateful_step_count=9)
