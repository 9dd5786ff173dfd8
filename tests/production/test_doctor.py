import json

import pytest
from sqlalchemy import select

from connector.sandbox.building import generate
from service.commits import poll_next
from service.doctor import examine
from service.leases import later
from service.runtime import Service
from service.settings import Settings
from service.tables import Watch, now
from tests.production.servers import free_port
from tests.service.fixtures import running


def failures(url=None, **settings):
    findings = examine(Settings(**settings), url)
    return {one.check.split()[0]: one.detail for one in findings if not one.ok}


@pytest.fixture
def hook(team, wythe):
    """The webhook of a watched model, in a project that Wythe's account owns."""
    team.sandbox.set_role(team.project, team.wythe, "owner")
    wythe.ok(team.owner, "POST", "watches", json={"url": team.url()})
    [hook] = team.sandbox.state.projects[team.project].webhooks.values()
    return hook


def deliver(team):
    team.publish(generate(walls=20), "not watched")
    team.sandbox.webhooks.wait()


def test_a_sound_installation_passes(team, hook, command):
    deliver(team)
    shown = command("doctor", team.url()).stdout
    assert "1 of the last 1 deliveries arrived" in shown
    assert team.wythe.token not in shown


def test_without_settings_it_says_what_to_set(command):
    report = json.loads(command("doctor", "--json", fails=True).stdout)
    said = " ".join(one["detail"] for one in report["findings"] if not one["ok"])
    assert "SPECKLE_URL" in said


def test_a_service_is_missed_only_once_a_model_is_watched(team, command):
    assert failures() == {}
    command("watch", team.url())
    assert "wythe serve" in failures()["scheduler"]


@pytest.mark.parametrize("scope", ["streams:read", "streams:write", "profile:read"])
def test_a_missing_scope_is_named(team, scope):
    others = {"streams:read", "streams:write", "profile:read"} - {scope}
    token = team.sandbox.add_token(team.wythe, others)
    assert f"lacks the scope {scope}" in str(failures(speckle_token=token))


def test_a_wrong_server_token_database_and_broker_are_told_apart(team):
    nowhere = f"127.0.0.1:{free_port()}"
    assert "SPECKLE_URL" in failures(speckle_url=f"http://{nowhere}")["server"]
    assert "SPECKLE_TOKEN" in failures(speckle_token="wrong")["token"]
    database = failures(database_url=f"postgresql://wythe:hush@{nowhere}/wythe")["database"]
    broker = failures(broker_url=f"redis://:hush@{nowhere}/0")["broker"]
    assert "WYTHE_DATABASE_URL" in database
    assert "WYTHE_BROKER_URL" in broker
    assert "hush" not in database + broker


@pytest.mark.parametrize(("role", "check"), [("reviewer", "role"), (None, "model")])
def test_too_small_a_role_is_named(team, role, check):
    team.sandbox.set_role(team.project, team.wythe, role)
    assert "contributor" in failures(team.url())[check]


def test_what_is_wrong_with_a_webhook_is_named(team, hook):
    assert "not to WYTHE_PUBLIC_URL" in failures(public_url="http://127.0.0.1:1")["webhook"]
    hook.secret = "changed in Speckle"
    deliver(team)
    assert "last delivery failed" in failures()["webhook"]
    hook.enabled = False
    assert "switched off" in failures()["webhook"]


def test_after_a_change_of_token_polling_takes_over_until_the_hook_is_renewed(team, monkeypatch):
    body = {"url": team.url()}
    with running() as wythe:
        wythe.ok(team.owner, "POST", "watches", json=body)
    monkeypatch.setenv("SPECKLE_TOKEN", team.sandbox.add_token(team.wythe))
    assert "secret cannot be read" in failures()["webhook"]
    with Service(Settings(poll_s=100)) as service:
        with service.transaction() as session:
            session.scalar(select(Watch)).poll_at = now()
        assert poll_next(service)
        with service.transaction() as session:
            assert session.scalar(select(Watch.poll_at)) <= later(100)
    with running() as wythe:
        wythe.ok(team.owner, "POST", "watches", json=body)
        deliver(team)
    assert team.sandbox.webhooks.sent[-1].status == 202
