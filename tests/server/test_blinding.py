"""A modeller who knows the defaults and the source learns no sealed label from the moves."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import freshsplit
from freshsplit import LedgerError
from freshsplit._operations.contest.opening import open_contest
from freshsplit._rules.chance import draw
from tests.helpers import grouped, guesses, ids, moved, places, quiet, rows, run, sealed, sizes
from tests.server.contests import SEED, in_thread, token

pytestmark = quiet
LEVELS = ["train", "validation", "test", "reserve"]


def mixed(start, count, classes="ab", seed=0):
    labels = np.random.default_rng([seed, start]).choice(list(classes), count)
    return rows(start, a=count).assign(label=labels)


def serve(ledger, force=False):
    return open_contest(Path(ledger.path), None, True, True, force)[1]


def excluded(ledger, data):
    """The hidden rows that have a lower draw than one of their batch in a lower place."""
    table = ledger.assignments().astype({"id": int}).merge(data[["id"]])
    table = table.assign(draw=[draw(0, str(id)) for id in table["id"]])
    table = table.assign(level=table["split"].map(LEVELS.index)).sort_values(
        "draw", ascending=False
    )
    lowest = table.groupby("batch")["level"].cummin()
    return int(((table["level"] > lowest) & (table["level"] >= 2)).sum())


@pytest.mark.parametrize("settings", [{}, {"reserve": 150}, {"workflow": "waterfall"}])
def test_serving_leaves_no_row_whose_draw_rules_out_a_class(settings):
    batches = [mixed(0, 1000, "abc"), mixed(2000, 600, "abc")]
    ledger = sealed(batches[0], **settings)
    ledger.add(batches[1])
    data, before, was = pd.concat(batches), sizes(ledger), places(ledger)
    assert excluded(ledger, data) > 5
    change = serve(ledger)
    assert (change.operation, excluded(ledger, data)) == ("serve", 0)
    assert all(LEVELS.index(now) <= LEVELS.index(was[id]) for id, now in places(ledger).items())
    assert (
        sizes(ledger)[2] == before[2] if settings.get("reserve") else sizes(ledger)[2] < before[2]
    )
    assert ledger.verify().ok
    assert serve(ledger) is None


@pytest.mark.parametrize("settings", [{}, {"group": "group"}, {"stratify": "site", "reserve": 30}])
def test_once_served_no_move_depends_on_a_label(settings):
    def batch(start, count, seed):
        data = mixed(start, count, "abcde", seed)
        return data.assign(group=data["id"] // 2, site=data["id"] % 2)

    found = []
    for twin in (1, 2):
        ledger = sealed(batch(0, 200, 0), f"twin{twin}", seed=SEED, **settings)
        serve(ledger)
        for start, count in [(200, 1), (202, 1), (210, 10), (300, 100)]:
            ledger.add(batch(start, count, twin))
        ledger.look("test")
        found.append(places(ledger))
    assert found[0] == found[1]


def test_rows_that_came_one_at_a_time_fall_and_their_history_is_the_keeper_s():
    ledger = sealed(mixed(0, 400, "abcde"), seed=SEED, workflow="waterfall")
    for id in range(400, 406):
        ledger.add(mixed(id, 1, "abcde"))
    latest = [id for id in ids(ledger) if id >= 400]
    assert len(latest) > 3
    with in_thread() as served:
        modeller = served.open("ada")
        assert modeller.read("test")["id"].max() < 400
        with pytest.raises(LedgerError, match="Only the keeper may read a version before 8"):
            modeller.read("train", at=3)
    assert moved(ledger.log()[-1]) == {("test", "validation"): len(latest)}
    assert "first served" in run(f"why {latest[0]}").stdout


@pytest.mark.parametrize("settings", [{"seed": "random"}, {"no_stratify": True}, {"time": "x"}])
def test_no_row_falls_where_the_draws_are_secret_or_say_nothing(settings):
    ledger = sealed(mixed(0, 200), **settings)
    before = places(ledger)
    assert (serve(ledger).operation, places(ledger)) == ("set", before)


def test_an_adopted_split_stays_as_it_is():
    ledger = sealed(mixed(0, 200).assign(part=["train", "test"] * 100), split_column="part")
    assert not serve(ledger).moves


def test_groups_fall_whole():
    data = grouped(*["aa", "bb", "ab", "aaa", "bbb"] * 200)
    ledger = sealed(data, group="group")
    assert serve(ledger).moves
    assert ledger.verify().ok


def test_a_ledger_that_would_lose_most_sealed_rows_is_refused_and_both_cures_work():
    batches = [mixed(0, 40), *(mixed(start, 16) for start in range(100, 260, 20))]
    ledger = sealed(batches[0])
    for batch in batches[1:]:
        ledger.add(batch)
    with pytest.raises(LedgerError, match=r"(?s)--seed random.*serve --force"):
        serve(ledger)
    assert ledger.version == 9
    assert not serve(sealed(batches, "again", seed="random")).moves
    serve(ledger, force=True)
    ledger.add(more := mixed(1000, 200))
    assert ledger.score(guesses(pd.concat([*batches, more])), split="test").rows > 50


def test_what_an_earlier_release_has_shown_to_modellers_is_not_taken_for_sealed():
    ledger = sealed(mixed(0, 1000), reserve=200)
    token("ada")
    ledger.set(refresh_on_look=True)
    with pytest.raises(LedgerError, match="Only 0 of the"):
        serve(ledger)


def test_an_id_that_spells_out_the_label_is_not_served():
    data = mixed(0, 200).assign(id=lambda rows: rows["label"] + "/" + rows["id"].astype(str))
    with pytest.raises(LedgerError, match="without --id id"):
        serve(sealed(data))
    ledger = freshsplit.init(data, "again", label="label", seed="random")
    with in_thread("again") as served:
        assert list(served.open("ada").read("test")) == ["row_id", "x"]
    assert "id" in ledger.read("train")
