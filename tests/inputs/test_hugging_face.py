import shutil

import datasets
import numpy as np
import pytest
from datasets import ClassLabel, Dataset, DatasetDict, load_dataset
from PIL import Image

import freshsplit
from freshsplit import FreshsplitWarning, InputError, UsageError
from freshsplit._inputs import outgoing
from tests.helpers import ALL, contents, ids, places, quiet, rows, sealed, sizes

NAMES = ["spam", "ham"]


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")


def dataset(start=0, names=NAMES, **classes):
    made = Dataset.from_dict(rows(start, **classes).to_dict("list"))
    return made.cast_column("label", ClassLabel(names=names))


def test_a_dataset_is_split_as_the_same_frame_is():
    frame = rows(a=30, b=30)
    given = Dataset.from_pandas(frame).shuffle(0).select(range(50)).with_format("numpy")
    same = frame[frame["id"].isin(given["id"][:])]
    ledger = sealed(given)
    assert places(ledger) == places(sealed(same, "other"))
    parts = freshsplit.split(given, id="id", label="label")
    assert [sorted(part["id"]) for part in parts] == [ids(ledger, name) for name in ALL]
    assert all(isinstance(part, Dataset) for part in parts)


def test_a_dataset_dict_comes_out_with_its_features_and_without_sealed_labels():
    given = dataset(spam=30, ham=30)
    ledger = sealed(given)
    ledger.add(dataset(100, [*NAMES, "eggs"], spam=9, ham=9, eggs=9))
    parts = ledger.read(ALL, frame="datasets")
    assert isinstance(parts, DatasetDict)
    assert list(parts.num_rows.values()) == sizes(ledger)
    assert parts["train"].features["label"].names == [*NAMES, "eggs"]
    assert parts["test"].column_names == ["id", "x"]
    first = ledger.read("train", frame="datasets", at=1)
    assert first.features == given.features
    assert first.to_list() == given.select(ids(ledger, "train", at=1)).to_list()


def test_pictures_and_lists_of_classes_come_back():
    noise = np.random.default_rng(0).integers(0, 256, (12, 4, 4), dtype=np.uint8)
    features = {"id": datasets.Value("int64"), "image": datasets.Image()}
    features["tags"] = datasets.List(ClassLabel(names=NAMES))
    cells = {"id": range(12), "image": list(map(Image.fromarray, noise)), "tags": [[0, 1]] * 12}
    given = Dataset.from_dict(cells, datasets.Features(features))
    train = freshsplit.init(given, id="id").read("train", frame="datasets")
    assert train.features == given.features
    assert all((np.array(row["image"]) == noise[row["id"]]).all() for row in train)


def test_classes_that_are_numbered_otherwise_are_refused():
    ledger, swapped = sealed(dataset(spam=20, ham=20)), dataset(100, NAMES[::-1], spam=5, ham=5)
    swapped.to_parquet("swapped.parquet")
    before = contents("splits")
    with outgoing.batch(swapped) as uploaded:
        for work in (
            lambda: ledger.add(swapped),
            lambda: ledger.add("swapped.parquet"),
            lambda: ledger.add(uploaded),
            lambda: ledger.score(swapped.rename_column("label", "prediction"), name="swapped"),
            lambda: freshsplit.audit(dataset(spam=9), swapped),
        ):
            with pytest.raises(InputError, match='0 stands for "ham", but elsewhere for "spam"'):
                work()
    with pytest.raises(InputError, match='words in "label", whose classes came as numbers'):
        ledger.add(rows(100, spam=5, ham=5))
    assert contents("splits") == before


def test_so_are_those_within_an_object():
    def nested(names):
        features = datasets.Features({"box": {"kind": ClassLabel(names=names)}})
        return Dataset.from_dict({"box": [{"kind": 0}, {"kind": 1}] * 5}, features)

    ledger = freshsplit.init(nested(NAMES), duplicates="ignore")
    with pytest.raises(InputError, match="0 stands for"):
        ledger.add(nested(NAMES[::-1]))


