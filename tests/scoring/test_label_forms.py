"""Labels as vectors of 0 and 1, as a column each, and with -1 for none."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier

import freshsplit
from freshsplit import InputError, UsageError
from tests.helpers import by_class, places, quiet, rows, run, save, sealed, start

pytestmark = quiet
FLAGS = np.array([[0, 1, 1], [1, 0, 0], [1, 0, 0], [0, 0, 0], [1, 1, 0]] * 24)
VECTORS = rows(a=120).assign(label=FLAGS.tolist())
NAMES = ["sport", "money", "art"]
COLUMNS = rows(a=120).drop(columns="label").join(pd.DataFrame(FLAGS, columns=NAMES))


@pytest.mark.parametrize(
    "written",
    [list, str, lambda row: str(np.array(row)), lambda row: [*map(bool, row)], np.float32],
)
def test_a_vector_is_a_label_for_each_position(written):
    data = VECTORS.assign(label=[written(row) for row in FLAGS.tolist()])
    ledger = start(data, splits="50/25/25")
    assert by_class(ledger) == {
        "": [12, 6, 6],
        "0": [36, 18, 18],
        "1": [24, 12, 12],
        "2": [12, 6, 6],
    }
    predictions = data[["id"]].assign(prediction=data["label"])
    assert ledger.score(predictions).value == 1
    assert ledger.score(predictions.assign(prediction=(1 - FLAGS).tolist())).value == 0
    listed = [np.flatnonzero(row).tolist() for row in FLAGS]
    assert ledger.score(predictions.assign(prediction=listed)).value == 1
    soft = (FLAGS * 0.3 + 0.1).tolist()
    assert ledger.score(predictions.assign(prediction=soft), metric="roc_auc").value == 1


def test_vectors_of_two_and_of_another_length():
    ledger = sealed(VECTORS.assign(label=[[0, 1], [1, 0]] * 60))
    wrong = VECTORS[["id"]].assign(prediction=[[1, 0], [0, 1]] * 60)
    assert ledger.score(wrong).value == 0
    with pytest.raises(InputError, match="gives 3 numbers, and the ledger has 2"):
        ledger.score(wrong.assign(prediction=FLAGS.tolist()))
    with pytest.raises(InputError, match="vector of 2 numbers"):
        ledger.add(VECTORS.assign(id=VECTORS["id"] + 200))


def test_lists_of_numbered_labels_are_no_vectors():
    data = VECTORS.assign(label=[[0, 1], [1], [0], [1, 2]] * 30)
    ledger = start(data)
    assert set(by_class(ledger)) == {"0", "1", "2"}
    assert ledger.score(data[["id"]].assign(prediction=[[0, 1]] * 120), metric="recall").value < 1
    assert ledger.score(data[["id"]].assign(prediction=data["label"])).value == 1


def test_a_column_for_each_label_is_balanced_sealed_and_scored():
    save(COLUMNS.astype({"art": bool}), "rows.csv")
    run("init rows.csv --id id --label sport --label money --label art --splits 50/25/25")
    ledger = freshsplit.open()
    assert ledger.status().splits["train"].classes == {"": 12, "art": 12, "money": 24, "sport": 36}
    assert list(pd.read_csv(ledger.export("data").files["test"])) == ["id", "x"]
    assert "label sport, money, art" in run("status").stdout
    assert ledger.score(save(COLUMNS, "right.csv"), split="test").value == 1
    assert ledger.score(COLUMNS.assign(art=0), metric="recall", positive="art").value == 0
    forest = RandomForestClassifier(9, bootstrap=False).fit(COLUMNS[["x"]], FLAGS)
    assert ledger.score(forest).value == ledger.score(forest, metric="roc_auc").value == 1
    assert ledger.audit().leaks == 0
    ledger.add(COLUMNS.assign(id=COLUMNS["id"] + 200, x=-1 - COLUMNS["x"]))
    assert ledger.verify().ok


def test_label_columns_are_no_part_of_a_row_s_content_or_generated_id():
    twins = pd.concat([COLUMNS, COLUMNS.assign(art=1 - COLUMNS["art"])]).drop(columns="id")
    ledger = freshsplit.init(save(twins, "rows.csv"), label=NAMES, sealed="none")
    seen = [set(ledger.read(name)["x"]) for name in ("train", "validation", "test")]
    assert sum(map(len, seen)) == 120
    then = places(ledger)
    shutil.rmtree("splits/values")
    assert not ledger.restore("rows.csv").missing
    assert places(ledger) == then


def test_several_label_columns_hold_only_0_and_1():
    with pytest.raises(InputError, match=r'each holds 0 or 1, but .* "money" has "much"'):
        freshsplit.init(COLUMNS.assign(money="much"), label=NAMES)
    with pytest.raises(UsageError, match="the task is regression"):
        freshsplit.init(COLUMNS, label=NAMES, task="regression")


def test_a_class_label_of_minus_one_is_missing_in_a_parquet_file_as_in_a_dataset():
    from datasets import ClassLabel, Dataset

    data = rows(a=60).assign(label=[0, 1, -1] * 20)
    dataset = Dataset.from_pandas(data).cast_column("label", ClassLabel(names=["no", "yes"]))
    dataset.to_parquet("rows.parquet")
    ledgers = [sealed(given, name) for name, given in [("a", dataset), ("b", "rows.parquet")]]
    assert places(ledgers[0]) == places(ledgers[1])
    scores = [each.score(data[["id"]].assign(prediction=data["label"].abs())) for each in ledgers]
    assert scores[0].rows == scores[1].rows
    assert scores[0].value == scores[1].value == 1


def test_only_a_ledger_that_needs_it_has_format_2():
    def formats(folder):
        return [json.loads(path.read_text())["format"] for path in sorted(Path(folder).iterdir())]

    sealed(VECTORS, "vectors")
    ledger = sealed(data := rows(a=60, b=60))
    predictions = data[["id"]].assign(prediction="a")
    for name, split in [("p", "validation"), ("q", "validation"), ("p", "test")]:
        ledger.score(predictions, name=name, split=split)
    assert (formats("vectors/versions"), formats("splits/versions")) == ([2], [1])
    assert formats("splits/looks") == [1, 1, 1]
    ledger.score(predictions, name="q", split="test")
    assert sorted(formats("splits/looks")) == [1, 1, 1, 2]


def test_the_case_of_the_label_columns_names_moves_no_row():
    flags = np.random.default_rng(0).integers(2, size=(2, 60))
    data = pd.DataFrame({"id": range(60), "x": range(60), "sport": flags[0], "money": flags[1]})
    lower, upper = (
        sealed(data.rename(columns=case), case.__name__, label=["sport", "money"])
        for case in (str.lower, str.upper)
    )
    assert places(lower) == places(upper)
    assert {"SPORT", "MONEY"} <= set(upper.status().splits["train"].classes)
