"""Nothing that spells out the label leaves with a sealed split."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import freshsplit
from freshsplit import FreshsplitWarning, UsageError
from tests.helpers import contents, ids, quiet, rows, save, sealed

DATA = rows(a=90).assign(label=[0, 1, 2] * 30)
NAMES = DATA["label"].map({0: "cat", 1: "dog", 2: "guinea pig"})
CODES = DATA["label"].map({0: "n0144", 1: "n0153", 2: "n0167"})
NUMBERS = DATA["id"].astype(str)
TELLING = {
    "a name": {"said": NAMES},
    "another number": {"said": DATA["label"] * 10 + 5},
    "a name with a slip": {"said": NAMES.mask(DATA["id"] == 4, "cat")},
    "a name that one class lacks": {"said": NAMES.where(DATA["label"] > 0)},
    "a folder": {"said": "/data/" + CODES + "/" + NUMBERS + ".png"},
    "a folder on Windows": {"said": "C:\\pets\\" + DATA["label"].astype(str) + "\\" + NUMBERS},
    "a file's name": {"said": NAMES + "." + NUMBERS + ".jpg"},
    "a code": {"said": NUMBERS + "_" + CODES},
    "one-hot columns": pd.get_dummies(NAMES, drop_first=True),
}


@pytest.mark.parametrize("case", TELLING)
def test_a_column_that_spells_out_the_label_is_kept_back(case):
    ledger = sealed(DATA.assign(**TELLING[case]))
    with pytest.warns(FreshsplitWarning, match="spelled out by"):
        assert list(ledger.read("test")) == ["id", "x"]


@quiet
@pytest.mark.parametrize("format", ["csv", "jsonl", "parquet", "xlsx"])
def test_it_stays_in_the_open_splits_and_comes_with_unsealing(format):
    ledger = sealed(DATA.assign(said=NAMES), reserve=9)
    files = ledger.export("data", format=format, with_reserve=True).files
    has = {place: "said" in freshsplit.split(file)[0] for place, file in files.items()}
    assert has == {"train": True, "validation": True, "test": False, "reserve": False}
    both = ledger.read(["validation", "test"]).set_index("id")
    assert sorted(both.index[both["said"].isna()]) == ids(ledger)
    assert ledger.read("test", unseal=True)["said"].notna().all()


def test_a_model_gets_it_only_by_name():
    ledger = sealed(DATA.assign(said=DATA["label"]))
    ledger.score(lambda given: [int("said" in given)] * len(given), name="spy", split="test")
    assert ledger.score(lambda given: [0] * len(given), name="spy", split="test").repeated
    assert ledger.score(lambda said: said, features="said", split="test").value == 1
    fitted = type("Fitted", (), {"feature_names_in_": ["said"], "predict": print})()
    with pytest.raises(UsageError, match="spells it out"):
        ledger.score(fitted, split="test")


def test_features_that_merely_predict_well_stay():
    lot = np.random.default_rng(0)
    features = {
        "strong": DATA["label"].mask(DATA["id"] < 9, lot.integers(3, size=90)),
        "feathers": DATA["label"] == 2,
        "finer": DATA["id"] % 6,
        "prose": NAMES + " sat on mat " + NUMBERS,
        "path": "pets/" + NUMBERS + ".png",
    }
    assert list(sealed(DATA.assign(**features)).read("test")) == ["id", "x", *features]


def test_a_copy_of_a_quantity_is_kept_back():
    amounts = np.random.default_rng(0).normal(size=90)
    ledger = sealed(DATA.assign(label=amounts, again=amounts.astype("float32"), near=amounts + 0.1))
    with pytest.warns(FreshsplitWarning, match='"again"'):
        assert list(ledger.read("test")) == ["id", "x", "near"]


@quiet
def test_an_id_that_spells_out_the_label_gets_a_stand_in_that_score_knows():
    data = DATA.assign(id=NAMES + "_" + NUMBERS)
    ledger = sealed(data)
    test = pd.read_csv(ledger.export("data", format="csv").files["test"])
    assert not test["id"].str.contains("cat|dog|pig").any()
    labels = test["x"].map(data.set_index("x")["label"])
    assert not labels.is_monotonic_increasing
    assert ledger.score(test.assign(prediction=labels), split="test", name="m").value == 1
    assert ledger.score(data.assign(prediction=data["label"]), split="test", name="m").repeated


def pictures():
    for number in range(20):
        path = Path("pets", ["cat", "dog"][number % 2], f"{number}.png")
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.new("L", (4, 4), number).save(path)
    return sorted(Path("pets").glob("*/*"))


def tells_nothing(paths):
    """And each is still its picture."""
    shades = [Image.open(path).getpixel((0, 0)) for path in paths]
    names = [Path(path).resolve().parts[-2:] for path in paths]
    return len(set(shades)) == len(paths) > 0 and all(
        folder not in ("cat", "dog") and name.startswith("sealed-") for folder, name in names
    )


@pytest.mark.parametrize("as_table", [False, True])
def test_the_files_of_a_sealed_split_come_as_copies_with_other_names(as_table):
    paths = pictures()
    table = pd.DataFrame({"path": map(str, paths), "label": [path.parent.name for path in paths]})
    given = {"data": save(table, "pets.csv"), "label": "label"} if as_table else {"data": "pets"}
    ledger = freshsplit.init(**given)
    assert tells_nothing(ledger.read("test")["path"])
    assert Path(ledger.read("train")["path"][0]).parent.name in ("cat", "dog")
    for _ in range(2):
        assert tells_nothing(pd.read_csv(ledger.export("data", format="csv").files["test"])["path"])

    def model(rows):
        assert tells_nothing(rows["path"])
        return [["cat", "dog"][Image.open(path).getpixel((0, 0)) % 2] for path in rows["path"]]

    assert ledger.score(model, split="test").value == 1


@pytest.mark.parametrize("has_bytes", [False, True])
def test_the_pictures_of_a_dataset_lose_their_paths(has_bytes):
    import datasets

    paths = pictures()
    cells = [
        {"path": str(p.absolute()), "bytes": p.read_bytes() if has_bytes else None} for p in paths
    ]
    features = {"image": datasets.Image(), "label": datasets.ClassLabel(names=["cat", "dog"])}
    given = {"image": cells, "label": [path.parent.name for path in paths]}
    dataset = datasets.Dataset.from_dict(given).cast(datasets.Features(features))
    ledger = freshsplit.init(dataset, label="label")
    test = ledger.read("test", frame="datasets")
    assert test[0]["image"].size == (4, 4)
    for format in ("parquet", "csv", "jsonl"):
        file = ledger.export("data", format=format).files["test"]
        shown = (
            str(pd.read_parquet(file).to_dict()) if format == "parquet" else Path(file).read_text()
        )
        assert "sealed-" in shown
        assert "pets" not in shown
    assert bool(contents("data/.sealed")) != has_bytes
