import pickle
from itertools import pairwise

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_val_score

import freshsplit
from freshsplit import FreshsplitWarning, InputError, LedgerError, UsageError
from tests.helpers import daily, examples, grouped, ids, quiet, rows, sealed, sentences, wear

pytestmark = quiet
OPEN = ["train", "validation"]


def folds(ledger, count=None, at=None):
    """The rows that each fold trains on and holds out."""
    cv = ledger.cv(count, at=at)
    data = ledger.read(cv.splits, at=at)
    return [(data.iloc[train], data.iloc[held]) for train, held in cv.split(data)]


def fold_of(ledger, count, at=None):
    found = folds(ledger, count, at)
    return {id: number for number, (_, held) in enumerate(found) for id in held["id"]}


def spread(found, column, value=None):
    counts = [len(held) if value is None else (held[column] == value).sum() for _, held in found]
    return max(counts) - min(counts)


def test_without_a_number_it_gives_train_and_validation():
    ledger = sealed(rows(a=60, b=40))
    ledger.add(rows(100, a=20, b=20))
    ((train, held),) = folds(ledger)
    assert (sorted(train["id"]), sorted(held["id"])) == (ids(ledger, "train"), ids(ledger, OPEN[1]))


@pytest.mark.parametrize("count", [None, 4])
@pytest.mark.parametrize("routing", [False, True])
def test_it_works_in_a_search_and_in_cross_val_score(count, routing):
    ledger = sealed(rows(a=100, b=100))
    data, cv = ledger.read(OPEN), ledger.cv(count)
    with sklearn.config_context(enable_metadata_routing=routing):
        search = clone(GridSearchCV(LogisticRegression(), {"C": [1e-9, 1]}, cv=cv))
        search.fit(data[["x"]], data["label"])
        scores = cross_val_score(LogisticRegression(), data[["x"]], data["label"], cv=cv)
    assert search.n_splits_ == len(scores) == (count or 1)
    assert scores.min() > 0.9
    assert wear(ledger).looks == 0
    assert ledger.score(search, name="tuned", split="test").value > 0.9


def test_a_saved_search_holds_no_rows_and_still_splits():
    ledger = sealed(rows(a=2000, b=2000))
    saved, data = pickle.dumps(ledger.cv(3)), ledger.read(OPEN)
    assert len(saved) < 1000
    model, cv = LogisticRegression(), pickle.loads(saved)
    assert len(cross_val_predict(model, data[["x"]], data["label"], cv=cv)) == len(data)


@settings(max_examples=examples(6))
@given(st.lists(st.tuples(*[st.integers(0, 25)] * 3), min_size=1, max_size=3), st.integers(2, 6))
def test_classes_stay_even_and_no_row_changes_its_fold(tmp_path_factory, batches, count):
    ledger = sealed(rows(a=30, b=9, c=3), tmp_path_factory.mktemp("cv") / "splits")
    before = fold_of(ledger, count)
    for number, (a, b, c) in enumerate(batches, start=1):
        ledger.add(rows(100 * number, a=a + 1, b=b, c=c))
        now, found = fold_of(ledger, count), folds(ledger, count)
        assert before.items() <= now.items()
        assert sorted(now) == sorted(ids(ledger, "train") + ids(ledger, "validation"))
        assert all(len(train) + len(held) == len(now) for train, held in found)
        assert max(spread(found, "label", name) for name in "abc") <= 1
        before = now


def test_corrections_removals_and_returns_move_no_row():
    data = rows(a=60, b=60)
    ledger = sealed(data, reserve=10)
    ledger.add(rows(200, a=30, b=30))
    before, gone = fold_of(ledger, 4), ids(ledger, "train")[:15]
    ledger.remove(gone)
    ledger.add(data[data["id"].isin(ids(ledger, "train")[:20])].assign(label="b"), update=True)
    ledger.refresh(rows=5)
    assert {id: before[id] for id in before if id not in gone}.items() <= fold_of(ledger, 4).items()
    ledger.add(data[data["id"].isin(gone)])
    assert before.items() <= fold_of(ledger, 4).items()
    assert fold_of(ledger, 4, at=2) == before


def test_later_rows_fill_the_fold_that_a_removal_has_thinned():
    ledger = sealed(rows(a=200))
    ledger.remove([id for id, fold in fold_of(ledger, 3).items() if fold == 0][:20])
    ledger.add(rows(500, a=60))
    assert spread(folds(ledger, 3), "id") <= 1


