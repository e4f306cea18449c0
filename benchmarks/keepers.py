"""A sealed test set for an overfitter to play against: by freshsplit's rules alone, or a ledger."""

import tempfile
from dataclasses import replace
from decimal import Decimal

import numpy as np
import pandas as pd

import freshsplit
from freshsplit._model.scores import Score
from freshsplit._rules.sizes import rows_to_replace
from freshsplit._scoring.allowance import Answer
from freshsplit._scoring.feedback import Past, reported
from freshsplit._scoring.ladder import Best
from freshsplit._scoring.metrics import named
from freshsplit._scoring.results import Results
from freshsplit._scoring.rows import LabelsAndPredictions

ACCURACY = named("accuracy")
EXACT_SCORES = {}
"""An exact accuracy is told by the counts alone, so each is worked out once."""


class InMemory:
    """The test set is a window on a queue of rows, which is what retiring by wear comes to."""

    def __init__(self, labels, size, feedback="exact", mark=None):
        self.labels, self.size, self.start, self.owed = labels, size, 0, 0
        self.answers, self.best, self.entered = [], None, np.zeros(len(labels), int)
        terms = ("accuracy", None, False, mark, None, False, 0, 0)
        self.blank = Score("", "test", 1, "", size, feedback, *terms)
        self.step = rows_to_replace(size, Decimal(1))

    def rows(self):
        return np.arange(self.start, self.start + self.size)

    def score(self, guess, sure=False):
        rows, blank = self.rows(), replace(self.blank, sure=sure)
        looks = len(self.answers) - self.entered[rows]
        sheet = LabelsAndPredictions(
            ("0", "1"), rows, rows, rows, self.labels[rows], guess[rows], looks=looks
        )
        if blank.feedback == "exact":
            key = blank, sheet.wrong.sum(), looks.sum()
            score = EXACT_SCORES.get(key) or reported(blank, ACCURACY, sheet, Past())
            EXACT_SCORES[key] = score
        else:
            past = Past(self.answers[self.entered[self.start] :], self.best)
            score = reported(blank, ACCURACY, sheet, past)
        if blank.feedback == "ladder" and score.value is not None:
            self.best = Best(score.value, Results.of(ACCURACY, sheet))
        self.answers.append(Answer(bool(score.passed), 1 if score.value is None else self.size + 1))
        self.owed = min(self.owed + self.step, self.size)
        return score

    def pay(self):
        self.entered[self.start + self.size :] = len(self.answers)
        self.start, self.owed = self.start + self.owed, 0


class OnDisk:
    def __init__(self, labels, size, feedback="exact", mark=None):
        self.folder = tempfile.TemporaryDirectory()
        self.ledger = freshsplit.init(
            pd.DataFrame({"id": range(len(labels)), "label": labels}),
            self.folder.name,
            **{"id": "id", "label": "label", "splits": f"train,test={size}"},
            **{"feedback": feedback, "pass_mark": mark},
            no_stratify=True,  # so that the test rows are a plain sample, as in memory
        )
        self.looks = 0

    def rows(self):
        return self.ledger.read("test")["id"].to_numpy()

    def score(self, guess, sure=False):
        self.looks += 1
        predictions = pd.DataFrame({"id": range(len(guess)), "prediction": guess})
        return self.ledger.score(predictions, name=f"model {self.looks}", sure=sure)
