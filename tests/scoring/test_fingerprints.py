"""A look is known again by its fingerprint. If one changes, repeating an old score costs a look."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.helpers import rows, sealed

ID = pd.DataFrame({"id": range(60)})
WAVE = (np.arange(60) * 37 % 61 + 1) / 64
TWO, THREE, SEVERAL = [0, 1] * 30, list("abc") * 20, ["p,q", "q", "r,p"] * 20


def cost(truth, predicted):
    return np.mean(truth != predicted)


CASES = {
    "classes": (THREE, {}, {"prediction": list("aab") * 20}, {}, "6721be9ebf"),
    "positive": (
        TWO,
        {},
        {"prediction": WAVE > 0.5},
        {"metric": "f1", "positive": 0},
        "55cee3ee95",
    ),
    "one probability": (TWO, {}, {"probability_1": WAVE}, {"metric": "roc_auc"}, "0141e384f3"),
    "of the first class": (
        TWO,
        {},
        {"probability_0": WAVE / 3},
        {"metric": "roc_auc"},
        "7676e66ad2",
    ),
    "bare ranks": (TWO, {}, {"prediction": 9 * WAVE - 4}, {"metric": "roc_auc"}, "e38bcec53d"),
    "narrow floats": (
        *(TWO, {}, {"probability_1": (WAVE / 3).astype("float32")}),
        *({"metric": "log_loss"}, "9ff390ab3d"),
    ),
    "rounded probabilities": (
        *(THREE, {}, {"probability_a": WAVE, "probability_c": 0.99 - WAVE}),
        *({"metric": "log_loss"}, "b99c98dd42"),
    ),
    "likeliest class": (
        THREE,
        {},
        {"probability_a": WAVE, "probability_b": 1 - WAVE},
        {},
        "e3d4ad701a",
    ),
    "quantities": (WAVE[::-1], {}, {"prediction": WAVE}, {}, "1cb1fc84a3"),
    "several labels": (SEVERAL, {"label_separator": ","}, {"prediction": "q,p"}, {}, "1d4490a990"),
    "own metric": (THREE, {}, {"prediction": "a"}, {"metric": cost}, "06e577d63b"),
    "pass-fail": (
        TWO,
        {"feedback": "pass-fail"},
        {"prediction": 1},
        {"pass_mark": 0.4},
        "7388f3f294",
    ),
    "ladder": (TWO, {"feedback": "ladder"}, {"prediction": 1}, {}, "2f9c0aa32d"),
}


@pytest.mark.parametrize("case", CASES)
def test_a_fingerprint_is_that_of_format_1(case):
    labels, settings, columns, asked, fingerprint = CASES[case]
    ledger = sealed(rows(a=60).assign(label=labels), splits="50/50", **settings)
    ledger.score(ID.assign(**columns), name="m", **asked)
    (look,) = Path("splits/looks").iterdir()
    assert json.loads(look.read_text())["fingerprint"][:10] == fingerprint
