"""Bundles: ingestions, the signed addresses of their files, and the storage behind those.

The open-source server has none of this, so it follows Speckle's documentation and specklepy.
"""

import asyncio
import hashlib
import hmac
import secrets
from typing import Any
from urllib.parse import quote

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from connector.sandbox import changes
from connector.sandbox.access import Caller, Refusal
from connector.sandbox.fields import Fields, Input, find_model, find_version
from connector.sandbox.state import Ingestion, Model, Project, State, Version, timestamp

field = Fields()

_SIGNING_KEY = secrets.token_bytes(32)


def reference(model: Model, version_id: str) -> str:
    return f"bundle.{model.project.id}.{model.id}.{version_id}"


def fill(version: Version, files: dict[str, bytes]) -> None:
    version.referenced_object = reference(version.model, version.id)
    version.files = files | {f"{version.id}.viewer.dat": b"The server builds this for its viewer."}


@field("Version.schemaVersion")
def schema_version(version: Version, _: Caller) -> int | None:
    return 3 if version.files else None


@field("Project.ingestion")
def find_ingestion(project: Project, _: Caller, id: str) -> Ingestion:
    if id not in project.ingestions:
        raise Refusal("Ingestion not found", "NOT_FOUND_ERROR", 404)
    return project.ingestions[id]


@field("ModelIngestion.statusData")
def status_data(ingestion: Ingestion, _: Caller) -> Input:
    return {
        "__typename": f"ModelIngestion{ingestion.status.title()}Status",
        "status": ingestion.status,
        "progressMessage": ingestion.progress_message,
        "versionId": ingestion.version_id,
        "errorReason": ingestion.error_reason,
    }


@field("IngestionMutations.create")
def create_ingestion(_: Input, caller: Caller, input: Input) -> Ingestion:
    project = caller.writable(input["projectId"])
    ingestion = Ingestion(
        project_id=project.id,
        model_id=find_model(project, input["modelId"]).id,
        user_id=caller.user.id,
        application=input["sourceData"]["sourceApplicationSlug"],
        progress_message=input["progressMessage"],
    )
    project.ingestions[ingestion.id] = ingestion
    return ingestion


@field("IngestionMutations.updateProgress")
def update_progress(_: Input, caller: Caller, input: Input) -> Ingestion:
    ingestion = find_ingestion(caller.writable(input["projectId"]), caller, input["ingestionId"])
    ingestion.progress_message = input["progressMessage"]
    return ingestion


@field("IngestionMutations.failWithError")
def fail_ingestion(_: Input, caller: Caller, input: Input) -> Ingestion:
    ingestion = find_ingestion(caller.writable(input["projectId"]), caller, input["ingestionId"])
    if ingestion.status == "processing":
        ingestion.status, ingestion.error_reason = "failed", input["errorReason"]
    return ingestion


def _signature(method: str, project_id: str, version_id: str, name: str) -> str:
    signed = f"{method} {project_id} {version_id} {name}".encode()
    return hmac.new(_SIGNING_KEY, signed, hashlib.sha256).hexdigest()


def _address(state: State, method: str, project_id: str, version_id: str, name: str) -> str:
    signature = _signature(method, project_id, version_id, name)
    return f"{state.url}/storage/{project_id}/{version_id}/{quote(name)}?signature={signature}"


def _etag(content: bytes) -> str:
    return f'"{hashlib.md5(content, usedforsecurity=False).hexdigest()}"'


async def artifacts(request: Request) -> Response:
    """404 stands for no bundle, no such version and no access alike."""
    caller: Caller = request.state.caller
    path = request.path_params
    try:
        version = find_version(caller.readable(path["project"]), path["version"])
    except Refusal:
        version = None
    if not version or not version.files or version.model.id != path["model"]:
        return JSONResponse({"error": "No artifacts were found."}, 404)
    listed = [
        {"name": name, "url": _address(caller.state, "GET", path["project"], version.id, name)}
        for name in sorted(version.files)
    ]
    return JSONResponse({"files": listed})