def test_a_parquet_export_keeps_the_features():
    given = dataset(names=["it's", "ham"], ham=20)
    sealed(given).export("data")
    assert load_dataset("data")["train"].features == given.features


@quiet
def test_minus_one_is_no_class():
    given = dataset(spam=20, ham=20).map(
        lambda row: {"label": row["label"] if row["id"] % 4 else -1}
    )
    train = sealed(given).read("train")
    assert train["label"].isna().tolist() == (train["id"] % 4 == 0).tolist()


@quiet
def test_a_column_that_has_outgrown_its_feature_comes_out_plain():
    ledger = sealed(dataset(spam=20, ham=20))
    ledger.add(rows(100, eggs=20).assign(label=7.5))
    with pytest.warns(FreshsplitWarning, match="no longer fits"):
        assert 7.5 in ledger.read("train", frame="datasets")["label"][:]


@pytest.fixture
def published():
    parts = {"test": (0, 5), "train": (100, 20), "dev": (200, 6)}
    made = {name: dataset(start, spam=n, ham=n) for name, (start, n) in parts.items()}
    return DatasetDict(
        {name: each.add_column("split", ["own"] * len(each)) for name, each in made.items()}
    )


def test_a_dataset_dict_is_adopted_and_can_be_restored(published):
    ledger = sealed(published)
    assert [ids(ledger, name) for name in ALL] == [
        published[n]["id"][:] for n in ("train", "dev", "test")
    ]
    assert ledger.status().settings["workflow"] == "dump"
    shutil.rmtree("splits/values")
    assert not ledger.restore(published).missing
    assert set(ledger.read("train")["split"]) == {"own"}
    train, _, _ = freshsplit.split(published, id="id", label="label")
    assert (train.features, train.to_list()) == (
        published["train"].features,
        published["train"].to_list(),
    )


def test_a_dict_that_is_no_split_is_refused_with_the_cure(published):
    with pytest.raises(InputError, match='key "unsupervised" names no split'):
        sealed(
            {**published, "unsupervised": published["test"].map(lambda row: {"id": -1 - row["id"]})}
        )
    with pytest.raises(UsageError, match=r'data\["train"\]'):
        sealed(DatasetDict(train=published["train"]))
    with pytest.raises(UsageError, match=r"list\(data.values"):
        sealed(published).add(published)
    named = {"recent": rows(a=10), "old": rows(100, a=30)}
    assert sizes(sealed(named, "other", splits="old,recent")) == [30, 10]


@pytest.mark.parametrize("format", ["csv", "tsv", "jsonl", "parquet"])
@pytest.mark.parametrize("names", [ALL, ["train", "test", "test2"], ["old", "dev-set", "final"]])
def test_an_export_loads_split_for_split(format, names):
    splits = f"{names[0]},{names[1]}=10,{names[2]}=12"
    ledger = sealed(rows(a=30, b=30), splits=splits, reserve=5)
    ledger.export("data", format=format, with_reserve=True)
    loaded = load_dataset("data")
    assert {name: sorted(part["id"]) for name, part in loaded.items()} == {
        name.replace("-", "_"): ids(ledger, name) for name in names
    }
    assert set(loaded[names[2]]["label"]) == {None}


@quiet
def test_class_folders_load_with_ids_and_open_labels(shared):
    ledger = freshsplit.init(shared / "grocery_images")
    ledger.export("data")
    loaded, train = load_dataset("data"), ledger.read("train")
    assert list(loaded.num_rows.values()) == sizes(ledger)
    assert loaded["train"].select_columns(["row_id", "label"]).to_list() == train[
        ["row_id", "label"]
    ].to_dict("records")
    assert set(loaded["test"]["label"]) == {None}
    assert loaded["test"][0]["image"].size == (348, 348)
