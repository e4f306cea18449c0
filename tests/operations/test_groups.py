from itertools import product

import numpy as np
import pandas as pd
import pytest

from freshsplit import FreshsplitWarning
from tests.helpers import (
    by_class,
    grouped,
    moved,
    places,
    quiet,
    reasons,
    rows,
    sizes,
    start,
    values,
)

workflows = pytest.mark.parametrize("workflow", ["dump", "waterfall", "hybrid"])


def uneven(count, seed, start=0):
    lot = np.random.default_rng(seed)
    lengths = 1 + lot.lognormal(1.5, 0.8, count).astype(int)
    mixes = lot.dirichlet([1.8, 0.9, 0.3], count)
    groups = (lot.choice(list("abc"), n, p=mix) for n, mix in zip(lengths, mixes, strict=True))
    return grouped(*groups, start=start)


def crossed(pairs, start=0):
    users, items = zip(*pairs, strict=True)
    return rows(start, a=len(users)).assign(user=users, item=items)


def shares(counts):
    return np.array(counts) / sum(counts)


def is_apart(ledger, column):
    found = values(ledger, column)
    return sum(map(len, found)) == len(set().union(*found))


@workflows
def test_sizes_classes_and_group_sizes_stay_even_as_batches_come(workflow):
    ledger = start(uneven(200, 0), group="group", splits="60/20/20", workflow=workflow)
    for batch in (1, 2, 3):
        ledger.add(uneven(80, batch, start=10_000 * batch))
        assert shares(sizes(ledger)) == pytest.approx([0.6, 0.2, 0.2], abs=0.005)
    for counts in by_class(ledger).values():
        assert shares(counts) == pytest.approx([0.6, 0.2, 0.2], abs=0.015)
    groups = [split.groups["group"] for split in ledger.status().splits.values()]
    assert shares(groups) == pytest.approx([0.6, 0.2, 0.2], rel=0.15)
    assert is_apart(ledger, "group")


@quiet
@workflows
def test_new_rows_join_their_group_however_it_is_spelled(workflow):
    ledger = start(grouped(*["aaaa"] * 8), group="group", workflow=workflow)
    names = [found[0] for found in values(ledger, "group")]
    change = ledger.add(rows(100, a=4).assign(group=[f" {n.upper()}" for n in (names[0], *names)]))
    assert moved(change) == {("new", "train"): 2, ("new", "validation"): 1, ("new", "test"): 1}
    assert "group" in ledger.why(103).steps[0].reason


def test_a_refresh_passes_whole_groups_down():
    ledger = start(grouped(*["aaab"] * 50), group="group", splits="50/25/25", reserve=40)
    assert moved(ledger.refresh(rows=8)) == {
        ("reserve", "test"): 8,
        ("test", "validation"): 8,
        ("validation", "train"): 8,
    }
    assert moved(ledger.refresh(rows=1))["reserve", "test"] == 4
    assert is_apart(ledger, "group")


def test_the_oldest_groups_can_leave_first():
    settings = {"group": "group", "workflow": "waterfall", "retire": "oldest"}
    ledger = start(grouped(*["ab"] * 40), **settings)
    ledger.add(grouped(*["ab"] * 40, start=100))
    assert ledger.read("test")["id"].min() >= 100


def test_a_row_for_train_that_shares_a_held_out_group_goes_aside():
    ledger = start(grouped(*["aaaa"] * 8), group="group")
    names = [found[0] for found in values(ledger, "group")]
    with pytest.warns(FreshsplitWarning, match="Set aside 2 rows"):
        ledger.add(rows(100, a=4).assign(group=[*names, "unseen"]), to="train")
    found = [places(ledger)[str(id)] for id in range(100, 104)]
    assert found == ["train", "aside", "aside", "train"]


def test_a_giant_group_goes_to_train_and_is_explained():
    with pytest.warns(FreshsplitWarning, match="out of reach.*largest of 11 groups has 180 of 200"):
        ledger = start(grouped("a" * 180, *["aa"] * 10), group="group", splits="50/25/25")
    assert sizes(ledger) == [180, 10, 10]


