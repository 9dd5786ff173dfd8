"""A BIM manager's week in Chromium, with a colleague and without a terminal."""

import re

import openpyxl
from playwright.sync_api import expect

from connector.sandbox.building import DEMO_RATES, generate, revise
from connector.sandbox.wall_types import BLOCKWORK, ENTRANCE, GABLE, OLD_BRICK, TOP_FACADE, WET_ROOM


def press(page, name):
    page.wait_for_load_state()
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()
    page.wait_for_load_state()


def told(page, words):
    expect(page.get_by_role("status")).to_contain_text(words)
    page.wait_for_load_state()


def row_of(page, wall_type):
    return page.get_by_role("row").filter(has_text=wall_type.name)


def set_up(page, team):
    follow(page, "Harbour House")
    follow(page, "Set up architecture")
    page.get_by_label("Or upload a rate book").set_input_files(DEMO_RATES)
    press(page, "Make a trial run")
    expect(page.get_by_role("complementary")).to_contain_text("The authored codes fit BIM7AA")
    assert team.enriched() == []
    press(page, "Watch this model")
    expect(page.get_by_role("heading", name="What the cost rests on")).to_be_visible()


def review(page, colleague):
    follow(page, "Review")
    colleague.goto(page.url)
    for wall_type in (GABLE, TOP_FACADE):
        page.get_by_label(f"Tick {wall_type.name}").check()
    press(page, "Accept ticked")
    told(page, "Accepted 2 types")
    expect(page.locator("[name=ticked]:checked")).to_have_count(0)

    row_of(colleague, GABLE).get_by_role("button", name="Accept").click()
    expect(colleague.get_by_role("alert")).to_contain_text(f"Owner has decided on '{GABLE.name}'")

    row_of(page, WET_ROOM).focus()
    page.keyboard.type("c223\n")
    told(page, f"Corrected '{WET_ROOM.name}'")
    row_of(page, OLD_BRICK).focus()
    page.keyboard.type("eKept as it is\n")
    told(page, f"Excluded '{OLD_BRICK.name}'")
    row_of(page, ENTRANCE).focus()
    page.keyboard.press("a")
    told(page, f"Accepted '{ENTRANCE.name}'")
    page.keyboard.press("u")
    told(page, f"Undid the last decision on '{ENTRANCE.name}'")

    follow(page, BLOCKWORK.name)
    page.get_by_label("Outside").fill("213")
    page.get_by_label("Inside").fill("999")
    press(page, "Split")
    expect(page.get_by_role("alert")).to_contain_text("'999' is not a code")
    page.get_by_label("Inside").fill("223")
    press(page, "Split")
    told(page, "Split")

    colleague.reload()
    follow(colleague, "Decided (5)")
    expect(row_of(colleague, WET_ROOM)).to_contain_text("Corrected to 223 · Owner")
    expect(row_of(colleague, BLOCKWORK)).to_contain_text("inside: 223, outside: 213")


def hand_back(page, folder):
    follow(page, "Hand back")
    with page.expect_download() as download:
        follow(page, "Download the type sheet")
    download.value.save_as(folder / "types.xlsx")
    rows = openpyxl.load_workbook(folder / "types.xlsx").active.iter_rows(values_only=True)
    assert any(WET_ROOM.name in row and "223" in row for row in rows)


def look_at_a_wall(page):
    follow(page, "Plan")
    follow(page, "Stue")
    page.locator('g[data-layer^="216"] path').first.click(force=True)
    expect(page.locator("#wall")).to_contain_text(ENTRANCE.name)
    page.get_by_role("button", name="216").click()
    expect(page.locator('g[data-layer^="216"]')).to_be_hidden()


def test_the_week(team, wythe, browse, tmp_path):
    building = generate(walls=100)
    team.publish(building)
    manager, estimator = browse(team.owner), browse(team.contributor)
    set_up(manager, team)

    team.publish(revise(building))
    tender = wythe.settled(team.owner, 3)[-1]
    review(manager, estimator)
    hand_back(manager, tmp_path)

    follow(manager, "Settings")
    manager.get_by_label("Price index").fill("1,06")
    manager.get_by_label("VAT, per cent").fill("25")
    press(manager, "Save settings")
    told(manager, "Saved")
    expect(manager.get_by_text("With additions")).to_be_visible()  # the page follows the job

    follow(estimator, "Change")
    estimator.get_by_label("From").select_option(
        index=estimator.locator("#field-since option").count() - 1
    )
    press(estimator, "Compare")
    causes = estimator.get_by_role("table", name="The change by cause")
    expect(causes).to_contain_text(re.compile("Resized.*Reclassified.*Repriced.*Mark-ups", re.S))
    look_at_a_wall(estimator)

    follow(manager, "Versions")
    manager.locator(f'form:has([value="{tender["id"]}"]) button').click()
    told(manager, "Pinned")
    follow(manager, "Overview")
    expect(manager.get_by_text("Since the baseline")).to_be_visible()

    follow(manager, "Settings")
    manager.once("dialog", lambda dialog: dialog.accept())
    press(manager, "Stop watching")
    told(manager, "no longer watches")
    press(manager, "Sign out")
    expect(manager.get_by_label("Personal Speckle token")).to_be_visible()
