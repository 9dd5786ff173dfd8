"""Speckle's webhooks: registering one, and reading what it delivers."""

import hmac
from dataclasses import dataclass
from typing import Any

import orjson

from connector.speckle.addresses import is_id
from connector.speckle.client import Speckle
from models.errors import BadInput

SIGNATURE_HEADER = "X-WEBHOOK-SIGNATURE"
NEW_VERSION = "commit_create"
_SENT, _FAILED = 2, 3


@dataclass(frozen=True)
class Commit:
    project_id: str
    model_id: str
    version_id: str
    application: str


def is_signed(body: bytes, signature: str, secret: str) -> bool:
    # A hook without a secret is signed with the empty key, which anyone can do.
    expected = hmac.digest(secret.encode(), body, "sha256").hex()
    return bool(secret) and hmac.compare_digest(expected.encode(), signature.encode())


def read_commit(body: bytes) -> Commit | None:
    """The new version that a delivery announces; None for any other event."""
    try:
        payload = orjson.loads(body)["payload"]
        if payload["event"]["event_name"] != NEW_VERSION:
            return None
        data = payload["event"]["data"]
        commit = data["commit"]
        ids = payload["streamId"], commit.get("modelId") or commit["branchId"], data["id"]
        if all(is_id(one) for one in ids):
            return Commit(*ids, application=commit.get("sourceApplication") or "")
    except (ValueError, KeyError, TypeError, AttributeError):
        pass
    raise BadInput("This is not a Speckle webhook delivery.")


def find_hook(speckle: Speckle, project_id: str, url: str) -> dict[str, Any] | None:
    """Needs an owner's token, as registering does."""
    query = """query($project: String!) { project(id: $project) {
        webhooks { items { id url triggers enabled } } } }"""
    hooks = speckle.graphql(query, {"project": project_id})["project"]["webhooks"]["items"]
    return next((hook for hook in hooks if hook["url"] == url), None)


def register_hook(speckle: Speckle, project_id: str, url: str, secret: str) -> None:
    """Speckle accepts the same address twice, so one that is there is brought up to date."""
    hook = {
        "streamId": project_id,
        "url": url,
        "secret": secret,
        "triggers": [NEW_VERSION],
        "description": "Wythe",
        "enabled": True,
    }
    if existing := find_hook(speckle, project_id, url):
        mutation = "mutation($hook: WebhookUpdateInput!) { webhookUpdate(webhook: $hook) }"
        speckle.graphql(mutation, {"hook": hook | {"id": existing["id"]}})
    else:
        mutation = "mutation($hook: WebhookCreateInput!) { webhookCreate(webhook: $hook) }"
        speckle.graphql(mutation, {"hook": hook}, repeatable=False)


def delete_hook(speckle: Speckle, project_id: str, url: str) -> None:
    if existing := find_hook(speckle, project_id, url):
        mutation = "mutation($hook: WebhookDeleteInput!) { webhookDelete(webhook: $hook) }"
        speckle.graphql(mutation, {"hook": {"streamId": project_id, "id": existing["id"]}})


def recent_deliveries(speckle: Speckle, project_id: str, hook_id: str) -> list[bool]:
    """Whether each of the latest deliveries arrived, newest first. Needs an owner's token."""
    query = """query($project: String!) { project(id: $project) {
        webhooks { items { id history(limit: 20) { items { status } } } } } }"""
    hooks = speckle.graphql(query, {"project": project_id})["project"]["webhooks"]["items"]
    events = [one for hook in hooks if hook["id"] == hook_id for one in hook["history"]["items"]]
    return [event["status"] == _SENT for event in events if event["status"] in (_SENT, _FAILED)]
