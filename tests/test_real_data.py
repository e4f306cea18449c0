"""Public data sets go in batch by batch, and a model trains on what comes out."""

from itertools import pairwise

import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import freshsplit
from tests.helpers import places, quiet, sizes

pytestmark = quiet
workflows = pytest.mark.parametrize("workflow", ["dump", "waterfall", "hybrid"])


def grow(files, **settings):
    ledger = freshsplit.init(files[0], **settings)
    for file in files[1:]:
        ledger.add(file)
    level = ["train", "validation", "test"].index
    for before, after in pairwise(places(ledger, at) for at in range(1, len(files) + 1)):
        assert all(level(after[id]) <= level(split) for id, split in before.items())
    status = ledger.status()
    assert all(abs(split.rows - split.target) < 1 for split in status.splits.values())
    return ledger, [pd.read_csv(file) for file in ledger.export("data").files.values()]


@workflows
def test_four_hospitals(shared, workflow):
    source = shared / "heart" / "heart_disease_uci.csv"
    files = []
    for hospital, patients in pd.read_csv(source, dtype=str).groupby("dataset", sort=False):
        files.append(f"{hospital}.csv")
        patients.to_csv(files[-1], index=False)
    ledger, (train, validation, test) = grow(files, id="id", label="num", workflow=workflow)

    whole = pd.concat([train, validation, test]).sort_values("id", ignore_index=True)
    pd.testing.assert_frame_equal(whole, pd.read_csv(source))
    assert test["dataset"].nunique() == 4
    assert not ledger.add(pd.read_csv(source)).changed
    features = ["age", "trestbps", "chol", "thalch", "oldpeak", "ca"]
    model = HistGradientBoostingClassifier(random_state=0).fit(train[features], train["num"] > 0)
    assert model.score(test[features], test["num"] > 0) > 0.65


@workflows
def test_five_videos(shared, workflow):
    files = sorted((shared / "youtube_spam").glob("*.csv"))
    ledger, (train, _, test) = grow(files, id="COMMENT_ID", label="CLASS", workflow=workflow)

    assert sum(sizes(ledger)) == 1956 - 3  # three rows are repeated whole
    model = make_pipeline(TfidfVectorizer(), LogisticRegression())
    assert model.fit(train["CONTENT"], train["CLASS"]).score(test["CONTENT"], test["CLASS"]) > 0.85


@pytest.mark.parametrize(
    ("file", "separator", "label", "count"),
    [
        ("wine/winequality-red.csv", ";", "quality", 1599),
        ("parkinsons/parkinsons_updrs.data", ",", "sex", 5875),
        ("banking77/test.csv", ",", "category", 3080),
    ],
)
def test_generated_ids_are_the_same_from_a_file_and_from_pandas(
    shared, file, separator, label, count
):
    frame = pd.read_csv(shared / file, sep=separator)
    from_file = places(freshsplit.init(shared / file, "file", label=label))
    assert len(from_file) == count
    assert places(freshsplit.init(frame, "frame", label=label)) == from_file
