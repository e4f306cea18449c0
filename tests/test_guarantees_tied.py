"""The guarantees with groups, duplicates and time, over random settings and operations."""

import random
import re
from collections import defaultdict
from datetime import date, timedelta
from itertools import pairwise

import pandas as pd
from hypothesis import assume, settings
from hypothesis import strategies as st
from hypothesis.stateful import initialize, invariant, precondition, rule

import freshsplit
from tests.helpers import examples, moved, quiet
from tests.machine import Machine, carriers, ids_in
from tests.strategies import changeable_settings

pytestmark = quiet

LABELS = {
    "classification": lambda lot: lot.choices("abc", (6, 3, 1))[0],
    "regression": lambda lot: lot.randrange(400) + 0.5,
    "multilabel": lambda lot: "|".join(lot.sample("abcde", lot.randint(1, 3))),
}
seeds, batch_sizes = st.integers(0, 10**6), st.integers(1, 50)


class TiedRows(Machine):
    """Most rows belong to a recent patient, and most patients keep to one site."""

    def begin(self, data, chosen, fixed):
        task = data.draw(st.sampled_from(sorted(LABELS)))
        self.label, self.stray = LABELS[task], data.draw(st.sampled_from([0, 0.05, 0.5]))
        self.keys = list(fixed["group"])
        fixed = {**fixed, "id": "id", "label": "label", "task": task, "seed": data.draw(seeds)}
        if task == "multilabel":
            fixed["label_separator"] = "|"
        if data.draw(st.booleans()) or not (self.keys or "time" in fixed):
            self.keys.append("text")
            fixed["content"] = "text"
        else:
            fixed["duplicates"] = "ignore"
        batch = self.new_rows(120, data.draw(seeds), sample=True)
        try:
            self.start(batch, data.draw(carriers), fixed, chosen)
        except freshsplit.InputError as error:
            assume(not re.search("cannot fill|No row is left", str(error)))
            raise
        assert set(self.names) <= set(self.now().values())

    @rule(rows=batch_sizes, seed=seeds, carrier=carriers)
    def add(self, rows, seed, carrier):
        change = self.change("add", self.new_rows(rows, seed, sample=True), carrier)
        assert change.added == rows
        if self.settings.get("workflow") == "dump":
            assert {source for source, _ in moved(change)} == {"new"}

    @rule(rows=batch_sizes, seed=seeds, carrier=carriers)
    def add_to_train(self, rows, seed, carrier):
        batch = self.new_rows(rows, seed, sample=False)
        change = self.change("add", batch, carrier, to="train")
        assert {to for source, to in moved(change) if source == "new"} <= {"train", "aside"}

    @invariant()
    def no_key_is_in_two_splits(self):
        for key in self.keys:
            found = self.places_of(key, self.apart).values()
            assert all(len(places) == 1 for places in found)

    def new_rows(self, count, seed, sample, late=False):
        lot, records = random.Random(seed), []
        for id in range(len(self.given), len(self.given) + count):
            back = lot.randrange(id + 1) if lot.random() < 0.1 else lot.randrange(8)
            patient, day = (id - back) // 4, (id - back * (lot.random() < 0.5)) // 2
            site = patient // 3 - lot.randrange(9) * (lot.random() < self.stray)
            text = lot.randrange(id + 1) if lot.random() < 0.1 else id
            records.append(
                {
                    "text": lot.choice(["text {}", "TEXT  {}"]).format(text),
                    "patient": lot.choice(["p{}", "P{}"]).format(patient),
                    "site": site,
                    "day": f"day {date(2024, 1, 1) + timedelta(day % 9 if late else day)}",
                    "label": self.label(lot),
                }
            )
        return self.batch_of(records, sample)

    def value(self, id, key):
        return " ".join(str(self.given[id][key]).lower().split())

    def places_of(self, key, among, back=0):
        found = defaultdict(set)
        for id, place in self.now(back).items():
            if place in among:
                found[self.value(id, key)].add(place)
        return found