def test_a_class_in_one_group_goes_to_train_and_is_named():
    with pytest.warns(FreshsplitWarning, match=r'Too few groups .* "b" \(in 1 group\)'):
        ledger = start(grouped("bbbb", *["aaaa"] * 39), group="group")
    assert by_class(ledger) == {"a": [76, 40, 40], "b": [4, 0, 0]}


@quiet
def test_a_full_table_of_users_by_items_keeps_about_as_much_as_can_be_kept():
    table = crossed([(user, item) for user in range(60) for item in range(40)])
    ledger = start(table, group=["user", "item"], splits="50/25/25")
    most = 2400 / np.sqrt([0.5, 0.25, 0.25]).sum() ** 2
    assert sum(sizes(ledger)) > 0.95 * most
    assert shares(sizes(ledger)) == pytest.approx([0.5, 0.25, 0.25], abs=0.03)
    assert reasons(ledger) == {"bridge": 2400 - sum(sizes(ledger))}
    assert is_apart(ledger, "user")
    assert is_apart(ledger, "item")


@quiet
def test_communities_are_found_so_that_few_rows_cross():
    lot = np.random.default_rng(0)
    users = lot.integers(400, size=4000)
    items = np.where(lot.random(4000) < 0.02, lot.integers(8, size=4000), users // 50) * 30
    table = crossed(list(zip(users, items + lot.integers(30, size=4000), strict=True)))
    ledger = start(table, group=["user", "item"], splits="50/25/25")
    assert reasons(ledger)["bridge"] < 400
    assert shares(sizes(ledger)) == pytest.approx([0.5, 0.25, 0.25], abs=0.03)


def test_nested_groups_put_nothing_aside():
    data = grouped(*["ab"] * 24).assign(site=lambda frame: frame["id"] // 6)
    ledger = start(data, group=["group", "site"])
    assert list(map(len, values(ledger, "site"))) == [4, 2, 2]
    assert ledger.status().aside == 0


@quiet
def test_a_new_patient_at_two_sites_keeps_the_larger_part():
    data = grouped(*["ab"] * 24).assign(site=lambda frame: frame["id"] // 4)
    ledger = start(data, group=["group", "site"], workflow="dump")
    low, _, high = (found[0] for found in values(ledger, "site"))
    change = ledger.add(rows(100, a=4).assign(group="new", site=[low, high, high, high]))
    assert moved(change) == {("new", "test"): 3, ("new", "aside"): 1}


@quiet
def test_counts_are_met_by_the_rows_that_a_cut_leaves():
    table = crossed(np.random.default_rng(0).integers(100, size=(4000, 2)))
    ledger = start(table, group=["user", "item"], splits="train,validation=200,test=200")
    assert sizes(ledger)[1:] == pytest.approx([200, 200], rel=0.1)


@quiet
@pytest.mark.parametrize("seed", range(4))
def test_with_few_groups_no_other_placing_is_clearly_nearer_in_both_size_and_mix(seed):
    data = uneven(9, seed)
    table = pd.crosstab(data["group"], data["label"]).to_numpy()

    def misses(counts):
        held = counts.sum(axis=-1, keepdims=True)
        mix = np.abs(counts / np.maximum(held, 1) - shares(table.sum(axis=0))).max(axis=(-2, -1))
        return np.abs(held[..., 0] / len(data) - [0.5, 0.25, 0.25]).max(axis=-1), mix

    every = np.eye(3)[list(product(range(3), repeat=9))].transpose(0, 2, 1) @ table
    found = np.array(list(by_class(start(data, group="group")).values())).T
    size, mix = misses(found)
    in_size, in_mix = misses(every[(every[:, found > 0] > 0).all(axis=1)])
    assert in_mix[in_size <= size].min() > mix - 0.01
