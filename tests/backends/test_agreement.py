"""Random sequences of changes give the same ledger, whichever engine makes each."""

from pathlib import Path

import numpy as np
import pytest

import freshsplit
from freshsplit._operations.contest.opening import open_contest
from tests.backends.scenes import SCENES, batch, outcome, state, steps
from tests.helpers import examples, quiet, rows, save


@pytest.mark.spark
@pytest.mark.parametrize("run", range(examples(1)))
@pytest.mark.parametrize("scene", SCENES)
def test_both_engines_give_the_same_assignments_and_can_take_turns(on_spark, scene, run):
    random = np.random.default_rng([run, *scene.encode()])
    for step in steps(random, SCENES[scene], "embedded"):
        expected = outcome(step, "embedded", "embedded")
        assert outcome(step, "spark", "spark") == expected
        assert state("spark") == state("embedded")
    ledger = freshsplit.open("spark")
    assert ledger.version >= 4
    assert ledger.verify().ok
    assert any(path.is_dir() for path in Path("spark/moves").iterdir())

    # The embedded engine goes on from what Spark wrote: it finds the same keys there.
    last = save(batch(random, 900, 40), "last.csv")
    ends = [
        outcome(lambda at, _: freshsplit.open(at).add(last), folder, None)
        for folder in ("spark", "embedded")
    ]
    assert ends[0] == ends[1]
    assert state("spark") == state("embedded")


@quiet
@pytest.mark.spark
def test_they_agree_on_labels_in_columns_and_on_a_served_ledger(on_spark):
    data = rows(a=200).drop(columns="label")
    data = data.assign(sport=data["id"] % 2, money=(data["id"] % 3 == 0) * 1)
    data["plays"] = data["sport"].map({0: "never", 1: "often"})
    data["earns"] = data["money"].map({0: "little", 1: "much"})
    first, second = save(data[:120], "first.csv"), save(data[120:], "second.csv")
    for engine in ("embedded", "spark"):
        ledger = freshsplit.init(first, engine, id="id", label=["sport", "money"], engine=engine)
        open_contest(Path(engine), None, True, True, force=True)
        ledger.add(second)
    assert state("spark") == state("embedded")
    assert ledger.read("test").columns == ["id", "x"]
