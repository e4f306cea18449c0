import zipfile

import pandas as pd
from playwright.sync_api import expect

from tests.helpers import MARKUP, fits, guesses, run, save
from tests.server.contests import DATA, contest, token

expect.set_options(timeout=60_000)


def signed_in(tab, url, secret):
    tab.goto(url)
    tab.get_by_label("Your token").fill(secret)
    tab.get_by_role("button", name="Sign in").click()
    return tab


def download(tab):
    tab.get_by_role("link", name="Status").click()
    with tab.expect_download() as started:
        tab.get_by_role("link", name="Download as CSV").click()
    with zipfile.ZipFile(started.value.path()) as archive:
        names = [name for name in archive.namelist() if name.endswith(".csv")]
        return {name.removesuffix(".csv"): pd.read_csv(archive.open(name)) for name in names}


def submit(tab, frame, name, button="Score"):
    tab.get_by_role("link", name="Submit", exact=True).first.click()
    tab.get_by_label("Predictions").set_input_files(save(frame, "predictions.csv"))
    tab.get_by_label("The model's name").fill(name)
    tab.get_by_role("button", name=button).click()
    return tab.locator("[role=status], [role=alert]")


def test_a_contest_from_download_to_final_ranking(serve, new_tab):
    contest()
    url = serve().url
    wrong = signed_in(new_tab(), url, "fs_guess")
    expect(wrong.get_by_role("alert")).to_contain_text("wrong or revoked")
    ada = signed_in(new_tab(), url, token("ada", quota="3/day"))
    bob = signed_in(new_tab(375), url, token("bob"))

    first = download(ada)
    assert [name for name, rows in first.items() if "label" in rows] == ["train"]
    unlabelled = pd.concat([first[name] for name in ("public", "private", "reserve")])
    edge = first["train"].query("label == 'b'")["x"].min()
    learned = unlabelled.assign(prediction=["b" if x >= edge else "a" for x in unlabelled["x"]])
    expect(submit(ada, learned.head(100), "edge")).to_contain_text("all above it")
    expect(submit(ada, learned, "edge", "Only check")).to_contain_text("no look was counted")
    expect(submit(ada, learned, "edge")).to_contain_text("paid for with 10 fresh rows")
    expect(ada.locator("main")).to_contain_text("you have 2 looks left. Your entry is ada/edge.")
    expect(submit(bob, learned.assign(prediction="a"), "lazy")).to_contain_text("accuracy 0.60")
    assert fits(bob)
    trickled = set(download(ada)["train"]["id"]) - set(first["train"]["id"])
    assert len(trickled) == 20
    assert trickled <= set(unlabelled["id"])

    bob.get_by_role("link", name="Leaderboard").click()
    expect(bob.get_by_role("heading", level=2)).to_have_text(["On public"])
    expect(ada.get_by_role("link", name="Close the contest")).to_have_count(0)
    keeper = signed_in(new_tab(), url, token("board", keeper=True))
    keeper.get_by_role("link", name="Close the contest").click()
    keeper.get_by_role("button", name="Close and reveal").click()
    expect(keeper.locator("#final h2")).to_have_text("Final ranking, on private")
    bob.reload()
    expect(bob.locator("#final td:nth-child(2)")).to_have_text(["ada/edge", "bob/lazy"])
    assert fits(bob)

    bob.get_by_role("link", name="Submit").click()
    expect(bob.locator("main")).to_contain_text("The contest is closed.")
    bob.get_by_role("button", name="Sign out").click()
    run("token revoke ada")
    for tab in (ada, bob):
        tab.goto(f"{url}/leaderboard")
        expect(tab.get_by_role("heading")).to_have_text("Sign in")


def test_markup_in_a_class_batch_or_model_name_stays_text(serve, new_tab):
    data = DATA.replace({"label": {"b": f"class {MARKUP}"}})
    contest(data, name=f"batch {MARKUP}", feedback="mistakes")
    url = serve().url
    ada, keeper = (
        signed_in(new_tab(375), url, token(name, keeper=name == "board"))
        for name in ("ada", "board")
    )

    def shows(tab, *kinds):
        for kind in kinds:
            expect(tab.locator("main")).to_contain_text(f"{kind} {MARKUP}")
        assert tab.locator("#bad, img, script").count() == 0
        assert fits(tab)

    shows(ada, "class", "batch")
    expect(submit(ada, guesses(DATA).assign(prediction="<b id=bad>"), "m")).to_contain_text(
        "<b id=bad>"
    )
    shows(ada)
    submit(ada, DATA[["id"]].assign(prediction="a"), f"model {MARKUP}")
    shows(ada, "model", "class")
    expect(ada.get_by_label("The model's name")).to_have_value(f"model {MARKUP}")
    for path in ("leaderboard", "close"):
        keeper.goto(f"{url}/{path}")
        shows(keeper, "model")


def test_the_api_can_be_read_and_tried_with_no_network(serve, new_tab):
    contest()
    tab = new_tab()
    tab.goto(f"{serve().url}/docs")
    tab.get_by_role("button", name="Authorize", exact=True).click()
    tab.locator(".auth-container input").fill(token("ada"))
    tab.locator(".auth-container").get_by_text("Authorize", exact=True).click()
    tab.locator(".btn-done").click()
    tab.locator("[data-path='/api/standing']").click()
    tab.get_by_role("button", name="Try it out").click()
    tab.get_by_role("button", name="Execute").click()
    expect(tab.locator(".live-responses-table")).to_contain_text('"scored": "public"')
