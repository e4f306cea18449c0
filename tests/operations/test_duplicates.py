import pandas as pd
import pytest

from freshsplit import FreshsplitWarning
from tests.helpers import by_class, places, rows, sizes, start

SPELLINGS = [
    "Caf\u00e9 STRASSE {}",
    "cafe\u0301  stra\u00dfe {} ",
    "\uff43af\u00e9\u00a0strasse\t{}",
]


def texts(words, start=0, label="a"):
    return pd.DataFrame({"id": range(start, start + len(words)), "text": words, "label": label})


def homes(ledger, ids):
    found = places(ledger)
    return {found[str(id)] for id in ids}


def test_copies_stay_together_whatever_their_case_spaces_and_unicode_form():
    words = [spelling.format(number) for number in range(20) for spelling in SPELLINGS]
    ledger = start(texts(words + [f"single {number}" for number in range(60)]))
    assert all(len(homes(ledger, range(first, first + 3))) == 1 for first in range(0, 60, 3))
    assert sizes(ledger) == [60, 30, 30]


@pytest.mark.parametrize("workflow", ["dump", "waterfall", "hybrid"])
def test_a_later_copy_joins_the_first_and_moves_with_it(workflow):
    ledger = start(texts([f"text {number}" for number in range(40)]), workflow=workflow)
    ledger.add(texts([f"TEXT {number}" for number in range(80)], start=100))
    ledger.add(texts([f"other {number}" for number in range(80)], start=200))
    assert all(len(homes(ledger, (id, 100 + id))) == 1 for id in range(40))
    assert sizes(ledger) == [100, 50, 50]


def test_content_names_what_makes_an_example():
    data = rows(a=80).assign(text=[f"text {number // 2}" for number in range(80)])
    for name, content, parted in [("both", ["x", "text"], True), ("text", "text", False)]:
        ledger = start(data, name, content=content)
        assert any(len(homes(ledger, (id, id + 1))) > 1 for id in range(0, 80, 2)) == parted


def test_duplicates_whose_labels_disagree_are_reported_once():
    ledger = start(texts([f"text {number}" for number in range(80)], label=list("ab") * 40))
    with pytest.warns(FreshsplitWarning, match="disagree within 1 set of duplicates.* 0.* 100"):
        ledger.add(texts(["Text 0", "text 1"], start=100, label="b"))
    assert len(homes(ledger, (0, 100))) == 1
    ledger.add(texts(["new"], start=200))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (rows(a=40).drop(columns="x"), "no values beside"),
        (rows(a=40).assign(x=[0, 1, 2, 3] * 10), "only 4 different rows among 40"),
    ],
)
def test_content_that_cannot_tell_rows_apart_is_ignored_with_a_warning(data, cause):
    with pytest.warns(FreshsplitWarning, match=cause):
        ledger = start(data)
    assert ledger.status().settings["duplicates"] == "ignore"
    assert sizes(ledger) == [20, 10, 10]


def test_rows_without_content_are_not_copies_of_each_other():
    ledger = start(texts([None] * 30 + [f"text {number}" for number in range(10)]), content="text")
    assert len(homes(ledger, range(30))) == 3


@pytest.mark.parametrize("seed", range(4))
def test_a_few_duplicates_leave_sizes_and_classes_exact(seed):
    data = rows(a=300, b=80, c=20)
    data.loc[data["id"] % 10 == 1, "x"] -= 1 / 8
    ledger = start(data, splits="80/10/10", seed=seed)
    assert by_class(ledger) == {"a": [240, 30, 30], "b": [64, 8, 8], "c": [16, 2, 2]}
