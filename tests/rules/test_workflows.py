import numpy as np
import pytest

from tests.rules.counts import Counts

STILL = "reserve=0,test=0,validation=0"


def test_a_waterfall_feeds_test_first_and_a_dump_feeds_all_alike():
    shares = {}
    for workflow in ("dump", "hybrid", "waterfall"):
        counts = Counts({"a": 4000}, splits="50/25/25", workflow=workflow)
        counts.add({"a": 400})
        assert counts.sizes() == [2200, 1100, 1100]
        shares[workflow] = counts.sizes(batch=2)
    assert shares["dump"] == [200, 100, 100]
    # 400 enter test, which passes 300 of its 1,400 on; validation passes 200 of its 1,300.
    assert shares["waterfall"] == pytest.approx([13.2, 72.5, 314.3], abs=1.1)
    assert shares["dump"][2] < shares["hybrid"][2] < shares["waterfall"][2]


def test_oldest_retires_the_earliest_batch_and_evenly_all_in_proportion():
    tests = {}
    for retire in ("oldest", "evenly"):
        counts = Counts({"a": 400}, splits="50/25/25", workflow="waterfall", retire=retire)
        counts.add({"a": 100})
        tests[retire] = [counts.count(batch=batch, place="test") for batch in (1, 2)]
    assert tests["oldest"] == [25, 100]
    assert sorted(tests["evenly"]) == [62, 63]


def test_evenly_keeps_batches_in_proportion_across_many_small_classes():
    classes = [str(name) for name in range(100)]
    counts = Counts(dict.fromkeys(classes, 4), splits="50/25/25", workflow="waterfall")
    counts.add(dict.fromkeys(classes, 4))
    assert counts.count(batch=1, place="test") == pytest.approx(200 * 1 / 5, abs=1)


def test_rows_of_tiny_batches_leave_at_the_rate_of_the_rest():
    counts = Counts({"a": 4000}, splits="50/25/25", workflow="waterfall")
    for _ in range(100):
        counts.add({"a": 1})
    for _ in range(60):
        counts.add({"a": 20})
    tiny = sum(counts.count(batch=batch, place="test") for batch in range(2, 102)) / 100
    assert tiny == pytest.approx(counts.count(batch=1, place="test") / 1000, abs=0.15)


def test_the_rule_moves_m_rows_through_and_the_rest_wait():
    counts = Counts({"a": 280, "b": 120}, splits="50/25/25", workflow="waterfall", trickle="rule")
    counts.add({"a": 35, "b": 15})
    assert counts.table("ab") == [[147, 70, 70], [63, 30, 30]]
    assert counts.sizes(batch=2) == [0, 0, 10]
    assert counts.count(place="reserve") == 40


def test_a_split_smaller_than_the_flow_keeps_its_size():
    counts = Counts({"a": 1000}, splits="train,validation=3,test=400", reserve=100)
    counts.refresh(20)
    assert counts.sizes() == [517, 3, 400]


def test_fractions_never_empty_a_split():
    trickle = "reserve=0,test=1,validation=1"
    counts = Counts({"a": 40}, splits="50/25/25", workflow="waterfall", trickle=trickle)
    for _ in range(3):
        counts.add({"a": 1})
    assert counts.sizes() == [38, 1, 1]


def test_the_dump_share_of_single_rows_adds_up():
    counts = Counts({"a": 20, "b": 20}, splits="50/25/25", dump_share=0.4, trickle=STILL)
    for step in range(200):
        counts.add({"ab"[step % 2]: 1})
    assert counts.sizes() == [60, 30, 30]
    assert counts.count(place="reserve") == 120
    table = np.array(counts.table("ab"))
    assert abs(table - np.outer(table.sum(axis=1), [0.5, 0.25, 0.25])).max() <= 1


def test_single_targeted_rows_add_up():
    counts = Counts({"a": 100}, splits="50/25/25")
    for step in range(80):
        counts.add({"ab"[step % 2]: 1}, "targeted")
    assert counts.table("ab", kind="targeted") == [[20, 10, 10]] * 2


@pytest.mark.parametrize("trickle", ["settle", "rule"])
@pytest.mark.parametrize("workflow", ["dump", "hybrid", "waterfall"])
def test_a_fixed_count_stays_fixed(workflow, trickle):
    counts = Counts(
        {"a": 300}, splits="train,validation=50,test=40", workflow=workflow, trickle=trickle
    )
    counts.add({"a": 500})
    assert counts.sizes()[1:] == [50, 40]


@pytest.mark.parametrize("workflow", ["dump", "hybrid", "waterfall"])
def test_a_batch_refills_the_reserve(workflow):
    counts = Counts({"a": 300, "b": 100}, reserve="10%", workflow=workflow)
    counts.refresh(40)
    counts.add({"a": 75, "b": 25})
    assert counts.count(place="reserve") == 50


def test_the_reserve_takes_no_row_that_a_rare_class_needs():
    for seed in range(20):
        counts = Counts({"a": 96, "b": 3, "c": 1}, reserve="50%", seed=seed)
        assert counts.table("bc") == [[1, 1, 1], [1, 0, 0]]


def test_refreshes_keep_the_class_mix():
    classes = {"a": 613, "b": 257, "c": 99, "d": 31}
    counts = Counts(classes, splits="50/25/25", reserve=600)
    for _ in range(55):
        counts.refresh(10)
        for name, rows in classes.items():
            assert counts.sizes(stratum=name)[1:] == pytest.approx([rows / 10] * 2, abs=1.5)
    assert counts.count(stratum="d", place="reserve") < 5, "the rare class took its turn"
