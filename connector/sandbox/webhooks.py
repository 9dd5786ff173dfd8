"""Sends webhooks as Speckle does: signed, one at a time, oldest first, and never a second time."""

import hashlib
import hmac
import threading
from collections import deque
from dataclasses import dataclass, field
from typing import Any

import httpx
import orjson

from connector.sandbox.state import Project, State, User, Webhook

_LOOPBACK = {"127.0.0.1", "localhost", "::1"}
_TIMEOUT_S = 10


@dataclass
class Delivery:
    url: str
    event: str
    body: bytes = field(repr=False)
    signature: str = field(repr=False)
    status: int | None = None  # what the receiver answered, if it did


class Courier:
    """Set `copies` to 0 to lose the deliveries of later events, or to 2 to repeat them."""

    def __init__(self, state: State) -> None:
        self.copies = 1
        self.sent: list[Delivery] = []
        self._state = state
        self._waiting: deque[Delivery] = deque()
        self._changed = threading.Condition()
        self._held = False
        self._worker: threading.Thread | None = None

    def announce(self, project: Project, user: User, event: str, data: dict[str, Any]) -> None:
        for hook in list(project.webhooks.values()):
            if hook.enabled and event in hook.triggers:
                payload = self._payload(project, user, hook, event, data)
                body = orjson.dumps({"payload": payload})
                # Speckle signs even when there is no secret, with the empty key.
                signature = hmac.new((hook.secret or "").encode(), body, hashlib.sha256)
                for _ in range(self.copies):
                    self.send(Delivery(hook.url, event, body, signature.hexdigest()))

    def send(self, delivery: Delivery) -> None:
        with self._changed:
            self._waiting.append(delivery)
            self._start_worker()

    def hold(self) -> None:
        """Keep deliveries back until `release`."""
        self._held = True

    def release(self, *, newest_first: bool = False) -> None:
        with self._changed:
            if newest_first:
                self._waiting.reverse()
            self._held = False
            self._start_worker()

    def wait(self, timeout_s: float = 30) -> list[Delivery]:
        """Wait until all that is not held has been tried, and return every delivery so far."""
        with self._changed:
            if not self._changed.wait_for(lambda: self._worker is None, timeout_s):
                raise TimeoutError("The sandbox is still delivering webhooks.")
            return list(self.sent)

    def _start_worker(self) -> None:
        if self._worker is None and not self._held:
            self._worker = threading.Thread(target=self._work, name="sandbox-hooks", daemon=True)
            self._worker.start()

    def _work(self) -> None:
        while delivery := self._take():
            delivery.status = _post(delivery)
            self.sent.append(delivery)

    def _take(self) -> Delivery | None:
        with self._changed:
            if self._waiting and not self._held:
                return self._waiting.popleft()
            self._worker = None
            self._changed.notify_all()
            return None

    def _payload(
        self, project: Project, user: User, hook: Webhook, event: str, data: dict[str, Any]
    ) -> dict[str, Any]:
        role = project.roles.get(user.id)
        payload = {
            "streamId": project.id,
            "userId": user.id,
            "activityMessage": f"{event} in {project.name}",
            "event": {"event_name": event, "data": data},
            "server": self._state.server_info(),
            "stream": {
                "id": project.id,
                "name": project.name,
                "description": project.description,
                "createdAt": project.created_at,
                "updatedAt": project.updated_at,
                "workspaceId": project.workspace_id,
                "visibility": project.visibility.lower(),
                "role": role and f"stream:{role}",
            },
            "user": {"id": user.id, "name": user.name, "avatar": None, "ip": None},
            "webhook": {
                "id": hook.id,
                "streamId": project.id,
                "url": hook.url,
                "description": hook.description,
                "triggers": [str(place) for place in range(len(hook.triggers))],  # not the names
                "enabled": hook.enabled,
            },
        }
        if event == "stream_delete":
            del payload["stream"]
        return payload


def _post(delivery: Delivery) -> int | None:
    headers = {
        "Content-Type": "application/json",
        "User-Agent": "node-fetch/1.0",
        "X-WEBHOOK-SIGNATURE": delivery.signature,
    }
    try:
        # A hook may name any address, but nothing leaves this computer.
        if httpx.URL(delivery.url).host not in _LOOPBACK:
            return None
        reply = httpx.post(
            delivery.url,
            content=delivery.body,
            headers=headers,
            timeout=_TIMEOUT_S,
            trust_env=False,
        )
    except (httpx.HTTPError, httpx.InvalidURL):
        return None
    return reply.status_code
