import hmac
import json

import pytest

from connector.speckle import webhooks
from tests.sandbox.receiver import Receiver

CREATE = "mutation($w: WebhookCreateInput!) { webhookCreate(webhook: $w) }"
UPDATE = "mutation($w: WebhookUpdateInput!) { webhookUpdate(webhook: $w) }"
DELETE = "mutation($w: WebhookDeleteInput!) { webhookDelete(webhook: $w) }"


@pytest.fixture
def receiver():
    with Receiver() as receiver:
        yield receiver


def add_hook(owner, project, url, triggers=("commit_create",), **more):
    hook = {"streamId": project, "url": url, "triggers": triggers, **more}
    return owner.data(CREATE, w=hook)["webhookCreate"]


def listed(owner, project):
    return owner.read(project, "webhooks { items { id enabled hasSecret } }")["webhooks"]["items"]


def test_a_new_version_is_delivered_signed(owner, speckle, project, model, receiver):
    webhooks.register_hook(speckle, project, receiver.url, "hemmelig")
    made = owner.create_version(project, model, message="Vægge", sourceApplication="Revit 2025")
    headers, body = receiver.next()
    assert webhooks.is_signed(body, headers["X-WEBHOOK-SIGNATURE"], "hemmelig")
    assert webhooks.read_commit(body) == webhooks.Commit(project, model, made["id"], "Revit 2025")
    payload = json.loads(body)["payload"]
    assert payload["event"]["data"]["commit"] == {
        "authorId": owner.id,
        "streamId": project,
        "projectId": project,
        "branchId": model,
        "modelId": model,
        "branchName": "architecture",
        "versionId": made["id"],
        "objectId": made["referencedObject"],
        "message": "Vægge",
        "sourceApplication": "Revit 2025",
        "parents": [],
    }
    assert payload["webhook"]["triggers"] == ["0"]
    assert "Vægge".encode() in body


def test_without_a_secret_the_key_is_empty(owner, project, model, receiver):
    add_hook(owner, project, receiver.url)
    owner.create_version(project, model)
    headers, body = receiver.next()
    assert headers["X-WEBHOOK-SIGNATURE"] == hmac.digest(b"", body, "sha256").hex()


def test_a_failed_delivery_is_not_repeated_and_holds_nothing_up(owner, project, model, receiver):
    add_hook(owner, project, receiver.url)
    receiver.status = 503
    made = [owner.create_version(project, model)["id"] for _ in range(3)]
    assert [webhooks.read_commit(receiver.next()[1]).version_id for _ in made] == made


def test_only_enabled_hooks_and_their_own_triggers_fire(owner, project, model, receiver):
    add_hook(owner, project, receiver.url, enabled=False)
    add_hook(owner, project, receiver.url, ["version_create", "commit_delete", "branch_delete"])
    owner.create_version(project, model)
    delete = "mutation($i: DeleteModelInput!) { modelMutations { delete(input: $i) } }"
    owner.data(delete, i={"projectId": project, "id": model})
    _, body = receiver.next()
    assert json.loads(body)["payload"]["event"]["event_name"] == "branch_delete"
    assert webhooks.read_commit(body) is None


def test_the_same_address_is_accepted_twice_but_wythe_registers_once(
    owner, speckle, project, receiver
):
    for secret in ("old", "new"):
        webhooks.register_hook(speckle, project, receiver.url, secret)
    assert len(listed(owner, project)) == 1
    add_hook(owner, project, receiver.url)
    assert sorted(hook["hasSecret"] for hook in listed(owner, project)) == [False, True]


def test_an_update_that_omits_enabled_switches_the_hook_on(owner, project, receiver):
    hook = add_hook(owner, project, receiver.url, enabled=False, secret="kept")
    owner.data(UPDATE, w={"streamId": project, "id": hook, "description": "x"})
    assert listed(owner, project) == [{"id": hook, "enabled": True, "hasSecret": True}]


def test_deleting_twice_and_long_secrets_are_refused(owner, project, receiver):
    hook = {"streamId": project, "id": add_hook(owner, project, receiver.url)}
    owner.data(DELETE, w=hook)
    assert owner.error(DELETE, w=hook) == "FORBIDDEN"
    long = {"streamId": project, "url": receiver.url, "triggers": ["x"], "secret": "s" * 256}
    assert owner.error(CREATE, w=long) == "INTERNAL_SERVER_ERROR"
