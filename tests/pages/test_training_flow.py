"""In Chromium: the paper's web application, and the Monday and Friday of a BIM manager's week."""

import re

from playwright.sync_api import expect

from connector.sandbox.building import generate
from tests.training import offices


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).click()


def test_the_papers_flow(team, browse, tmp_path):
    page = browse(team.contributor)
    page.goto(f"/projects/{team.project}/training")
    page.get_by_role("button", name="Find Features").click()
    expect(page.get_by_role("alert")).to_contain_text("Choose a file")
    coded = offices.schedule(tmp_path / "coded.csv")
    page.get_by_label("Coded schedules").set_input_files(coded)
    press(page, "Find Features")

    expect(page.get_by_role("checkbox", name="Type Id")).not_to_be_checked()
    expect(page.get_by_role("group", name="Columns")).to_contain_text("gives the target away")
    expect(page.get_by_role("group", name="Columns")).to_contain_text("repeats Structural")
    expect(page.get_by_role("group", name="Heat map")).to_contain_text("1.00")
    page.get_by_role("link", name="Use Finish as target").click()
    expect(page.get_by_role("group", name="Walls by class")).to_contain_text("render")
    page.get_by_role("link", name="reset").click()
    expect(page.get_by_role("row", name="224 12")).to_be_visible()

    page.get_by_role("button", name="Tick none or all").click()
    for feature in ("Structural", "Width (mm)", "Finish"):
        page.get_by_role("checkbox", name=feature).press("Space")
    expect(page.get_by_role("radio", name="Paper")).to_be_checked()
    press(page, "Create Classifier")
    expect(page.get_by_text("office v1 is in use")).to_be_visible(timeout=120_000)
    expect(page.get_by_role("group", name="Scores by algorithm").get_by_role("row")).to_have_count(
        5
    )
    expect(page.get_by_role("group", name="Confusion matrix")).to_contain_text("221")

    new = offices.schedule(tmp_path / "new.csv", first_type=4, coded=False)
    page.get_by_label("file to code").set_input_files(new)
    press(page, "Predict Labels")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the coded file").click()
    assert download.value.suggested_filename == "new coded.csv"
    codes = [row["Wythe Code"] for row in offices.read(download.value.path())]
    assert codes == [row[-1] for row in offices.rows(first_type=4)]

    page.goto(f"/projects/{team.project}/classifiers/office")
    expect(page.get_by_text("Structural, Width (mm), Finish")).to_be_visible()


def test_training_on_monday_and_promoting_on_friday(team, wythe, browse, tmp_path):
    finished = team.add_project("Finished school")
    team.publish(generate(walls=60, seed=3), project=finished)
    wythe.ok(team.owner, "POST", "watches", json={"url": team.url(project=finished)})
    wythe.settled(team.owner, 1)
    page, base = browse(team.owner), f"/projects/{team.project}"

    page.goto(f"{base}/classifiers")
    page.get_by_role("link", name="Train a classifier").click()
    earlier = [
        offices.schedule(tmp_path / f"{title}.csv", first_type=10 * at)
        for at, title in enumerate(("clinic", "flats"))
    ]
    page.get_by_label("Coded schedules").set_input_files(earlier)
    page.get_by_label("Finished school").check()
    press(page, "Find Features")
    expect(page.get_by_text("in 3 projects")).to_be_visible()
    press(page, "Create Classifier")
    expect(page.get_by_text("office v1 is in use")).to_be_visible(timeout=120_000)
    expect(page.get_by_role("group", name="Scores by project")).to_contain_text("architecture")

    # On Friday she adds a project that was coded by other habits, and looks before she trusts it.
    page.get_by_role("link", name="Open the classifier").click()
    odd = {"types": 30, "first_type": 40, "codes": {"Blim": "223"}}
    page.get_by_label("Coded schedules").set_input_files(
        offices.schedule(tmp_path / "a.csv", **odd)
    )
    press(page, "Retrain")
    expect(page.get_by_text(re.compile(r"office v2 is"))).to_be_visible(timeout=120_000)
    page.goto(f"{base}/classifiers/office")
    press(page, "Roll back to v1")
    expect(page.get_by_role("status")).to_have_text("Rolled back. office v1 is in use.")

    page.get_by_role("link", name="Version 2").click()
    new = offices.schedule(tmp_path / "new.csv", first_type=40, coded=False)
    page.get_by_label("Or in these files").set_input_files(new)
    press(page, "Preview the changes")
    expect(page.get_by_role("row", name="Blim 40")).to_contain_text("223")
    expect(page.get_by_role("row", name="Zorp")).to_have_count(0)
    press(page, "Promote v2")
    expect(page.get_by_role("status")).to_have_text("office v2 is in use.")

    press(page, "Compare")
    expect(page.get_by_role("row", name="Version 2 in use")).to_be_visible(timeout=120_000)
