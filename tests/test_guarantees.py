"""The six guarantees, over random settings and random sequences of every operation."""

import math
import random
import tempfile
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from unittest import mock

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

import freshsplit
from tests import oracle
from tests.helpers import contents, examples, moved, places, quiet, save
from tests.strategies import changeable_settings, names

pytestmark = quiet

CLASSES = ["a", "b", "c", ""]
TEXTS = ["plain", "007", 'a "quoted", cell', "two\nlines", "NA", "naïve"]
class_counts = st.tuples(*(st.integers(0, most) for most in (40, 12, 4, 2))).map(
    lambda counts: counts if any(counts) else (1, 0, 0, 0)
)
carriers = st.sampled_from([".csv", ".tsv", ".parquet", ".jsonl", "polars", "arrow"])


class Ledgers(RuleBasedStateMachine):
    """Works on one ledger, and at the end repeats the work by other means on a twin."""

    def __init__(self):
        super().__init__()
        self.scratch = tempfile.TemporaryDirectory()
        self.folder = Path(self.scratch.name)
        self.given = {}  # every row, by id
        self.sample = set()  # the ids that follow the workflow
        self.versions = {0: {}}  # where every row was
        self.batches = []
        self.script = []
        self.checked = 0

    @initialize(
        chosen=changeable_settings(),
        counts=class_counts,
        seed=st.integers(0, 99),
        no_stratify=st.sampled_from([False, False, False, True]),
        carrier=carriers,
    )
    def init(self, chosen, counts, seed, no_stratify, carrier):
        self.settings, self.no_stratify = chosen, no_stratify
        self.names = names(chosen["splits"])
        self.fixed = {"id": "id", "label": "label", "seed": seed, "no_stratify": no_stratify}
        self.fixed["duplicates"] = "ignore"
        batch = self.new_rows((counts[0] + 14, *counts[1:]), sample=True)
        self.ledger = freshsplit.init(batch, self.folder / "one", **self.fixed, **chosen)
        self.script.append(("init", batch, carrier, chosen))
        self.versions[1] = places(self.ledger)
        self.assert_balanced(rows_may_fall=False)
        assert self.size("reserve") == self.kept()

    @rule(counts=class_counts, carrier=carriers, with_known_rows=st.booleans())
    def add(self, counts, carrier, with_known_rows):
        known = self.batches[-1:] if with_known_rows else []
        batch = pd.concat([*known, self.new_rows(counts, sample=True)])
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
            self.assert_replaced(min(self.rule_rows(), max(waiting - self.kept(), 0)))
        elif workflow == "waterfall":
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
            self.change("refresh", rows=rows)
            self.assert_replaced(min(rows or self.rule_rows(), waiting, self.size(self.names[-1])))
        else:
            self.assert_refused(self.ledger.refresh)

    @rule(data=st.data())
    def set(self, data):
        chosen = data.draw(changeable_settings(like=self.settings["splits"]))
        assert not self.change("set", **chosen).moves
        self.settings = chosen

    @rule(data=st.data())
    def repeat_an_add(self, data):
        before = contents(self.folder)
        assert not self.ledger.add(data.draw(st.sampled_from(self.batches))).changed
        assert contents(self.folder) == before

    @rule(fault=st.sampled_from(["clash", "os.link", "os.fsync"]))
    def fail_to_add(self, fault):
        batch = pd.DataFrame({"id": [-1], "text": ["new"], "label": ["a"]})
        if fault == "clash":
            batch = pd.concat([batch, self.batches[0].head(1).assign(text="changed")])
            self.assert_refused(lambda: self.ledger.add(batch))
        else:
            with mock.patch(fault, side_effect=OSError(28, "No space left on device")):
                self.assert_refused(lambda: self.ledger.add(batch))

    @rule(data=st.data())
    def read_the_past(self, data):
        version = data.draw(st.integers(1, self.ledger.version))
        self.ledger.tag(f"v{version}", at=version)
        then, now = self.versions[version], self.now()
        assert places(self.ledger, at=f"v{version}") == then
        assert moved(self.ledger.diff(version)) == differences(then, now)
        key = data.draw(st.sampled_from(sorted(now)))
        path = dict.fromkeys(state[key] for state in self.versions.values() if key in state)
        assert [step.split for step in self.ledger.why(key).steps] == list(path)
        files = self.ledger.export(self.folder / "out", at=version).files
        for name, file in files.items():
            assert {str(id) for id in pd.read_parquet(file)["id"]} == ids_in(then, name)

    @invariant()
    def rows_only_move_down(self):
        level = [*self.names, "reserve"].index
        for before, after in pairwise(self.versions.values()):
            assert all(level(after[key]) <= level(place) for key, place in before.items())

    @invariant()
    def every_row_is_in_one_place_unchanged(self):
        if self.checked == len(self.versions):
            return
        self.checked = len(self.versions)
        assert sorted(self.ledger.assignments()["id"]) == sorted(self.given)
        for name in self.names:
            found = self.ledger.read(name, frame="arrow").to_pylist()
            wanted = [self.given[key] for key in sorted(ids_in(self.now(), name), key=int)]
            assert wanted
            assert found == wanted

    def teardown(self):
        with self.scratch:
            if self.script and len(self.script) == len(self.versions) - 1:
                assert places(self.twin()) == self.now()

    def twin(self):
        """The same changes, with rows in another order, in other formats, on one thread."""
        connect = duckdb.connect
        with mock.patch("duckdb.connect", lambda config: connect(config={**config, "threads": 1})):
            for step, (operation, batch, carrier, arguments) in enumerate(self.script):
                data = [] if batch is None else [self.carried(batch, carrier, step)]
                if operation == "init":
                    twin = freshsplit.init(*data, self.folder / "two", **self.fixed, **arguments)
                else:
                    getattr(twin, operation)(*data, **arguments)
        return twin

    def carried(self, batch, carrier, step):
        batch = batch.sample(frac=1, random_state=step)
        if carrier == "polars":
            return pl.from_pandas(batch)
        if carrier == "arrow":
            return pa.Table.from_pandas(batch, preserve_index=False)
        return save(batch, self.folder / f"{step}{carrier}")

    def new_rows(self, counts, sample):
        labels = [label for label, count in zip(CLASSES, counts, strict=True) for _ in range(count)]
        random.Random(len(self.given)).shuffle(labels)
        new = {
            str(id): {"id": id, "text": TEXTS[id % len(TEXTS)], "label": label or None}
            for id, label in enumerate(labels, start=len(self.given))
        }
        self.given |= new
        self.sample |= set(new if sample else ())
        self.batches.append(pd.DataFrame(new.values()))
        return self.batches[-1]

    def change(self, operation, batch=None, carrier=None, **arguments):
        """Make a change, after a dry run that must foretell it and write nothing."""
        method, data = getattr(self.ledger, operation), [] if batch is None else [batch]
        before, files = self.now(), contents(self.folder)
        foretold = method(*data, **arguments, dry_run=True)
        assert contents(self.folder) == files
        change = method(*data, **arguments)
        assert replace(foretold, dry_run=False, time=change.time) == change
        if change.changed:
            self.versions[change.version] = places(self.ledger)
            self.script.append((operation, batch, carrier, arguments))
        assert moved(change) == differences(before, self.now())
        assert files.items() <= contents(self.folder).items(), "a file was written twice"
        return change

    def assert_refused(self, action):
        before = contents(self.folder)
        with pytest.raises(freshsplit.FreshsplitError):
            action()
        assert contents(self.folder) == before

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
        assert len(ids_in(self.now(), top) - ids_in(self.now(back=1), top)) == rows

    def rule_rows(self):
        size = self.size(self.names[-1], back=1)
        return min(size, int(size / (self.settings["tolerance"] * math.sqrt(size) + 1)) + 1)

    def kept(self):
        reserve = self.settings["reserve"]
        return reserve if isinstance(reserve, int) else nearest(reserve * len(self.sample))

    def stratum(self, key):
        return "a" if self.no_stratify else self.given[key]["label"] or ""

    def size(self, place, back=0):
        return len(ids_in(self.now(back), place) & self.sample)

    def now(self, back=0):
        return self.versions[len(self.versions) - 1 - back]


def ids_in(state, place):
    return {key for key, where in state.items() if where == place}


def differences(before, after):
    pairs = ((before.get(key, "new"), place) for key, place in after.items())
    return Counter(pair for pair in pairs if pair[0] != pair[1])


def nearest(number):
    return math.floor(number + 0.5 + 1e-9)


TestGuarantees = Ledgers.TestCase
TestGuarantees.settings = settings(max_examples=examples(15), stateful_step_count=12)