class Units(TiedRows):
    @initialize(
        data=st.data(),
        chosen=changeable_settings(),
        group=st.sampled_from([["patient", "site"], ["patient"], []]),
    )
    def init(self, data, chosen, group):
        self.begin(data, chosen, {"group": group})
        self.apart = [*self.names, "reserve"]

    @rule(rows=batch_sizes, seed=seeds, carrier=carriers)
    def add_targeted(self, rows, seed, carrier):
        batch = self.new_rows(rows, seed, sample=False)
        change = self.change("add", batch, carrier, targeted=True)
        assert {source for source, _ in moved(change)} == {"new"}

    @precondition(lambda self: self.ledger.status().reserve)
    @rule(rows=st.none() | st.integers(1, 30))
    def refresh(self, rows):
        if ids_in(self.now(), "reserve") & self.sample:
            assert moved(self.change("refresh", rows=rows))["reserve", self.names[-1]]

    @invariant()
    def no_split_is_empty(self):
        assert set(self.names) <= set(self.now().values())

    @invariant()
    def one_key_makes_no_bridge(self):
        assert len(self.keys) > 1 or not ids_in(self.now(), "aside") & self.sample


class Periods(TiedRows):
    @initialize(
        data=st.data(),
        chosen=changeable_settings(),
        group=st.sampled_from([[], ["patient"], ["patient", "site"]]),
        gap=st.sampled_from([0, 1, 3]),
        shape=st.sampled_from(["shares", "shares", "weeks", "cycle"]),
    )
    def init(self, data, chosen, group, gap, shape):
        fixed = {"time": "day", "time_format": "day %Y-%m-%d", "group": group, "gap": f"{gap}d"}
        chosen = {name: chosen[name] for name in ("splits", "reserve")}
        if shape == "weeks":
            chosen["splits"] = {"train": None, "validation": "1w", "test": "2w"}
        if shape == "cycle":
            chosen["splits"], fixed = "auto", {**fixed, "cycle": "month", "cuts": "15,22"}
        self.gap, self.shape = timedelta(gap), shape
        self.begin(data, chosen, fixed)
        self.apart = self.names

    @rule(rows=batch_sizes, seed=seeds, carrier=carriers)
    def add_late(self, rows, seed, carrier):
        self.change("add", self.new_rows(rows, seed, sample=True, late=True), carrier)

    @precondition(lambda self: self.shape == "shares" and self.ledger.status().reserve)
    @rule(rows=st.none() | st.integers(1, 30))
    def refresh(self, rows):
        change = self.change("refresh", rows=rows)
        assert any(source == "reserve" for source, _ in moved(change))

    @invariant()
    def each_split_is_later_than_the_one_below(self):
        days = [
            sorted(pd.Timestamp(self.given[id]["day"][4:]) for id in ids_in(self.now(), name))
            for name in (*self.names, "reserve")
        ]
        if self.shape == "cycle":
            for found, first, last in zip(days, (1, 16, 23), (15, 22, 31), strict=False):
                ends = (day + self.gap for day in found)
                assert all(first <= day.day <= last for day in (*found, *ends))
        else:
            for lower, higher in pairwise(filter(None, days[:-1])):
                assert lower[-1] + self.gap < higher[0]
            assert all(day < days[-1][0] for day in days[-2] if days[-1])

    @invariant()
    def no_held_out_key_has_ever_been_lower(self):
        for key in self.keys:
            for level, name in enumerate(self.names):
                lower = set()
                for back in range(len(self.versions)):
                    lower |= set(self.places_of(key, self.names[:level], back))
                assert not lower & set(self.places_of(key, [name]))

    @invariant()
    def nothing_is_aside_without_a_cause(self):
        assert self.keys or self.gap or not ids_in(self.now(), "aside") & self.sample


TestUnits, TestPeriods = Units.TestCase, Periods.TestCase
TestUnits.settings = settings(max_examples=examples(8), stateful_step_count=10)
TestPeriods.settings = settings(max_examples=examples(8), stateful_step_count=10)
