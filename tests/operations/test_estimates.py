"""The score on all data so far, and on the next source."""

import pandas as pd
import pytest

import freshsplit
from tests.helpers import by_batch, daily, guesses, ids, rows, sealed, wear

OLD, NEW = rows(a=900, b=900), rows(2000, a=100, b=100)
BOTH = pd.concat([OLD, NEW])
SIZES = {"splits": "train,validation=100,test=300", "workflow": "waterfall", "retire": "oldest"}


@pytest.fixture
def leaning():
    """The new batch is a tenth of the ledger, and two thirds of its test set."""
    ledger = sealed(OLD, **SIZES)
    ledger.add(NEW, name="new")
    assert by_batch(ledger)["new"][2] == 200
    return ledger


def score(ledger, data=BOTH, wrong=(), **more):
    return ledger.score(guesses(data, wrong), **{"name": "model", "split": "test", **more})


@pytest.mark.parametrize("metric", ["accuracy", "balanced_accuracy", "f1"])
def test_batches_that_differ_count_by_their_share_of_the_ledger(leaning, metric):
    found = score(leaning, wrong=NEW["id"][::2], metric=metric)
    assert found.value == pytest.approx(2 / 3, abs=0.01)
    assert found.all_data.value == pytest.approx(0.95, abs=0.01)
    assert found.all_data.interval[0] < 0.95 < found.all_data.interval[1]
    assert 110 <= found.all_data.effective_rows <= 130


def test_weights_by_batch_leave_the_class_mix_as_it_is():
    """Always guessing one class scores that class's share, however the batches differ in it."""
    ledger = sealed(old := rows(a=1500, b=300), **SIZES)
    ledger.add(new := rows(2000, a=100, b=100))
    both = pd.concat([old, new])
    found = score(ledger, both, both["id"][both["label"] == "b"])
    assert found.all_data.effective_rows < 300
    assert found.all_data.value == pytest.approx(0.8, abs=0.005)


def test_batches_that_are_alike_keep_the_plain_score_with_a_wider_interval(leaning):
    found = score(leaning, wrong=ids(leaning)[::5])
    assert (found.all_data.value, found.all_data.effective_rows) == (found.value, 300)
    assert found.all_data.interval[0] < found.interval[0]


def test_one_batch_is_all_the_data_and_says_nothing_of_the_next():
    found = score(sealed(OLD, **SIZES), OLD, OLD["id"][::7])
    assert (found.all_data.value, found.all_data.interval) == (found.value, found.interval)
    assert (found.next_source.value, found.next_source.batches) == (None, 0)


def test_a_test_set_of_one_small_batch_cannot_speak_for_all():
    ledger = sealed(OLD, **SIZES | {"splits": "train,validation=100,test=200"})
    ledger.add(NEW)
    assert score(ledger).all_data is None


def test_all_data_is_withheld_with_the_reason_once_test_has_lost_whole_batches():
    ledger = sealed(old := rows(a=225, b=225), **SIZES | {"splits": "train,validation=50,test=150"})
    batches = [rows(1000 * number, a=55, b=55) for number in range(1, 3)]
    for batch in batches:
        ledger.add(batch)
    found = score(ledger, pd.concat([old, *batches]))
    assert found.all_data is None
    assert "test has no row of batches that are 67% of the ledger" in found.notes[0]


def test_a_split_by_time_stands_for_the_future_only():
    data = daily("2024-01-01", "2024-12-31")
    found = score(sealed(data, time="day"), data)
    assert found.value == 1
    assert found.all_data is None


@pytest.mark.parametrize("feedback", ["pass-fail", "ladder", "mistakes"])
def test_limited_feedback_tells_neither(leaning, feedback):
    leaning.set(feedback=feedback, pass_mark=0.5, reserve=100)
    leaning.add(more := rows(5000, a=100, b=100))
    found = score(leaning, pd.concat([BOTH, more]), trained_at=1)
    assert (found.all_data, found.next_source) == (None, None)


def grow(ledger, misses, **more):
    """Add batches. After each, score a model that misses every nth of the new rows."""
    data = OLD
    for number, nth in enumerate(misses, 1):
        data = pd.concat([data, batch := rows(2000 * number, a=200, b=200)])
        trained = ledger.version
        ledger.add(batch)
        wrong = [id for id in ids(ledger) if id >= 2000 * number][::nth]
        yield score(ledger, data, wrong, trained_at=trained, **more)


def test_scores_on_untrained_batches_foretell_the_next_source():
    ledger = sealed(OLD, splits="50/25/25")
    first, second, third = grow(ledger, [2, 5, 5])
    assert (first.next_source.value, first.next_source.batches) == (None, 1)
    assert second.next_source.value == pytest.approx(0.65, abs=0.02)
    assert third.next_source.value == pytest.approx(0.7, abs=0.02)
    low, high = third.next_source.interval
    assert 0 < low < 0.5 < 0.8 < third.value < high
    assert wear(freshsplit.open("splits")).looks == 3


def test_the_interval_follows_the_spread_between_batches():
    def width(name, misses):
        *_, last = grow(sealed(OLD, name, splits="50/25/25"), misses)
        return last.next_source.interval[1] - last.next_source.interval[0]

    assert width("even", [3, 3, 3, 3]) < width("uneven", [1, 20, 2, 20]) - 0.2


def test_other_models_trials_do_not_count():
    ledger = sealed(OLD, splits="50/25/25")
    list(grow(ledger, [2, 5]))
    everything = pd.concat([OLD, rows(2000, a=200, b=200), rows(4000, a=200, b=200)])
    assert score(ledger, everything, name="other").next_source.batches == 0


def test_a_repeat_that_tells_what_the_model_was_trained_on_is_no_new_look():
    ledger = sealed(OLD, splits="50/25/25")
    batches = [rows(first, a=200, b=200) for first in (2000, 4000)]
    for batch in batches:
        ledger.add(batch)
    data = pd.concat([OLD, *batches])
    assert score(ledger, data).next_source.batches == 0
    again = score(ledger, data, trained_at=1)
    assert (again.repeated, again.next_source.batches, wear(ledger).looks) == (True, 2, 1)
    assert score(ledger, data).next_source == again.next_source
