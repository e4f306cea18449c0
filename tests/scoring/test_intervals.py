"""Exact or seeded checks; benchmarks/coverage.py measures every metric."""

import numpy as np
import pytest
from scipy import stats

from freshsplit._scoring.intervals import estimate
from freshsplit._scoring.metrics import named
from freshsplit._scoring.rows import LabelsAndPredictions


def sheet(right, unit):
    rows = np.arange(len(right))
    return LabelsAndPredictions(
        ("a", "b"), rows, rows, unit, rows % 2, np.where(right, rows, rows + 1) % 2
    )


@pytest.mark.parametrize(("rows", "truth"), [(100, 0.7), (200, 0.9), (300, 0.5)])
def test_intervals_of_independent_rows_cover_the_truth(rows, truth):
    unit, covered = np.arange(rows), 0
    for right in unit:
        low, high = estimate(named("accuracy"), sheet(unit < right, unit)).interval
        covered += stats.binom.pmf(right, rows, truth) * (low <= truth <= high)
    assert 0.93 < covered < 0.97


def test_intervals_of_30_groups_cover_the_truth():
    lot, covered = np.random.default_rng(0), 0
    for _ in range(1500):
        unit = np.repeat(range(30), 1 + lot.lognormal(2.5, 0.7, 30).astype(int))
        right = lot.random(len(unit)) < lot.beta(4, 1, 30)[unit]
        low, high = estimate(named("accuracy"), sheet(right, unit)).interval
        covered += low <= 0.8 <= high
    assert 0.93 < covered / 1500 < 0.97


@pytest.mark.parametrize("name", ["accuracy", "f1", "recall", "balanced_accuracy"])
@pytest.mark.parametrize("size", [1, 4])
def test_a_perfect_score_still_has_an_interval(name, size):
    low, high = estimate(named(name), sheet([True] * 80, np.arange(80) // size)).interval
    assert 0.7 < low < 0.97
    assert high == pytest.approx(1)
