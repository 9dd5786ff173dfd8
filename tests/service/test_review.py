"""Reviewing through the API, and the way back to the authoring tool."""

import csv
import io
from dataclasses import replace

import pytest

from connector.sandbox import wall_types
from connector.sandbox.building import generate, revise
from tests.needs import extra, shared
from tests.samples import add_sample
from tests.service.fixtures import running

BUILDING = generate(walls=100)
PARTITION = wall_types.PARTITION


class Reviewing:
    def __init__(self, wythe, team, job):
        self.wythe, self.team = wythe, team
        self.path = f"projects/{team.project}/estimates/{job['id']}"

    def queue(self):
        rows = self.wythe.ok(self.team.reviewer, "GET", f"{self.path}/review")["items"]
        return {row["type_name"]: row for row in rows}

    def decide(self, *decisions, user=None):
        user, body = user or self.team.contributor, {"decisions": decisions}
        return self.wythe.call(user, "POST", f"{self.path}/review", json=body)


def correct(type_name, code, step=0):
    return {"type_name": type_name, "action": "correct", "code": code, "step": step}


@pytest.fixture
def review(team):
    with running(settle_s=3) as wythe:
        team.publish(BUILDING)
        body = {"url": team.url(), "rates": wythe.add_rates(team.project)}
        wythe.ok(team.owner, "POST", "watches", json=body)
        yield Reviewing(wythe, team, wythe.settled(team.owner, 1)[0])


def test_a_decision_shows_at_once_and_a_burst_gives_one_version(review, team):
    open_types = [name for name, row in review.queue().items() if row["state"] == "open"][:3]
    for name in open_types:
        assert review.decide(correct(name, "223")).status_code == 204
    row = review.queue()[open_types[0]]
    assert (row["state"], row["code"], row["origin"]) == ("decided", "223", "reviewed")
    assert (row["decided_by"], row["applied"]) == ("Contributor", False)
    assert "reclassified" in review.wythe.settled(team.owner, 2)[1]["result"]["change"]
    assert len(team.enriched()) == 2


def test_only_a_contributor_decides_with_a_code_of_the_system_and_not_over_someone_else(
    review, team
):
    assert review.decide(correct(PARTITION.name, "223"), user=team.reviewer).status_code == 403
    assert review.decide(correct(PARTITION.name, "B2010")).status_code == 422
    assert review.decide(correct("no such type", "223")).status_code == 404
    assert review.decide({"type_name": PARTITION.name, "action": "exclude"}).status_code == 422
    review.decide(correct(PARTITION.name, "223"))
    second = review.decide(correct(PARTITION.name, "224"), user=team.owner)
    assert second.status_code == 409
    assert "Contributor has decided" in second.json()["error"]["message"]


def test_a_decision_survives_a_new_version_and_reopens_when_the_type_is_made_otherwise(
    review, team
):
    review.decide(correct(PARTITION.name, "223"))
    review.wythe.settled(team.owner, 2)
    team.publish(revise(BUILDING))
    thicker = replace(PARTITION, layers=PARTITION.layers * 2)
    walls = [replace(one, type=thicker) if one.type is PARTITION else one for one in BUILDING.walls]
    team.publish(replace(BUILDING, walls=tuple(walls)))
    jobs = review.wythe.settled(team.owner, 4)[2:]
    states = [Reviewing(review.wythe, team, job).queue()[PARTITION.name]["state"] for job in jobs]
    assert states == ["decided", "reopened"]


def test_the_type_sheet_says_what_to_enter_and_what_to_split(review, team):
    mixed = next(name for name, row in review.queue().items() if row["state"] == "open")
    rule = {"by": "storey", "codes": {"Stue": "213", "otherwise": "223"}}
    other = next(name for name in review.queue() if name != mixed)
    review.decide({"type_name": mixed, "action": "split", "split": rule}, correct(other, "225"))
    sheet = review.wythe.call(team.reviewer, "GET", f"{review.path}/type-sheet?format=csv")
    rows = list(csv.DictReader(io.StringIO(sheet.content.decode("utf-8-sig"))))
    to_do = {row["Type Name"]: row["To Do"] for row in rows}
    assert to_do[other] == "Enter the code"
    assert to_do[mixed].startswith("Duplicate the type")
    codes = review.wythe.call(team.reviewer, "GET", f"{review.path}/revit-codes")
    assert "\n211\t" in codes.content.decode("utf-16")


def test_an_ifc_file_comes_back_with_the_reviewed_codes(team, wythe, tmp_path):
    extra("ifc")
    from connector.files.ifc import read_ifc

    add_sample(team.sandbox, team.project, "duplex-bundle")
    job = wythe.ok(team.owner, "POST", "jobs", json={"url": team.url("duplex-bundle")})
    review = Reviewing(wythe, team, wythe.ended(team.owner, job["id"]))
    name, row = next(iter(review.queue().items()))
    review.decide(correct(name, "224"))
    files = f"projects/{team.project}/files"
    upload = {"file": ("duplex.ifc", shared("ifc/duplex.ifc").read_bytes())}
    body = {"file_id": wythe.ok(team.contributor, "POST", files, files=upload)["id"]}
    job = wythe.ok(team.contributor, "POST", f"{review.path}/coded-ifc", json=body)
    coded = wythe.ended(team.owner, job["id"])["result"]
    path = tmp_path / coded["name"]
    path.write_bytes(wythe.call(team.reviewer, "GET", f"{files}/{coded['file_id']}").content)
    assert (read_ifc(path).authored_code == "224").sum() == coded["walls"] == row["walls"]
