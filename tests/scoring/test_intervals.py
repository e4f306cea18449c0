"""Exact or seeded checks; benchmarks/coverage.py measures every metric."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import signal, stats

from freshsplit._scoring.intervals import difference, estimate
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


def binary(truth, predicted):
    rows = np.arange(len(truth))
    return LabelsAndPredictions(("0", "1"), rows, rows, rows, np.array(truth), np.array(predicted))


def test_precision_rests_on_the_predicted_positives_alone():
    scored = binary([1] * 100 + [0] * 100, [1] + [0] * 199)
    assert estimate(named("precision", "1"), scored).interval == pytest.approx((0.2, 1), abs=0.01)
    nothing = binary([1] * 100 + [0] * 100, [0] * 200)
    assert estimate(named("precision", "1"), nothing).interval == (0, 1)


@pytest.mark.parametrize("name", ["recall", "balanced_accuracy"])
@pytest.mark.parametrize(("positives", "recall"), [(3, 0.6), (5, 0.97), (8, 0.7)])
def test_intervals_from_a_handful_of_positives_cover_the_truth(name, positives, recall):
    truth, covered = recall if name == "recall" else (recall + 1) / 2, 0
    for found in range(positives + 1):
        scored = binary(np.arange(200) < positives, np.arange(200) < found)
        scored = replace(scored, truth=scored.truth * 1, predicted=scored.predicted * 1)
        low, high = estimate(named(name, "1"), scored).interval
        covered += stats.binom.pmf(found, positives, recall) * (low <= truth <= high)
    assert covered > 0.93


@pytest.mark.parametrize(
    ("name", "won", "lost"),
    [
        *((name, won, 0) for name in ("accuracy", "f1") for won in (0, 4, 5, 12)),
        *(("accuracy", 7, 1), ("f1", 7, 1), ("accuracy", 14, 5), ("accuracy", 20, 5)),
    ],
)
def test_a_difference_leaves_out_zero_only_if_an_exact_test_agrees(name, won, lost):
    rows = np.arange(400)
    first, second = sheet((rows < won) | (rows >= won + lost), rows), sheet(rows >= won, rows)
    low, high = difference(named(name), first, second).interval
    is_clear = won > 0 and stats.binomtest(won, won + lost).pvalue < 0.05
    assert (low > 0, high > 0) == (is_clear, True)


def test_intervals_by_time_cover_the_truth_where_errors_come_in_runs():
    lot, rows, covered = np.random.default_rng(0), np.arange(1000), np.zeros(2)
    for _ in range(400):
        state = signal.lfilter([np.sqrt(1 - 0.95**2)], [1, -0.95], lot.normal(size=1200))[200:]
        scored = sheet(state < stats.norm.ppf(0.8), rows)
        for at, time in enumerate([rows.astype(float), None]):
            low, high = estimate(named("accuracy"), replace(scored, time=time)).interval
            covered[at] += low <= 0.8 <= high
    assert covered[0] / 400 > 0.93
    assert covered[1] / 400 < 0.6


def test_a_difference_in_a_loss_on_a_handful_of_rows_has_no_interval_and_says_why():
    rows, truth = np.arange(100), np.random.default_rng(0).normal(size=100)
    first = LabelsAndPredictions((), rows, rows, rows, truth, truth / 2)
    found = difference(named("mae"), first, replace(first, predicted=truth / 2 + (rows < 4)))
    assert (found.interval, "models differ" in found.lacks) == (None, True)