def test_a_purge_moves_few_rows():
    ledger = sealed(rows(a=300, b=300))
    before = fold_of(ledger, 5)
    ledger.remove(ids(ledger, "train")[0], purge=True)
    assert sum(before[id] != fold for id, fold in fold_of(ledger, 5).items()) < 10


def test_the_order_of_rows_does_not_matter_and_the_seed_does():
    data = grouped(*["aab", "b", "ab", "a", "bbba"] * 12)
    one, shuffled, other = (
        fold_of(sealed(frame, name, group="group", seed=seed), 3)
        for frame, name, seed in ((data, "one", 0), (data[::-1], "two", 0), (data, "three", 1))
    )
    assert one == shuffled
    assert any(other[id] != one[id] for id in one.keys() & other.keys())


def test_an_upgrade_moves_no_row():
    ledger = sealed(grouped(*["aab", "b", "ab", "a", "a", "b"] * 2), group="group")
    ledger.add(grouped(*["ab", "a", "b"] * 2, start=50))
    assert (
        "".join(str(fold) for _, fold in sorted(fold_of(ledger, 3).items()))
        == "0002221201102121100"
    )


def test_groups_and_duplicates_stay_whole_and_in_their_folds():
    data = grouped(*["aaab", "ab", "b", "aaaaabb", "a"] * 20)
    data["x"] = data["id"].where(data["id"] % 40 > 0, 0)
    ledger = sealed(data, group="group")
    before = fold_of(ledger, 4)
    assert spread(folds(ledger, 4), "label", "b") <= 2
    ledger.add(rows(1000, a=50, b=50).assign(group=[f"g{n * 2}" for n in range(100)]))
    for train, held in folds(ledger, 4):
        assert set(train["group"]).isdisjoint(held["group"])
        assert set(train["x"]).isdisjoint(held["x"])
    assert before.items() <= fold_of(ledger, 4).items()


def test_a_row_that_ties_two_folds_together_makes_them_one_unit():
    ledger = sealed(grouped(*["ab"] * 40), group="group")
    fold, train = fold_of(ledger, 2), ledger.read("train")
    first, second = (train[train["id"].map(fold) == number].iloc[0] for number in (0, 1))
    ledger.add(rows(900, a=1).assign(group=first["group"], x=second["x"]))
    now = fold_of(ledger, 2)
    assert now[900] == now[first["id"]] == now[second["id"]]
    assert sum(now[id] != fold[id] for id in fold) == 2


def test_near_duplicates_share_a_fold():
    texts = sentences(60)
    data = rows(a=120).assign(x=texts + [f"{text} indeed" for text in texts])
    fold = fold_of(sealed(data, duplicates="near"), 5)
    assert all(fold[id] == fold[id % 60] for id in fold)


def test_several_labels_are_each_balanced():
    drawn = np.random.default_rng(0).random((400, 4)) < [0.5, 0.3, 0.1, 0.04]
    data = rows(a=400).assign(label=[[n for n in range(4) if line[n]] for line in drawn])
    found = folds(sealed(data), 4)
    counts = np.array(
        [np.bincount(held["label"].explode().dropna().astype(int)) for _, held in found]
    )
    assert np.ptp(counts, axis=0).max() <= 3
    assert spread(found, "id") <= 3


def test_rows_for_training_only_are_never_held_out_nor_trained_on_beside_their_group():
    ledger = sealed(grouped(*["ab"] * 30), group="group")
    source = ledger.read("train").iloc[0]
    ledger.add(rows(900, a=2).assign(group=[source["group"], "new"]), to="train")
    for train, held in folds(ledger, 3):
        assert held["id"].max() < 900
        assert 901 in train["id"].values
        assert (900 in train["id"].values) == (source["id"] in train["id"].values)


def test_by_time_each_fold_follows_its_training_rows_after_the_gap():
    days = daily("2024-01-01", "2024-12-31")
    data = pd.concat([days, days.assign(id=days["id"] + 1000)])
    found = folds(sealed(data, time="day", gap="7d"), 4)
    times = [[pd.to_datetime(part["day"]) for part in fold] for fold in found]
    assert all((held.min() - train.max()).days > 7 for train, held in times)
    assert all(train.min() == pd.Timestamp("2024-01-01") for train, _ in times)
    assert all(a[1].max() < b[1].min() for a, b in pairwise(times))
    assert all(set(held["day"].value_counts()) == {2} for _, held in found)


