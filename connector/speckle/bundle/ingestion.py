"""How a bundle becomes a version: reserve an id, upload, complete, and wait for the server."""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from importlib.metadata import version as installed
from pathlib import Path
from typing import Any

from connector.speckle.bundle.storage import upload
from connector.speckle.client import Speckle
from connector.speckle.projects import APPLICATION
from models.errors import BadInput, NotFound, Unavailable, WytheError

PATIENCE_S = 1800.0  # for the server to make the version
DOUBT_S = 5.0  # for a sign that a call which went unanswered has arrived
LONGEST_PAUSE_S = 2.0

_OPEN = ("queued", "processing")
_CREATE = """mutation($input: ModelIngestionCreateInput!) { projectMutations {
    modelIngestionMutations { create(input: $input) { id versionId } } } }"""
_FAIL = """mutation($input: ModelIngestionFailedInput!) { projectMutations {
    modelIngestionMutations { failWithError(input: $input) { id } } } }"""
_STATUS = """query($project: String!, $id: ID!) { project(id: $project) { ingestion(id: $id) {
    statusData {
        ... on HasModelIngestionStatus { status }
        ... on ModelIngestionFailedStatus { errorReason }
    } } } }"""


class Ingestion:
    """A version that is reserved. Nobody sees it before `publish`."""

    def __init__(
        self,
        speckle: Speckle,
        project_id: str,
        model_id: str,
        message: str,
        application: str = APPLICATION,
    ) -> None:
        self._speckle, self._project_id = speckle, project_id
        details = {
            "projectId": project_id,
            "modelId": model_id,
            "progressMessage": "Uploading the model",
            "maxIdleTimeoutSeconds": int(PATIENCE_S),
            "sourceData": {
                "sourceApplicationSlug": application,
                "sourceApplicationVersion": installed("wythe"),
            },
        }
        # A repeat only leaves an idle ingestion, which the server ends by itself.
        reply = speckle.graphql(_CREATE, {"input": details})
        created = reply["projectMutations"]["modelIngestionMutations"]["create"]
        self.ingestion_id, self._version_id = created["id"], created["versionId"]
        self._is_open = True
        if not self._version_id:
            self.abandon()
            raise BadInput("Speckle reserved no version id, so it cannot take a bundle.")
        self.reference = f"bundle.{project_id}.{model_id}.{self._version_id}"
        self._uploads = f"/api/v2/projects/{project_id}/modelingestion/{created['id']}/uploads"
        self._completion: dict[str, Any] = {"rootId": self.reference, "message": message}

    def upload(
        self, files: Mapping[str, Path], object_count: int, tick: Callable[[], None]
    ) -> None:
        paths = {f"{self._version_id}.{name}": path for name, path in files.items()}
        reply = self._speckle.request("POST", f"{self._uploads}/sign", json={"files": list(paths)})
        signed = reply.json().get("uploads") or {}
        if not signed.keys() >= paths.keys():
            raise Unavailable("Speckle gave no upload address for some of the files.")
        etags = upload(self._speckle, paths, signed, tick)
        self._completion |= {"etags": etags, "totalChildrenCount": object_count}

    def publish(self) -> str:
        try:
            self._complete()
        except WytheError:
            # Otherwise the version could still appear after the next attempt's.
            self.abandon()
            raise
        self._is_open = False
        return str(self._version_id)

    def abandon(self) -> None:
        """End an ingestion that has made no version, so that it does not show as running."""
        if not self._is_open:
            return
        self._is_open = False
        with suppress(WytheError):  # what went wrong first is the news
            _fail(self._speckle, self._project_id, self.ingestion_id)

    def _complete(self) -> None:
        address = f"{self._uploads}/complete"
        try:
            self._speckle.request("POST", address, json=self._completion, repeatable=False)
        except Unavailable:
            if not self._succeeds(DOUBT_S):
                raise
        else:
            if not self._succeeds(PATIENCE_S):
                raise Unavailable("Speckle took the upload, but has not made the version in time.")

    def _succeeds(self, within_s: float) -> bool:
        deadline, pause_s = time.monotonic() + within_s, 0.05
        while (state := self._state()).get("status") != "success":
            if state.get("status") not in (None, *_OPEN):
                self._is_open = False
                reason = str(state.get("errorReason") or state["status"])[:300]
                error = Unavailable if state["status"] == "timeout" else BadInput
                raise error(f"Speckle did not make the enriched version: {reason}")
            if time.monotonic() > deadline:
                return False
            time.sleep(pause_s)
            pause_s = min(2 * pause_s, LONGEST_PAUSE_S)
        return True

    def _state(self) -> Mapping[str, Any]:
        try:
            return _status(self._speckle, self._project_id, self.ingestion_id)
        except Unavailable:
            return {}  # the server goes on with the version whether or not it answers


def withdraw(speckle: Speckle, project_id: str, ingestion_id: str) -> bool:
    """End an ingestion that nobody is waiting for any more. False if it had ended."""
    try:
        is_open = _status(speckle, project_id, ingestion_id).get("status") in _OPEN
    except NotFound:
        return False
    if is_open:
        _fail(speckle, project_id, ingestion_id)
    return is_open


def _status(speckle: Speckle, project_id: str, ingestion_id: str) -> Mapping[str, Any]:
    reply = speckle.graphql(_STATUS, {"project": project_id, "id": ingestion_id})
    return dict(reply["project"]["ingestion"]["statusData"])


def _fail(speckle: Speckle, project_id: str, ingestion_id: str) -> None:
    reason = "Wythe stopped before the version was complete. See its job for why."
    details = {"projectId": project_id, "ingestionId": ingestion_id, "errorReason": reason}
    speckle.graphql(_FAIL, {"input": details})
