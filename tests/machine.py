"""What the stateful tests share: the guarantees that hold whatever places the rows."""

import tempfile
from collections import Counter
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from unittest import mock

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

import freshsplit
from tests.helpers import contents, moved, places, save
from tests.strategies import changeable_settings, names

carriers = st.sampled_from([".csv", ".tsv", ".parquet", ".jsonl", "polars", "arrow"])


class Machine(RuleBasedStateMachine):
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

    def start(self, batch, carrier, fixed, chosen):
        """Later changes may alter the `chosen` settings."""
        fixed = {**fixed, "sealed": "none"}
        self.fixed, self.settings, self.names = fixed, chosen, names(chosen["splits"])
        self.ledger = freshsplit.init(batch, self.folder / "one", **fixed, **chosen)
        self.script.append(("init", batch, carrier, chosen))
        self.versions[1] = places(self.ledger)

    @rule(data=st.data())
    def set(self, data):
        chosen = data.draw(changeable_settings(like=self.settings["splits"]))
        if "cycle" in self.fixed:
            return
        if "time" in self.fixed:
            chosen = {name: chosen[name] for name in ("splits", "reserve", "tolerance")}
        assert not self.change("set", **chosen).moves
        self.settings = chosen

    @rule(data=st.data(), times=st.sampled_from([1, 2, 50]))
    def look(self, data, times):
        arguments = {"split": data.draw(st.sampled_from(self.names[1:])), "times": times}
        found = self.ledger.look(**arguments)
        self.script.append(("look", None, None, arguments))
        assert found.owed <= len(ids_in(self.now(), found.split))
        assert self.ledger.version == len(self.versions) - 1

    @rule(data=st.data())
    def repeat_an_add(self, data):
        before = contents(self.folder)
        assert not self.ledger.add(data.draw(st.sampled_from(self.batches))).changed
        assert contents(self.folder) == before

    @rule(fault=st.sampled_from(["clash", "os.link", "os.fsync"]))
    def fail_to_add(self, fault):
        batch = self.batches[0].head(1).assign(id=-1)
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
        steps = (step.split for step in self.ledger.why(key).steps)
        assert [place for place, _ in groupby(steps)] == self.path(key)
        files = self.ledger.export(self.folder / "out", at=version).files
        for name, file in files.items():
            assert {str(id) for id in pd.read_parquet(file)["id"]} == ids_in(then, name)

    @invariant()
    def rows_only_move_down(self):
        level = [*self.names, "reserve"].index
        for key in self.now():
            path = [level(place) for place in self.path(key) if place != "aside"]
            assert path == sorted(path, reverse=True)

    @invariant()
    def every_row_is_in_one_place_unchanged(self):
        if self.checked == len(self.versions):
            return
        self.checked = len(self.versions)
        assert sorted(self.ledger.assignments()["id"]) == sorted(self.given)
        for name in self.names:
            found = self.ledger.read(name, frame="arrow").to_pylist()
            wanted = [self.given[key] for key in sorted(ids_in(self.now(), name), key=int)]
            assert found == wanted

    def teardown(self):
        with self.scratch:
            changes = [step for step in self.script if step[0] != "look"]
            if changes and len(changes) == len(self.versions) - 1:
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

    def batch_of(self, records, sample):
        new = {str(id): {"id": id, **row} for id, row in enumerate(records, start=len(self.given))}
        self.given |= new
        self.sample |= set(new if sample else ())
        self.batches.append(pd.DataFrame(new.values()))
        return self.batches[-1]

    def owed(self):
        held_out = list(self.ledger.status().splits.values())[1:]
        return max(split.freshness.owed for split in held_out)

    def path(self, key):
        held = (state[key] for state in self.versions.values() if key in state)
        return [place for place, _ in groupby(held)]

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
        lasting = {path: held for path, held in files.items() if "cache" not in path.parent.name}
        assert lasting.items() <= contents(self.folder).items(), "a file was written twice"
        return change

    def assert_refused(self, action):
        before = contents(self.folder)
        with pytest.raises(freshsplit.FreshsplitError):
            action()
        assert contents(self.folder) == before

    def now(self, back=0):
        return self.versions[len(self.versions) - 1 - back]


def ids_in(state, place):
    return {key for key, where in state.items() if where == place}


def differences(before, after):
    pairs = ((before.get(key, "new"), place) for key, place in after.items())
    return Counter(pair for pair in pairs if pair[0] != pair[1])
