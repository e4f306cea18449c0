"""The numbers of Raykar and Saha (2015), and of Miziuła and Milczek."""

import numpy as np
import pyarrow as pa
import pytest

import freshsplit
from tests.helpers import (
    by_class,
    daily,
    grouped,
    moved,
    places,
    quiet,
    rows,
    sizes,
    spans,
    start,
    values,
)


def test_200_rows_give_100_50_50():
    assert sizes(start(rows(a=200), label=None)) == [100, 50, 50]


def test_one_large_class_and_nine_small_are_each_split_alike():
    small = dict.fromkeys("bcdefghij", 8)
    found = by_class(start(rows(a=128, **small)))
    assert found == {"a": [64, 32, 32], **{name: [4, 2, 2] for name in small}}


def test_a_million_rows_give_900_000_and_twice_50_000():
    ledger = freshsplit.init(pa.table({"id": np.arange(10**6)}), id="id", duplicates="ignore")
    assert ledger.assignments()["split"].value_counts().to_dict() == {
        "train": 900_000,
        "validation": 50_000,
        "test": 50_000,
    }


def test_fractions_move_exactly_those_fractions_and_no_row_twice():
    trickle = "reserve=0.5,test=0.3,validation=0.2"
    ledger = start(rows(a=280, b=120), splits="50/25/25", workflow="waterfall", trickle=trickle)
    assert moved(ledger.add(rows(400, a=140, b=60))) == {
        ("new", "reserve"): 100,
        ("new", "test"): 100,
        ("test", "validation"): 30,
        ("validation", "train"): 20,
    }
    assert by_class(ledger) == {"a": [154, 77, 119], "b": [66, 33, 51]}


def test_a_refresh_replaces_10_of_100_rows():
    ledger = start(rows(a=450), splits="50/25/25", reserve=50)
    assert moved(ledger.refresh()) == {
        ("reserve", "test"): 10,
        ("test", "validation"): 10,
        ("validation", "train"): 10,
    }


@quiet
@pytest.mark.parametrize("trickle", ["settle", "rule", "reserve=0.5,test=0.3,validation=0.2"])
def test_hybrid_is_dump_at_share_1_and_waterfall_at_share_0(trickle):
    def grown(name, **settings):
        ledger = start(rows(a=50, b=31), name, trickle=trickle, reserve=5, **settings)
        ledger.add(rows(100, a=9, b=24))
        ledger.add(rows(200, a=13, c=6))
        return places(ledger)

    dump, waterfall = grown("dump", workflow="dump"), grown("waterfall", workflow="waterfall")
    assert grown("one", workflow="hybrid", dump_share=1) == dump
    assert grown("zero", workflow="hybrid", dump_share=0) == waterfall
    assert dump != waterfall


@quiet
@pytest.mark.parametrize("institutions", [["aaaaaaabbb"] * 20, ["aaaaa", "bbbbb"] * 10])
def test_20_equal_institutions_give_10_5_5(institutions):
    ledger = start(grouped(*institutions), group="group", splits="50/25/25")
    assert list(map(len, values(ledger, "group"))) == [10, 5, 5]


def test_twelve_months_give_10_1_1():
    year = daily("2023-01-01", "2023-12-31")
    assert spans(start(year, time="day", splits="train,validation=1mo,test=1mo")) == [
        ("2023-01-01", "2023-10-31"),
        ("2023-11-01", "2023-11-30"),
        ("2023-12-01", "2023-12-31"),
    ]


def test_days_1_to_20_then_21_to_25_then_the_rest_of_every_month():
    ledger = start(daily("2023-01-01", "2023-12-31"), time="day", cycle="month", cuts="20,25")
    days = [{int(day[-2:]) for day in found} for found in values(ledger, "day")]
    assert days == [set(range(1, 21)), set(range(21, 26)), set(range(26, 32))]
    assert sizes(ledger) == [240, 60, 65]
