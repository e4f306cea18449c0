from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from freshsplit._model.arguments import updated
from freshsplit._rules.aims import ROW, class_cost, size_cost
from freshsplit._rules.balance import balance
from tests import oracle
from tests.helpers import examples
from tests.rules.counts import Counts
from tests.strategies import changeable_settings

CLASSES = "abcdefg"
batches = st.dictionaries(
    st.sampled_from(CLASSES), st.integers(1, 6) | st.integers(1, 3000), min_size=1
)


@settings(max_examples=examples(300))
@given(st.data(), changeable_settings(), batches, st.lists(batches, max_size=5))
def test_balance_is_reached_whenever_it_can_be(data, chosen, first, later):
    counts = Counts(Counter(first) + Counter(a=14), **chosen)
    table = counts.table(CLASSES)
    oracle.assert_balanced(np.zeros_like(table), table, chosen["splits"], rows_may_fall=False)
    for batch in later:
        chosen = data.draw(st.just(chosen) | changeable_settings(like=chosen["splits"]))
        counts.settings = updated(counts.settings, chosen)
        before = counts.table(CLASSES)
        counts.add(batch)
        assert all(counts.sizes())
        may_fall = chosen["workflow"] != "dump"
        if not may_fall or chosen["trickle"] == "settle":
            oracle.assert_balanced(before, counts.table(CLASSES), chosen["splits"], may_fall)


@settings(max_examples=examples(150))
@given(st.data(), st.integers(2, 5))
def test_no_table_costs_less_than_the_one_found(data, splits):
    def table(entries):
        line = st.lists(entries, min_size=splits, max_size=splits)
        return data.draw(st.lists(line, min_size=2, max_size=2))

    fixed, movable = table(st.integers(0, 1)), table(st.integers(0, 1))
    asked, (sizes, _) = table(st.integers(0, 3 * ROW)), table(st.integers(0, 5 * ROW))

    def reachable(line):
        return [
            end
            for end in product(range(sum(line) + 1), repeat=splits)
            if sum(end) == sum(line) and all(np.cumsum(end) >= np.cumsum(line))
        ]

    def cost(placed):
        held = (np.array(fixed) + placed).tolist()
        return sum(
            size_cost(sizes[split], split == 0)(held[0][split] + held[1][split])
            + sum(
                class_cost(ask[split], split == 0, sum(line) >= splits, None)(line[split])
                for line, ask in zip(held, asked, strict=True)
            )
            for split in range(splits)
        )

    found = balance(fixed, movable, asked, sizes)
    options = list(product(*map(reachable, movable)))
    assert tuple(map(tuple, found)) in options
    assert cost(found) == min(map(cost, options))


def test_many_classes_do_not_pile_their_remainders_into_one_split():
    counts = Counts({str(name): 15 for name in range(200)}, splits="70/15/15")
    assert counts.sizes() == [2100, 450, 450]
    assert {rows for cell, rows in counts.by_cell.items() if cell.place == "test"} == {2, 3}


def test_rare_classes_are_made_room_for_by_the_others_in_proportion():
    rare = {str(name): 3 for name in range(40)}
    counts = Counts({"big": 660, "small": 220, **rare}, splits="80/10/10")
    assert counts.table(["big", "small", "7"]) == [[570, 45, 45], [190, 15, 15], [1, 1, 1]]


def test_sizes_outrank_a_row_of_every_class():
    counts = Counts({str(name): 4 for name in range(10)}, splits="80/10/10")
    assert counts.sizes() == [32, 4, 4]


@pytest.mark.parametrize("workflow", ["dump", "waterfall", "hybrid"])
@pytest.mark.parametrize("splits", ["50/25/25", "80/10/10"])
def test_single_rows_add_up(workflow, splits):
    """A dump cannot take a row back, so there the sizes can cost a class a second row."""
    shares = np.array(splits.split("/"), dtype=float) / 100
    counts = Counts({"a": 30, "b": 20}, splits=splits, workflow=workflow)
    for step in range(200):
        counts.add({"ab"[step % 2]: 1})
        table = np.array(counts.table("ab"))
        assert abs(table.sum(axis=0) - shares * table.sum()).max() < 1
        misses = abs(table - np.outer(table.sum(axis=1), shares))
        assert misses.max() <= (2 if workflow == "dump" else 1)
