"""Small inputs that other splitters get wrong."""

from pathlib import Path

import pandas as pd
import pytest

from freshsplit import FreshsplitWarning, InputError, UsageError
from tests.helpers import by_class, contents, places, rows, save, sizes, start, write


def test_case_1_a_class_of_one_row_goes_to_train_and_is_named():
    with pytest.warns(FreshsplitWarning, match=r'"c" \(1 row\)'):
        ledger = start(rows(a=4, b=4, c=1), splits="50/25/25")
    assert by_class(ledger) == {"a": [2, 1, 1], "b": [2, 1, 1], "c": [1, 0, 0]}


def test_case_2_a_class_reaches_every_split_when_it_has_rows_enough():
    ledger = start(rows(a=97, b=3), splits="80/10/10")
    assert by_class(ledger) == {"a": [79, 9, 9], "b": [1, 1, 1]}


def test_case_3_empty_labels_are_one_class_and_are_counted():
    data = rows(a=20)
    data["label"] = [None] * 4 + [""] * 2 + [" "] * 2 + ["a"] * 12
    with pytest.warns(FreshsplitWarning, match="empty in 8 rows"):
        ledger = start(data, splits="50/25/25")
    assert by_class(ledger) == {"": [4, 2, 2], "a": [6, 3, 3]}


@pytest.mark.parametrize("counts", [[70, 15, 15], [86, 7, 7]])
def test_case_4_whole_percentages_of_100_rows_are_exact(counts):
    splits = "/".join(map(str, counts))
    for seed in range(5):
        assert sizes(start(rows(a=53, b=36, c=11), f"s{seed}", splits=splits, seed=seed)) == counts


def test_case_5_shares_add_up_in_spite_of_floating_point():
    shares = {"train": 0.7, "validation": 0.2, "test": 0.1}
    assert sizes(start(rows(a=100), "dict", splits=shares)) == [70, 20, 10]
    assert sizes(start(rows(a=100), "text", splits="0.7/0.2/0.1")) == [70, 20, 10]
    with pytest.raises(UsageError, match=r"add up to 1\.1"):
        start(rows(a=100), splits="0.7/0.2/0.2")
    with pytest.raises(UsageError, match=r"add up to 110%"):
        start(rows(a=100), splits={**shares, "test": 0.2})


def test_case_6_no_split_is_empty():
    assert sizes(start(rows(a=6), "six", splits="80/10/10")) == [4, 1, 1]
    with pytest.raises(InputError, match="2 rows cannot fill 3 splits"):
        start(rows(a=2), splits="80/10/10")


@pytest.mark.parametrize("id", ["id", None])
def test_case_17_the_order_of_rows_does_not_matter(id):
    data = rows(a=40, b=21)
    one = start(data, "one", id=id)
    other = start(data.sample(frac=1, random_state=0), "other", id=id)
    assert places(one) == places(other)


def test_case_18_an_id_is_one_id_in_any_format():
    ledger = start(save(rows(a=20), "first.parquet"))
    change = ledger.add(write("second.csv", 'id,x,label\n"11",1.375,a\n20,0,a\n'))
    assert (change.added, change.skipped) == (1, 1)
    assert list(ledger.assignments()["id"]).count("11") == 1


@pytest.mark.parametrize("second", ["csv", "parquet"])
def test_case_20_a_second_export_leaves_nothing_of_the_first(second):
    ledger = start(save(rows(a=40), "first.csv"))
    ledger.export("out")
    assert ledger.add(rows(40, a=40)).splits["test"].passed_down
    ledger.export("out", format=second)
    files = sorted(Path("out").glob("[!.]*"))
    assert [file.name for file in files] == [
        f"{n}.{second}" for n in ("test", "train", "validation")
    ]
    read = getattr(pd, f"read_{second}")
    assert {str(id): file.stem for file in files for id in read(file)["id"]} == places(ledger)


@pytest.mark.parametrize(
    "make",
    [
        lambda: write("nothing.csv", ""),
        lambda: write("header.csv", "id,x,label\n"),
        lambda: write("blank.csv", "\n\n  \n"),
        lambda: write("separators.csv", "id,x,label\n,,\n,,\n"),
        lambda: write("blank.jsonl", "\n\n"),
        lambda: save(rows(), "schema.parquet"),
        lambda: Path("folder").mkdir() or "folder",
        rows,
        pd.DataFrame,
    ],
)
def test_case_21_no_rows_is_an_error(make):
    ledger, nothing = start(rows(a=8), "full"), make()
    before = contents()
    with pytest.raises(InputError, match="no rows"):
        start(nothing)
    with pytest.raises(InputError, match="no rows"):
        ledger.add(nothing)
    assert contents() == before
