"""Each metric equals scikit-learn's scorer, for any estimator."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import SVC

from freshsplit import InputError
from freshsplit._model.scoring import METRICS
from freshsplit._operations.evaluate.evaluation import evaluate
from freshsplit._operations.evaluate.request import ScoreRequest
from freshsplit._store.storage import storage_at
from freshsplit._store.versions import read_snapshot
from tests.helpers import contents, examples, ids, quiet, sealed

pytestmark = [quiet, pytest.mark.filterwarnings("ignore::UserWarning:sklearn")]
FEATURES = ["u", "v"]
ESTIMATORS = [
    partial(LogisticRegression, C=1e6),
    GaussianNB,
    SVC,
    RidgeClassifier,
    partial(RandomForestClassifier, 7, random_state=0),
]
NAMES = [[0, 1], [-1, 1], ["ham", "spam"], [9, 10], [False, True], ["a", "b", "c"], [2, 10, 11]]


def points(names, seed=0, apart=1.0, width="float64", count=120):
    """A tenth of the labels are wrong, so a model of distant classes is sure and mistaken."""
    lot = np.random.default_rng(seed)
    index = np.arange(count) % len(names)
    cells = (lot.normal(size=(count, 2)) + apart * index[:, None]).astype(width)
    index = np.where(lot.random(count) < 0.1, lot.integers(len(names), size=count), index)
    return pd.DataFrame(cells, columns=FEATURES).assign(
        id=range(count), label=np.array(names)[index]
    )


def exactly(ledger, model, metric, positive=None):
    """Before rounding."""
    request = ScoreRequest("test", metric, positive)
    (found,) = evaluate(read_snapshot(storage_at(ledger.path)), {"m": model}, request, [])
    return found.metric(found.sample)


def scorer(name, names, positive):
    is_pair = len(names) == 2
    if name == "error":
        return metrics.make_scorer(metrics.zero_one_loss)
    if name in ("f1", "precision", "recall"):
        how = {"labels": None if positive is None else [positive], "zero_division": 0}
        function = getattr(metrics, f"{name}_score")
        return metrics.make_scorer(function, average="macro", pos_label=None, **how)
    if name == "average_precision" and is_pair:
        methods = ("decision_function", "predict_proba")
        return metrics.make_scorer(
            metrics.average_precision_score, response_method=methods, pos_label=positive
        )
    if name == "average_precision":  # before 1.9, the scorer of that name wants a class 1
        return metrics.make_scorer(
            lambda truth, scores: metrics.average_precision_score(truth, scores),
            response_method=("decision_function", "predict_proba"),
        )
    if name == "brier" and is_pair:
        return metrics.make_scorer(
            metrics.brier_score_loss, response_method="predict_proba", pos_label=names[1]
        )
    others = {"log_loss": "neg_log_loss", "brier": "neg_brier_score"}
    others |= {} if is_pair else {"roc_auc": "roc_auc_ovr"}
    return metrics.get_scorer(others.get(name, name))


@settings(max_examples=examples(25))
@given(
    names=st.sampled_from(NAMES),
    estimator=st.sampled_from(ESTIMATORS),
    width=st.sampled_from(["float32", "float64"]),
    apart=st.sampled_from([1.0, 6.0, 30.0]),
    side=st.integers(0, 1),
    seed=st.integers(0, 99),
)
def test_a_metric_of_classes_equals_the_scorer(names, estimator, width, apart, side, seed):
    data = points(names, seed, apart, width)
    ledger = sealed(data, Path(tempfile.mkdtemp(dir="."), "splits"), splits="50/50")
    clean = data[FEATURES], np.array(names)[np.arange(len(data)) % len(names)]
    model, test = estimator().fit(*clean), data.loc[ids(ledger)]
    positive = names[side] if len(names) == 2 else None
    for name in METRICS["classification"]:
        lacks = name in ("log_loss", "brier") or (name == "roc_auc" and len(names) > 2)
        if lacks and not hasattr(model, "predict_proba"):
            continue
        expected = abs(scorer(name, names, positive)(model, test[FEATURES], test["label"]))
        assert exactly(ledger, model, name, positive) == pytest.approx(expected, rel=1e-5), name


@pytest.mark.parametrize("width", ["float32", "float64"])
def test_a_metric_of_quantities_equals_the_scorer(width):
    data = points([0, 1], width=width).assign(label=lambda rows: rows["u"] ** 2 + rows["v"])
    ledger = sealed(data, splits="50/50")
    model, test = LinearRegression().fit(data[FEATURES], data["label"]), data.loc[ids(ledger)]
    names = {"rmse": "neg_root_mean_squared_error", "mae": "neg_mean_absolute_error", "r2": "r2"}
    assert set(names) == set(METRICS["regression"])
    for name, its in names.items():
        expected = abs(metrics.get_scorer(its)(model, test[FEATURES], test["label"]))
        assert exactly(ledger, model, name) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("model", [RandomForestClassifier(7), OneVsRestClassifier(SVC())])
@pytest.mark.parametrize("names", [["p", "q", "r"], [2, 9, 10]])
def test_a_metric_of_several_labels_equals_the_scorer(model, names):
    data = points([0, 1])
    noise = np.random.default_rng(1).normal(size=(120, 3))
    flags = data[["u", "v", "u"]].to_numpy() * [1, 1, -1] + noise > 0.3
    data["label"] = [np.array(names)[row].tolist() for row in flags]
    ledger, target = (
        sealed(data, splits="50/50"),
        MultiLabelBinarizer().fit_transform(data["label"]),
    )
    train, test = ids(ledger, "train"), ids(ledger)
    model.fit(data.loc[train, FEATURES], target[train])
    for name in set(METRICS["multilabel"]) - {"error"}:
        its = metrics.get_scorer(f"{name}_micro" if name in ("f1", "precision", "recall") else name)
        expected = its(model, data.loc[test, FEATURES], target[test])
        assert exactly(ledger, model, name) == pytest.approx(expected), name
        assert exactly(ledger, model, its) == pytest.approx(expected), name


@pytest.mark.parametrize("names", [[0, 1], ["ham", "spam"]])
def test_a_function_or_a_scorer_gets_the_probabilities_that_it_asks_for(names):
    data = points(names)
    ledger, model = sealed(data, splits="50/50"), LogisticRegression()
    test = data.loc[ids(ledger)]
    chances = model.fit(data[FEATURES], data["label"]).predict_proba(test[FEATURES])[:, 1]

    def mean_chance(labels, probabilities):
        return probabilities.mean()

    functions = [metrics.roc_auc_score, partial(metrics.roc_auc_score, max_fpr=0.2)]
    for function in [*functions, metrics.log_loss, mean_chance]:
        assert exactly(ledger, model, function) == pytest.approx(function(test["label"], chances))
    for name in ("roc_auc", "neg_log_loss", "f1_macro", "matthews_corrcoef"):
        its = metrics.get_scorer(name)
        assert exactly(ledger, model, its) == pytest.approx(
            its(model, test[FEATURES], test["label"])
        )
    score = ledger.score(model, metric=metrics.get_scorer("neg_log_loss"))
    assert (score.metric, score.lower_is_better) == ("neg_log_loss", False)
    assert score.interval[0] < score.value < score.interval[1] < 0


def test_classes_never_pass_for_probabilities():
    data = points([0, 1])
    ledger, model = sealed(data), SVC().fit(data[FEATURES], data["label"])
    before, hard = contents(), data[["id"]].assign(prediction=model.predict(data[FEATURES]))
    for given_, name in [
        (model, "log_loss"),
        (model, "brier"),
        (hard, "roc_auc"),
        (hard, "log_loss"),
    ]:
        with pytest.raises(InputError, match="needs probabilities"):
            ledger.score(given_, metric=name)
    assert contents() == before


def test_tiny_probabilities_of_the_other_class_keep_their_order():
    data = points([0, 1])
    chances = np.where(data["label"] == 0, 1e-30, 1e-40)
    assert (
        sealed(data).score(data[["id"]].assign(probability_0=chances), metric="roc_auc").value == 1
    )
