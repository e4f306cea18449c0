"""How far can an overfitter lift a test score above the truth, which is 0.5?

It submits random predictions, keeps those that scored well, turns round those that scored badly,
and takes a vote. Many seeds run on freshsplit's rules in memory. With --ledger, a few run through
a real ledger instead.
"""

import sys
import tempfile
import warnings
from concurrent.futures import ProcessPoolExecutor
from decimal import Decimal
from functools import partial

import numpy as np
import pandas as pd

import freshsplit
from freshsplit._model.scores import Score
from freshsplit._rules.sizes import rows_to_replace
from freshsplit._scoring.feedback import reported
from freshsplit._scoring.intervals import estimate
from freshsplit._scoring.metrics import named
from freshsplit._scoring.rows import LabelsAndPredictions

SIZE, MARK, LATE, RECENT = 2500, 0.5, 50, 25
STEP = rows_to_replace(SIZE, Decimal(1))
ACCURACY = named("accuracy")
VOTES = ("all looks", f"last {RECENT}", "row by row")
SETTINGS = [
    *(("exact", "never"), ("ladder", "never")),
    *((feedback, "at once") for feedback in ("exact", "pass-fail", "mistakes", "ladder")),
    *((feedback, "late") for feedback in ("exact", "pass-fail", "ladder")),
]


class InMemory:
    """The test set is a window on a queue of rows, which is what retiring by wear comes to."""

    def __init__(self, labels, feedback, looks):
        self.labels, self.start, self.owed, self.best = labels, 0, 0, None
        terms = ("accuracy", None, False, MARK, None, False, 0, 0)
        self.blank = Score("", "test", 1, "", SIZE, feedback, *terms)

    def rows(self):
        return np.arange(self.start, self.start + SIZE)

    def score(self, guess):
        rows = self.rows()
        sheet = LabelsAndPredictions(("0", "1"), rows, rows, rows, self.labels[rows], guess[rows])
        score = reported(self.blank, estimate(ACCURACY, sheet), ACCURACY, self.best)
        self.owed, self.best = min(self.owed + STEP, SIZE), score.best
        return score

    def pay(self):
        self.start, self.owed = self.start + self.owed, 0


class OnDisk:
    def __init__(self, labels, feedback, looks):
        self.folder = tempfile.TemporaryDirectory()
        self.ledger = freshsplit.init(
            pd.DataFrame({"id": range(len(labels)), "label": labels}),
            self.folder.name,
            **{"id": "id", "label": "label", "splits": f"train,test={SIZE}"},
            **{"reserve": looks * STEP, "feedback": feedback, "pass_mark": MARK},
        )

    def rows(self):
        return self.ledger.read("test")["id"].to_numpy()

    def score(self, guess):
        return self.ledger.score(pd.DataFrame({"id": range(len(guess)), "prediction": guess}))

    def pay(self):
        if self.ledger.status().splits["test"].freshness.owed:
            self.ledger.refresh()


def play(keeper, feedback, paid, looks, seed):
    """The inflation of each kind of vote. Paid late, the vote comes just before a payment."""
    warnings.simplefilter("ignore")
    generator = np.random.default_rng(seed)
    labels = generator.integers(2, size=2 * SIZE + looks * STEP)
    keeper = keeper(labels, feedback, looks)
    votes = np.tile(generator.uniform(-0.5, 0.5, len(labels)), (len(VOTES), 1))  # breaks ties
    for look in range(1, looks + 1):
        guess, rows = generator.integers(2, size=len(labels)), keeper.rows()
        score = keeper.score(guess)
        above = score.passed - 0.5 if feedback == "pass-fail" else (score.value or MARK) - MARK
        sign = np.sign(above) * (2 * guess - 1)
        votes[0] += sign
        votes[1] += sign * (look > looks - RECENT)
        votes[2, rows] += sign[rows]  # it knows which rows each look was scored on
        if paid == "at once" or (paid == "late" and look % LATE == 0 and look < looks):
            keeper.pay()
    rows = keeper.rows()
    return ((votes[:, rows] > 0) == labels[rows]).mean(axis=1) - 0.5


def main():
    real = "--ledger" in sys.argv
    keeper, seeds, counts = (OnDisk, 8, [50]) if real else (InMemory, 100, [50, 500])
    settings = [("exact", "at once"), ("ladder", "at once")] if real else SETTINGS
    print(f"{SIZE:,} test rows (standard error 0.010); mean of {seeds} seeds")
    for looks in counts:
        print(f"\n{f'{looks} looks':<12}{'paid':<10}" + "".join(f"{name:>12}" for name in VOTES))
        for feedback, paid in settings:
            with ProcessPoolExecutor() as pool:
                found = list(pool.map(partial(play, keeper, feedback, paid, looks), range(seeds)))
            means = "".join(f"{mean:>12.3f}" for mean in np.mean(found, axis=0))
            print(f"{feedback:<12}{paid:<10}{means}", flush=True)


if __name__ == "__main__":
    main()