def _open_ingestion(request: Request) -> tuple[Model, Ingestion]:
    caller: Caller = request.state.caller
    project = caller.writable(request.path_params["project"])
    ingestion = find_ingestion(project, caller, request.path_params["ingestion"])
    if ingestion.status != "processing" or ingestion.uploaded:
        raise Refusal("The ingestion takes no more uploads.", status=409)
    return find_model(project, ingestion.model_id), ingestion


async def sign(request: Request) -> Response:
    names = (await request.json()).get("files") or []
    _, ingestion = _open_ingestion(request)
    prefix = f"{ingestion.version_id}."
    if not names or not all(name.startswith(prefix) and "/" not in name for name in names):
        raise Refusal("Name each file after the reserved version id.", status=400)
    place = (request.state.caller.state, "PUT", ingestion.project_id, ingestion.version_id)
    return JSONResponse({"uploads": {name: {"url": _address(*place, name)} for name in names}})


async def complete(request: Request) -> Response:
    """Only the ETags are checked, never what the files hold."""
    caller: Caller = request.state.caller
    body = await request.json()
    model, ingestion = _open_ingestion(request)
    etags: dict[str, Any] = body.get("etags") or {}
    stored = {name: _etag(content) for name, content in ingestion.files.items()}
    if not etags or not etags.items() <= stored.items():
        raise Refusal("Etag mismatch", status=400)
    if body.get("rootId") != reference(model, ingestion.version_id):
        raise Refusal("`rootId` must be the bundle's reference.", status=400)
    version = Version(
        id=ingestion.version_id,
        model=model,
        author_user=caller.user,
        referenced_object=body["rootId"],
        message=body.get("message"),
        source_application=ingestion.application,
    )
    fill(version, {name: ingestion.files[name] for name in etags})
    ingestion.uploaded = True
    if delay_s := caller.state.ingestion_delay_s:
        asyncio.get_running_loop().call_later(delay_s, _ingest, caller, ingestion, version)
    else:
        _ingest(caller, ingestion, version)
    return JSONResponse({"versionId": version.id})


def _ingest(caller: Caller, ingestion: Ingestion, version: Version) -> None:
    if ingestion.status != "processing":
        return
    model = version.model
    gone = None if model.id in model.project.models else "Model not found"
    if reason := caller.state.ingestion_error or gone:
        ingestion.status, ingestion.error_reason = "failed", reason
        return
    version.created_at = timestamp()
    changes.create_version(caller.courier, version)
    ingestion.status = "success"


async def stored_file(request: Request) -> Response:
    """Like S3, it refuses a request that brings a token as well as a signature."""
    project_id, version_id, name = request.path_params.values()
    if "authorization" in request.headers:
        raise HTTPException(400, "Only one auth mechanism allowed.")
    expected = _signature(request.method, project_id, version_id, name)
    if request.query_params.get("signature") != expected:
        raise HTTPException(403, "SignatureDoesNotMatch")
    project: Project | None = request.state.caller.state.projects.get(project_id)
    if project and request.method == "PUT":
        return await _put(request, project, version_id, name)
    version = project.versions.get(version_id) if project else None
    if not version or name not in version.files:
        raise HTTPException(404, "NoSuchKey")
    return Response(version.files[name], media_type="application/octet-stream")


async def _put(request: Request, project: Project, version_id: str, name: str) -> Response:
    if "content-length" not in request.headers:
        raise HTTPException(411, "MissingContentLength")
    content = await request.body()
    for ingestion in project.ingestions.values():
        if ingestion.version_id == version_id:
            ingestion.files[name] = content
    return Response(headers={"ETag": _etag(content)})


_PROJECT = "/api/v2/projects/{project}"
routes = [
    Route(_PROJECT + "/models/{model}/versions/{version}/artifacts", artifacts),
    Route(_PROJECT + "/modelingestion/{ingestion}/uploads/sign", sign, methods=["POST"]),
    Route(_PROJECT + "/modelingestion/{ingestion}/uploads/complete", complete, methods=["POST"]),
    Route("/storage/{project}/{version}/{name}", stored_file, methods=["GET", "PUT"]),
]
