"""The main job, from the API to the enriched version."""

import json
from decimal import Decimal

import pytest

from connector.sandbox.building import DEMO_RATES, generate, revise
from service.jobs import list_jobs
from tests.samples import add_graph, add_sample
from tests.service.fixtures import until
from tests.training.offices import schedule

BUILDING = generate(walls=100)
CREATE = "versionMutations"


def enrich(wythe, team, url=None, **choices):
    job = wythe.ok(team.contributor, "POST", "jobs", json={"url": url or team.url(), **choices})
    return wythe.ended(team.reviewer, job["id"])


def everything_published(team, project):
    """The text of the project's objects and of its enriched versions' messages."""
    objects = team.sandbox.state.projects[project].objects.values()
    messages = [version.message for version in team.enriched(project=project)]
    return b"".join(objects).decode() + "".join(messages)


@pytest.mark.parametrize(
    ("sample", "walls", "area_m2"),
    [
        ("duplex-speckleifc", 57, 593.834),
        ("duplex-web-ifc", 57, 593.834),
        ("duplex-bundle", 57, 593.834),
        ("gymzaal-speckleifc", 105, 824.417 + 159),
        ("gymzaal-bundle", 105, 824.417 + 159),
    ],
)
def test_a_real_building_comes_back_enriched(team, wythe, sample, walls, area_m2):
    add_sample(team.sandbox, team.project, sample)
    job = enrich(wythe, team, team.url(sample))
    assert job["state"] == "succeeded", job["message"]
    assert job["result"]["walls"] == walls
    assert job["result"]["area_m2"] == pytest.approx(area_m2, rel=0.01)
    assert (job["result"]["total"], job["result"]["complete"]) == (None, False)
    assert [version.id for version in team.enriched(sample)] == [job["version_id"]]


@pytest.mark.parametrize("bundle", [False, True])
def test_a_revision_states_its_change_in_the_message(team, wythe, bundle):
    team.publish(BUILDING, bundle=bundle)
    rates = wythe.add_rates(team.project)
    wythe.ok(team.owner, "POST", "watches", json={"url": team.url(), "rates": rates})
    team.publish(revise(BUILDING), bundle=bundle)
    first, second = wythe.settled(team.owner, 2)
    difference = Decimal(second["result"]["total"]) - Decimal(first["result"]["total"])
    message = team.enriched()[1].message
    assert f"DKK {difference:+,}" in message
    assert "office v1" in message
    assert "invented" in message
    assert {"pulling", "classifying", "estimating", "publishing"} <= second["timings"].keys()


def test_asking_twice_publishes_once_unless_the_result_was_deleted(team, wythe):
    team.publish(BUILDING)
    job = enrich(wythe, team)
    assert enrich(wythe, team)["id"] == job["id"]
    team.sandbox.delete_version(team.project, job["version_id"])
    assert enrich(wythe, team)["version_id"] == team.enriched()[0].id


def test_a_trial_run_writes_nothing_to_speckle(team, wythe):
    team.publish(BUILDING)
    project = team.sandbox.state.projects[team.project]
    before = len(project.objects), len(project.models), len(project.versions)
    job = enrich(wythe, team, dry_run=True, rates=wythe.add_rates(team.project))
    assert (job["state"], job["version_id"]) == ("succeeded", None)
    assert Decimal(job["result"]["total"]) > 0
    assert (len(project.objects), len(project.models), len(project.versions)) == before


def test_a_public_project_shows_no_costs_until_an_owner_says_so(team, wythe):
    project = team.add_project("Open competition", public=True)
    body = {"url": team.url(project=project), "rates": wythe.add_rates(project)}
    team.publish(BUILDING, project=project)
    watch = wythe.ok(team.owner, "POST", "watches", json=body)
    team.publish(revise(BUILDING), project=project)
    assert wythe.settled(team.owner, 2)[1]["result"]["total"]
    published = everything_published(team, project)
    assert '"Origin"' in published
    assert "DKK" not in published
    assert "Cost" not in published

    allowed = {"publish_costs": True}
    assert wythe.call(team.contributor, "POST", "jobs", json=body | allowed).status_code == 403
    wythe.ok(team.owner, "PATCH", f"watches/{watch['id']}", json=allowed)
    wythe.settled(team.owner, 3)
    assert '"Cost"' in everything_published(team, project)


def test_a_new_rate_book_runs_the_latest_version_again(team, wythe, tmp_path):
    version = team.publish(BUILDING)
    body = {"url": team.url(), "rates": wythe.add_rates(team.project)}
    wythe.ok(team.owner, "POST", "watches", json=body)
    wythe.settled(team.owner, 1)
    dearer = tmp_path / "rates.csv"
    dearer.write_text(DEMO_RATES.read_text("utf-8").replace(",760,", ",800,"), "utf-8")
    wythe.add_rates(team.project, dearer)
    again = wythe.settled(team.owner, 2)[1]
    assert again["source_version_id"] == version.id
    assert "repriced +" in again["result"]["change"]


@pytest.mark.parametrize("after", [False, True])
def test_a_version_whose_creation_is_in_doubt_exists_once(team, wythe, after):
    team.publish(BUILDING)
    team.sandbox.faults.fail(CREATE, 502, after=after)
    job = enrich(wythe, team)
    assert (job["state"], job["attempts"]) == ("succeeded", 2)
    assert [version.id for version in team.enriched()] == [job["version_id"]]