def test_origins_stay_put_as_the_days_go_on():
    ledger = sealed(daily("2024-01-01", "2024-08-31"), time="day", splits="80/10/10")
    ledger.add(daily("2024-09-01", "2024-10-10", start=500))
    before, now = ([held["day"].min() for _, held in folds(ledger, 4, at)] for at in (1, 2))
    assert now[:-1] == before[1:]
    assert now[-1] > before[-1]


def test_with_durations_the_folds_are_periods_like_validation():
    ledger = sealed(
        daily("2024-01-01", "2024-08-31"), time="day", splits="train,validation=1mo,test=1mo"
    )
    spans = [(held["day"].min(), held["day"].max()) for _, held in folds(ledger, 2)]
    assert spans == [("2024-06-01", "2024-06-30"), ("2024-07-01", "2024-07-31")]
    with pytest.raises(InputError, match="only 6 of 7 folds"):
        folds(ledger, 7)


def test_by_time_a_fold_holds_out_only_new_groups():
    data = daily("2024-01-01", "2024-12-31")
    data["group"] = (data["id"] // 10).where(data["id"] % 3 > 0, 0)
    for train, held in folds(sealed(data, time="day", group="group"), 3):
        assert len(held)
        assert set(train["group"]).isdisjoint(held["group"])


@pytest.mark.parametrize("more", [{"splits": "80/20"}, {"sealed": "validation"}])
def test_without_an_open_validation_split_the_folds_are_of_train(more):
    ledger = sealed(rows(a=50, b=50), **more)
    assert sorted(fold_of(ledger, 3)) == ids(ledger, "train")
    with pytest.raises(UsageError, match=r"no open validation split.*\n.*cv\(5\)"):
        ledger.cv()


@pytest.mark.parametrize("count", [1, 0, 2.5, "3", True])
def test_the_number_of_folds_is_checked(count):
    with pytest.raises(UsageError, match="whole number from 2"):
        sealed(rows(a=20)).cv(count)


def test_too_few_units_are_refused():
    ledger = sealed(grouped(*["aabb"] * 4), group="group")
    with pytest.raises(InputError, match="only 3 of 4 folds"):
        folds(ledger, 4)
    with pytest.raises(InputError, match="12 rows cannot fill"):
        folds(ledger, 10**9)


@pytest.fixture
def ledger():
    """Sorted by class, and with validation as large as test, so y and the size tell nothing."""
    return sealed(rows(a=100, b=100).assign(text=sentences(200, words=2)))


SHAPES = {
    "frame": lambda data: data,
    "index": lambda data: data.set_index("id")["text"],
    "columns": lambda data: data[["x"]],
    "series": lambda data: data["text"],
    "list": lambda data: data["text"].tolist(),
    "array": lambda data: data[["x"]].to_numpy(),
    "float32 array": lambda data: data[["x"]].to_numpy(dtype="float32"),
    "nested list": lambda data: data[["x"]].to_numpy().tolist(),
    "polars": lambda data: pl.from_pandas(data[["x", "text"]]),
}
REWORKED = {
    "scaled": lambda data: data[["x"]] * -0.37 + 0.001,
    "float32": lambda data: data[["x"]].astype("float32"),
    "clipped": lambda data: data[["x"]].clip(5, 20),
    "upper": lambda data: data["text"].str.upper(),
    "sparse": lambda data: csr_array(data[["x"]].to_numpy()),
    "tensor": lambda data: np.zeros((len(data), 2, 2)),
    "text ids": lambda data: data.astype(str),
}


def test_the_rows_may_come_in_any_shape(ledger):
    data, cv = ledger.read(OPEN), ledger.cv(3)
    expected = [held.tolist() for _, held in cv.split(data)]
    for name, shape in (SHAPES | REWORKED).items():
        found = cv.split(shape(data), (data["label"] == "a").to_numpy())
        assert [held.tolist() for _, held in found] == expected, name


def test_sealed_rows_are_refused_in_any_shape(ledger):
    cv = ledger.cv()
    for splits in (["train", "test"], [*OPEN, "test"]):
        data = ledger.read(splits, unseal=True)
        for shape in SHAPES.values():
            with pytest.raises(InputError, match="sealed"):
                cv.split(shape(data), data["label"])
    with pytest.raises(InputError, match="X holds rows of test"):
        GridSearchCV(LogisticRegression(), {}, cv=cv).fit(data[["id", "x"]], data["label"])


def test_rows_that_cannot_be_checked_get_a_warning(ledger, recwarn):
    data, cv = ledger.read(["train", "test"], unseal=True), ledger.cv()
    for features in (data[["x"]].to_numpy() * 0.37, data["text"].str.upper()):
        with pytest.warns(FreshsplitWarning, match="Nothing but their number"):
            cv.split(features, data["label"])
    mixed = sealed(rows(a=200).assign(label=np.random.default_rng(0).integers(0, 2, 200)), "mixed")
    recwarn.clear()
    mixed.cv().split(np.zeros((150, 1)), mixed.read(OPEN)["label"].to_numpy())
    assert not recwarn


def test_codes_are_not_taken_for_a_column_with_the_same_numbers():
    data = rows(a=300).assign(hour=np.arange(300) % 24, land=[f"c{n * 7 % 22}" for n in range(300)])
    ledger = sealed(data.assign(blob=b"\xff"))
    codes = ledger.read(OPEN)["land"].astype("category").cat.codes
    for features in (codes.to_numpy()[:, None], codes.to_frame("code")):
        assert len(list(ledger.cv(3).split(features))) == 3
    with pytest.raises(InputError, match="another order"):
        ledger.cv(3).split(ledger.read(OPEN)[["x"]].to_numpy()[::-1])


def test_no_fold_by_time_is_left_empty_by_missing_labels():
    data = daily("2024-01-01", "2024-12-31")
    ledger = sealed(data.assign(label=data["label"].where(data["id"] < 150)), time="day")
    assert all(len(held) for _, held in ledger.cv(3).split(ledger.read(OPEN).dropna()))


def test_a_split_that_has_been_sealed_since_is_refused(ledger):
    data, cv = ledger.read(OPEN), ledger.cv()
    ledger.set(sealed="validation")
    with pytest.raises(LedgerError, match="validation has been sealed"):
        cv.split(data)
    with pytest.raises(UsageError, match="X cannot be a dict"):
        ledger.cv(2).split({"train": data})


def test_a_search_that_was_refitted_on_validation_is_refused_there(ledger):
    data = ledger.read(OPEN)
    search = GridSearchCV(LogisticRegression(), {}, cv=ledger.cv()).fit(data[["x"]], data["label"])
    with pytest.raises(UsageError, match="refitted on validation"):
        ledger.score(search, name="tuned")


def test_another_order_needs_the_ids(ledger):
    data, cv = ledger.read(OPEN).sample(frac=1, random_state=0), ledger.cv()
    ((_, held),) = cv.split(data.set_index("id")[["x"]])
    assert sorted(data["id"].iloc[held]) == ids(ledger, "validation")
    for features, target in (
        (data[["x"]], None),
        (data[["x"]] * 0.37, None),
        (REWORKED["sparse"](data), data["label"].tolist()),
    ):
        with pytest.raises(InputError, match=r"(?s)another order.*set_index"):
            cv.split(features, target)


def test_rows_that_do_not_match_are_refused(ledger):
    data, cv = ledger.read(OPEN), ledger.cv(2)
    for fault, wrong in {
        "lacks 3 of the 150 rows": data[3:],
        "repeats 2 rows": pd.concat([data, data[:2]]),
        "150 rows with other ids": data.assign(id=data["id"] + 1000),
        "147 rows, and not 150": data[3:][["x"]],
    }.items():
        with pytest.raises(InputError, match=fault):
            cv.split(wrong)


def test_it_keeps_to_its_version(ledger):
    data, cv = ledger.read(OPEN), ledger.cv(2)
    ledger.add(rows(500, a=40).assign(text="new"))
    assert len(list(cv.split(data))) == 2
    with pytest.raises(InputError, match=r"(?s)not match train and validation of version 1.*at=1"):
        cv.split(ledger.read(OPEN))


def test_rows_without_a_label_may_be_dropped():
    given = rows(a=50, b=50).assign(label=["a", "b", "a", None] * 25)
    ledger = sealed(
        given.assign(split=["train", "validation", "train", "test", "train"] * 20),
        split_column="split",
    )
    data = ledger.read(OPEN).dropna()
    by_id, by_order = (ledger.cv().split(each, data["label"]) for each in (data, data[["x"]]))
    assert next(by_id)[1].tolist() == (held := next(by_order)[1]).tolist()
    assert set(data["id"].iloc[held]) < set(ids(ledger, "validation"))


@pytest.mark.parametrize("id", [None, ["x", "text"]])
def test_generated_and_composite_ids_are_matched(id):
    ledger = freshsplit.init(rows(a=40).assign(text=sentences(40)), id=id)
    data = ledger.read(OPEN)[::-1]
    ((_, held),) = ledger.cv().split(data)
    assert sorted(data["id"].iloc[held]) == sorted(ledger.read("validation")["id"])
