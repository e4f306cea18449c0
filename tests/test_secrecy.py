"""Nothing tells more about sealed labels than the feedback setting allows."""

import re
import shlex
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

from freshsplit import FreshsplitWarning, InputError, UsageError
from freshsplit._cli import app
from tests.helpers import contents, guesses, ids, places, quiet, rows, save, sealed, wear

DATA = rows(a=300, b=200)
SETTINGS = {"splits": "train,validation=100,test=100", "reserve": 100}
_BY_CHANCE = re.compile(r"\d{4}-\d\d-\d\d[T ][\d:.+]+|\b[0-9a-f]{64}\b")


def everything_told(data, folder, lines, monkeypatch, **settings):
    """All that some commands print, export or leave for git to publish."""
    Path(folder).mkdir()
    with monkeypatch.context() as patch:
        patch.chdir(folder)
        ledger = sealed(data, no_stratify=True, stratify="site", **SETTINGS, **settings)
        save(guesses(DATA), "good.csv")
        save(guesses(DATA, wrong=range(0, 500, 2)), "poor.csv")
        save(guesses(DATA).assign(prediction="z"), "odd.csv")
        save(guesses(DATA).head(9), "short.csv")
        hidden = data[data["id"].isin(ids(ledger) + ids(ledger, "reserve"))]
        save(hidden.assign(label="a"), "relabelled.csv")
        save(hidden.assign(label="a", id=hidden["id"] + 1000), "copies.csv")
        told = []
        for line in lines:
            for form in (line.format(ids(ledger)[0]), line.format(ids(ledger)[0]) + " --json"):
                result = CliRunner().invoke(app, shlex.split(form), catch_exceptions=False)
                told.append((form, result.exit_code, _BY_CHANCE.sub("", result.output)))
        told += [
            (path.name, text)
            for path, text in sorted(contents("out").items())
            if path.suffix == ".csv"
        ]
        looks = (_BY_CHANCE.sub("", path.read_text()) for path in Path("splits/looks").iterdir())
        return [*told, sorted(looks)]


@quiet
@pytest.mark.parametrize("feedback", ["pass-fail", "ladder"])
def test_ledgers_that_differ_in_sealed_labels_alone_tell_the_same(feedback, monkeypatch):
    data = DATA.assign(site=DATA["id"] % 2)
    probe = sealed(data, "probe", no_stratify=True, stratify="site", **SETTINGS)
    # The good model scores alike on both, and the poor one fails on both, by other margins.
    test, reserve = ids(probe), ids(probe, "reserve")
    even, odd = ([id for id in test if id % 2 == rest][:8] for rest in (0, 1))
    lines = [
        *(f"score {name}.csv --split test --slices --trained-at 1" for name in ("good", "poor")),
        *("score odd.csv --split test", "score short.csv --split test"),
        *("score poor.csv --split test --pass-mark 0.5", "score poor.csv --split test --metric f1"),
        *("compare good.csv poor.csv --split test", "leaderboard", "look --split test"),
        *("add relabelled.csv", "add copies.csv --dry-run", "refresh --dry-run"),
        *("status", "log", "diff 1", "why {}", "assignments"),
        "export out --with-reserve --format csv",
    ]
    told = []
    for folder, flipped in [("one", even), ("two", odd + reserve[:30])]:
        other = data.assign(label=guesses(data, wrong=flipped)["prediction"])
        settings = {"feedback": feedback, "pass_mark": 0.8}
        told.append(everything_told(other, folder, lines, monkeypatch, **settings))
    assert told[0] == told[1]
    assert '"value": null' in told[0][3][2]


def test_a_sealed_split_and_the_reserve_come_without_labels():
    ledger = sealed(DATA, **SETTINGS)
    files = ledger.export("out", with_reserve=True).files
    columns = {name: list(pd.read_parquet(path)) for name, path in files.items()}
    assert columns["validation"] == ["id", "x", "label"]
    assert columns["test"] == columns["reserve"] == list(ledger.read("test")) == ["id", "x"]
    with pytest.warns(FreshsplitWarning, match="left empty in the rows of test"):
        both = ledger.read(["train", "test"])
    assert sorted(both[both["label"].isna()]["id"]) == ids(ledger)
    assert wear(ledger).looks == 0


