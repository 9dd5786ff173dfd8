"""The listener and the poller: every commit starts one job, and nothing else starts any."""

import hmac
import json
from datetime import UTC, datetime

import pytest

from connector.sandbox.building import generate, revise
from connector.speckle.client import Speckle
from connector.speckle.webhooks import find_hook, is_signed, read_commit
from service.encryption import decrypt
from service.tables import Project
from tests.needs import shared
from tests.service.fixtures import running, until

SMALL = generate(walls=20)
NO_POLLING = {"poll_s": 3600}


def recording(name):
    return json.loads(shared(f"speckle/recordings/webhook-{name}.json").read_text("utf-8"))


@pytest.mark.parametrize("kind", ["", "-non-ascii", "-nulls", "-legacy-mutation", "-own-token"])
def test_a_recorded_delivery_verifies_and_names_its_version(kind):
    delivery = recording(f"commit-create{kind}")
    body, signature = delivery["raw_body"].encode(), delivery["headers"]["X-WEBHOOK-SIGNATURE"]
    assert is_signed(body, signature, delivery["secret"])
    assert not is_signed(body + b" ", signature, delivery["secret"])
    assert read_commit(body).version_id == json.loads(body)["payload"]["event"]["data"]["id"]


def test_the_signature_of_a_hook_without_a_secret_proves_nothing():
    delivery = recording("commit-create-no-secret")
    signature = delivery["headers"]["X-WEBHOOK-SIGNATURE"]
    assert not is_signed(delivery["raw_body"].encode(), signature, "")


def test_only_a_new_version_of_a_watched_model_starts_a_job(team):
    with running(**NO_POLLING) as wythe:
        watch = wythe.ok(team.owner, "POST", "watches", json={"url": team.url()})
        assert watch["polls_because"] is None
        team.sandbox.webhooks.copies = 2
        team.publish(SMALL, model="not watched")
        version = team.publish(SMALL)
        until(team.enriched)
        assert {delivery.status for delivery in team.sandbox.webhooks.wait()} == {202}
        [job] = wythe.settled(team.reviewer, 1)
    [enriched] = team.enriched()
    assert (job["source_version_id"], job["version_id"]) == (version.id, enriched.id)
    assert enriched.parents == [version.id]


def test_a_project_has_one_hook_however_many_models_are_watched(team, wythe):
    for model in ("architecture", "structure", "architecture"):
        wythe.ok(team.owner, "POST", "watches", json={"url": team.url(model)})
    assert len(team.sandbox.state.projects[team.project].webhooks) == 1
    assert wythe.ok(team.reviewer, "GET", "watches")["total"] == 2


def test_a_delivery_is_refused_unless_it_is_signed_with_the_projects_secret(team, wythe):
    wythe.ok(team.owner, "POST", "watches", json={"url": team.url()})
    with wythe.service.transaction() as session:
        stored = session.get(Project, team.project).hook_secret
    secret = decrypt(wythe.service.settings, stored)
    assert secret not in stored

    def deliver(body, key, project=team.project):
        signature = {"X-WEBHOOK-SIGNATURE": hmac.digest(key.encode(), body, "sha256").hex()}
        return wythe.http.post(f"/webhooks/speckle/{project}", content=body, headers=signature)

    other_event = b'{"payload": {"event": {"event_name": "branch_create"}}}'
    assert deliver(other_event, secret).json() == {"outcome": "other event"}
    assert deliver(other_event, "").status_code == 401
    assert deliver(other_event, secret, "unknown").status_code == 401
    assert deliver(b'{"payload": 3}', secret).status_code == 422
    assert deliver(b" " * 3_000_000, secret).status_code == 413
    assert wythe.ok(team.owner, "GET", "jobs")["total"] == 0


def test_a_webhook_brings_in_the_earlier_versions_whose_own_were_lost(team):
    with running(**NO_POLLING) as wythe:
        wythe.ok(team.owner, "POST", "watches", json={"url": team.url()})
        team.sandbox.webhooks.copies = 0
        versions = [team.publish(SMALL), team.publish(revise(SMALL))]
        team.sandbox.webhooks.wait()
        team.sandbox.webhooks.copies = 1
        versions.append(team.publish(SMALL))
        wythe.settled(team.owner, 3)
    assert [one.parents[0] for one in team.enriched()] == [one.id for one in versions]


def test_without_a_public_address_the_poller_finds_versions_from_the_latest_on(team):
    team.publish(SMALL)
    latest = team.publish(revise(SMALL))
    with running(public_url=None) as wythe:
        watch = wythe.ok(team.owner, "POST", "watches", json={"url": team.url()})
        assert "WYTHE_PUBLIC_URL" in watch["polls_because"]
        later = team.publish(SMALL)
        wythe.settled(team.owner, 2)
    assert [one.parents[0] for one in team.enriched()] == [latest.id, later.id]


def test_the_poller_misses_none_of_many_versions_made_in_one_millisecond(team):
    model = team.sandbox.add_model(team.project, "architecture")
    with running(public_url=None, **NO_POLLING) as wythe:
        wythe.ok(team.owner, "POST", "watches", json={"url": team.url()})
        team.sandbox.add_objects(team.project, [{"id": "0" * 32, "speckle_type": "Base"}])
        moment = datetime.now(UTC)
        made = {
            team.sandbox.add_version(team.project, model, "0" * 32, created_at=moment)
            for _ in range(40)
        }
        wythe.ok(team.owner, "POST", "watches", json={"url": team.url()})
        jobs = wythe.ok(team.owner, "GET", "jobs")["items"]
    assert sorted(job["source_version_id"] for job in jobs) == sorted(made)


def test_a_commit_that_was_missed_is_found_as_soon_as_wythe_is_back(team):
    with running(**NO_POLLING) as wythe:
        team.publish(generate(walls=30))
        wythe.ok(team.owner, "POST", "watches", json={"url": team.url()})
        wythe.settled(team.owner, 1)
    missed = team.publish(generate(walls=40))
    with running(**NO_POLLING) as wythe:
        assert wythe.settled(team.owner, 2)[-1]["source_version_id"] == missed.id


def test_the_webhook_goes_with_the_projects_last_watch(team, wythe):
    watches = []
    for model in ("architecture", "annex"):
        team.publish(SMALL, model)
        watches.append(wythe.ok(team.owner, "POST", "watches", json={"url": team.url(model)}))
    speckle = Speckle(team.sandbox.url, team.owner.token)
    for watch in watches:
        assert find_hook(speckle, team.project, f"{wythe.url}/webhooks/speckle/{team.project}")
        assert wythe.call(team.owner, "DELETE", f"watches/{watch['id']}").is_success
    assert not find_hook(speckle, team.project, f"{wythe.url}/webhooks/speckle/{team.project}")