def test_a_failed_job_blocks_nothing_and_its_retry_behind_a_newer_result_is_skipped(team, wythe):
    root = {"id": "a" * 32, "elements": [{"speckle_type": "reference", "referencedId": "b" * 32}]}
    add_graph(team.sandbox, team.project, [root])
    wythe.ok(team.owner, "POST", "watches", json={"url": team.url()})
    team.publish(BUILDING)
    broken, whole = wythe.settled(team.owner, 2)
    assert (broken["state"], whole["state"]) == ("failed", "succeeded")
    assert "Traceback" not in broken["message"]
    wythe.ok(team.contributor, "POST", f"jobs/{broken['id']}/retry")
    assert "newer version" in wythe.ended(team.owner, broken["id"])["message"]


def test_a_version_without_walls_says_so(team, wythe):
    add_graph(team.sandbox, team.project, [{"id": "a" * 32, "speckle_type": "Base"}])
    job = enrich(wythe, team)
    assert job["state"] == "failed"
    assert "no walls" in job["message"]
    assert team.enriched() == []


@pytest.mark.parametrize(("mishap", "words"), [("model", "no such model"), ("token", "token")])
def test_a_deleted_model_or_a_revoked_token_is_named(team, wythe, mishap, words):
    version = team.publish(BUILDING)
    held = team.sandbox.faults.hold(r"model\(id", skip=1)
    wythe.ok(team.contributor, "POST", "jobs", json={"url": team.url()})
    held.wait()
    if mishap == "model":
        team.sandbox.delete_model(team.project, version.model_id)
    else:
        team.sandbox.revoke_token(team.wythe.token)
    held.release()
    [failed] = until(lambda: list_jobs(wythe.service, None, state="failed")[0])
    assert words in failed.message


def test_a_cancelled_job_publishes_nothing_until_it_is_retried(team, wythe):
    team.publish(BUILDING)
    held = team.sandbox.faults.hold("getobjects|object-stream")
    job = wythe.ok(team.contributor, "POST", "jobs", json={"url": team.url()})
    held.wait()
    assert wythe.call(team.reviewer, "POST", f"jobs/{job['id']}/cancel").status_code == 403
    wythe.ok(team.contributor, "POST", f"jobs/{job['id']}/cancel")
    held.release()
    trial = enrich(wythe, team, dry_run=True)  # the one worker has come to this job since
    assert (trial["state"], team.enriched()) == ("succeeded", [])
    wythe.ok(team.contributor, "POST", f"jobs/{job['id']}/retry")
    assert wythe.ended(team.owner, job["id"])["version_id"] == team.enriched()[0].id


def test_jobs_are_listed_by_filter_and_page_and_only_to_members(team, wythe):
    team.publish(BUILDING)
    ids = [enrich(wythe, team, dry_run=True)["id"] for _ in range(3)]
    page = wythe.ok(team.reviewer, "GET", "jobs", params={"limit": 2, "offset": 2})
    assert (page["total"], [job["id"] for job in page["items"]]) == (3, ids[:1])
    assert wythe.ok(team.reviewer, "GET", "jobs", params={"state": "failed"})["total"] == 0
    assert wythe.ok(team.outsider, "GET", "jobs")["total"] == 0
    assert wythe.call(team.outsider, "GET", f"jobs/{ids[0]}").status_code == 404


def test_the_commands_run_their_own_job_and_say_when_no_service_is_running(team, command):
    team.publish(BUILDING)
    result = json.loads(command("enrich", team.url(), "--rates", DEMO_RATES, "--json").stdout)
    assert (result["walls"], result["currency"]) == (len(BUILDING.walls), "DKK")
    assert result["version_id"] == team.enriched()[0].id

    watching = command("watch", team.url())
    assert "poll" in watching.stdout
    assert "wythe serve" in watching.stderr
    assert "architecture" in command("watches").stdout
    assert "WYTHE_BROKER_URL" in command("worker", fails=True).stderr
    elsewhere = "https://other.example/projects/a/models/b"
    assert "another server" in command("enrich", elsewhere, fails=True).stderr


def test_a_classifier_that_misses_its_columns_in_a_model_says_so(team, command, tmp_path):
    team.publish(BUILDING)
    features = ("--features", "Width (mm),Finish", "--project", team.project)
    command("train", schedule(tmp_path / "a.csv"), "--name", "office", *features)
    done = command("enrich", team.url(), "--classifier", "office", "--dry-run", "--json")
    assert "learned from: Finish." in " ".join(json.loads(done.stdout)["warnings"])


def test_the_demo_shows_codes_total_and_change(command):
    shown = command("demo", "--once").stdout
    assert "211" in shown
    assert "invented" in shown
    assert "Change: DKK" in shown


def test_another_projects_model_cannot_be_reached_through_ones_own_project(team, wythe):
    theirs = team.publish(BUILDING)
    own = team.sandbox.add_project(team.outsider, "Own")
    team.sandbox.set_role(own, team.wythe, "contributor")
    body = {"url": team.sandbox.model_url(own, theirs.model_id)}
    for resource in ("jobs", "watches"):
        assert wythe.call(team.outsider, "POST", resource, json=body).status_code == 404