def test_an_earlier_version_is_sealed_by_todays_settings():
    ledger = sealed(DATA, sealed="none", **SETTINGS)
    ledger.set(sealed="validation")
    assert ["label" in ledger.read(name, at=1) for name in ("validation", "test")] == [False] * 2
    assert ledger.status(at=1).splits["test"].classes is None
    assert wear(ledger).untracked == 100


def test_the_order_of_sealed_rows_does_not_follow_a_file_sorted_by_label():
    found = sealed(DATA, id=None, **SETTINGS).read("test")
    assert list(found["row_id"]) == sorted(found["row_id"])


def test_unsealing_counts_a_look_and_leaves_those_rows_untracked():
    ledger = sealed(DATA, **SETTINGS)
    assert "label" in ledger.read("test", unseal=True)
    assert ledger.export("out", unseal=True, with_reserve=True).sealed == ("reserve",)
    assert (wear(ledger).looks, wear(ledger).untracked) == (2, 100)
    ledger.refresh()
    with pytest.warns(FreshsplitWarning, match="80 rows of test have been handed out"):
        assert ledger.score(guesses(DATA), split="test").untracked == 80


def test_status_counts_no_class_of_a_sealed_split():
    splits = sealed(DATA, **SETTINGS).status().splits
    assert (splits["validation"].classes, splits["test"].classes) == ({"a": 60, "b": 40}, None)


def test_a_changed_label_is_quoted_only_for_an_open_row():
    ledger = sealed(DATA, **SETTINGS)
    changed = DATA.assign(label="c").set_index("id", drop=False)
    with pytest.raises(InputError, match=r"knows 1 row by id.*label was"):
        ledger.add(changed.loc[ids(ledger, "train")[:1] + ids(ledger)])
    with pytest.raises(InputError, match=r"(?s)^\D*a sealed row\D*$"):
        ledger.add(changed.loc[ids(ledger)])


def test_exact_feedback_gives_few_sealed_rows_no_score_of_their_own():
    data = rows(a=300, b=180, c=20)
    ledger = sealed(data, **SETTINGS)
    for split, classes in [("validation", ["a", "b", "c"]), ("test", ["a"])]:
        slices = ledger.score(guesses(data), split=split, slices=True).slices
        assert [part.name for part in slices if part.by == "class"] == classes


def test_pass_fail_tells_one_bit_and_its_mark_cannot_be_moved():
    ledger = sealed(DATA, feedback="pass-fail", pass_mark=0.7, **SETTINGS)
    for errors, passed in [(30, True), (31, False)]:
        score = ledger.score(guesses(DATA, wrong=ids(ledger)[:errors]), split="test")
        assert (score.passed, score.value, score.interval) == (passed, None, None)
    with pytest.raises(UsageError, match="would tell more"):
        ledger.score(guesses(DATA), split="test", pass_mark=0.6)
    assert ledger.score(guesses(DATA)).value == 1, "validation is open"


def test_a_ladder_tells_only_a_score_that_beats_the_best_by_more_than_noise():
    ledger = sealed(DATA, feedback="ladder", **SETTINGS)
    errors = (slice(40), slice(50), slice(-37, None), slice(30))
    tries = (guesses(DATA, wrong=ids(ledger)[each]) for each in errors)
    scores = [ledger.score(each, split="test") for each in tries]
    assert [(s.value, s.best) for s in scores] == [(0.6, 0.6), (None, 0.6), (None, 0.6), (0.7, 0.7)]


@pytest.mark.parametrize("lowest_sealed", ["test", "validation"])
def test_mistakes_are_those_of_the_rows_that_the_look_lays_open(lowest_sealed):
    ledger = sealed(DATA, feedback="mistakes", sealed=lowest_sealed, **SETTINGS)
    score = ledger.score(guesses(DATA, wrong=range(0, 500, 2)), split="test")
    retired = set(ids(ledger, at=1)) - set(ids(ledger))
    assert len(retired) == score.refreshed == 10
    assert {places(ledger)[str(id)] for id in retired} == {"validation"}
    expected = {str(id) for id in retired if id % 2 == 0 and lowest_sealed == "test"}
    assert {mistake.id for mistake in score.mistakes} == expected
    assert all(m.label == DATA["label"][int(m.id)] != m.prediction for m in score.mistakes)
