"""The figures of Miziuła and Milczek, against simulation."""

import numpy as np
import pytest

from freshsplit._rules import odds

TRIALS = 20_000


@pytest.mark.parametrize(
    ("classes", "drawn"),
    [([128] + [8] * 9, 50), ([10_000, 30, 3], 1000), ([1, 1, 1], 2), ([5, 5], 10), ([900, 100], 8)],
)
def test_the_chance_of_a_missing_class(classes, drawn):
    draws = np.random.default_rng(0).multivariate_hypergeometric(classes, drawn, size=TRIALS)
    assert odds.missing_class(classes, drawn) == pytest.approx(
        (draws == 0).any(axis=1).mean(), abs=0.01
    )


@pytest.mark.parametrize(("models", "classes"), [(1000, 10), (20, 2), (1, 3)])
def test_the_chance_of_a_lucky_winner(models, classes):
    rows, chance = odds.lucky_winner(models, classes)
    guesses = np.random.default_rng(0).integers(classes, size=(TRIALS, models, rows), dtype=np.int8)
    assert chance == pytest.approx((guesses == 0).all(axis=2).any(axis=1).mean(), abs=0.01)


def test_so_many_rows_keep_the_margin_95_times_in_100():
    rows = odds.rows_for(0.02)
    scores = np.random.default_rng(0).binomial(rows, 0.5, TRIALS) / rows
    assert (abs(scores - 0.5) <= 0.02).mean() == pytest.approx(0.95, abs=0.01)
