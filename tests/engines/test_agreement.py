"""Random sequences of changes give the same ledger, whichever engine makes each."""

from pathlib import Path

import numpy as np
import pytest

import freshsplit
from tests.engines.scenes import SCENES, batch, outcome, state, steps
from tests.helpers import examples, save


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
