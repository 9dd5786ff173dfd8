"""Projects, models and versions: what Wythe asks Speckle about them, and creates in them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from connector.speckle.client import MISSING, Speckle
from models.errors import BadInput, NotFound

# Marks Wythe's own versions. It holds none of the names that Speckle rewrites on reading.
APPLICATION = "wythe"
PAGE_SIZE = 25
LARGEST_PAGE = 100

_VERSION = "id referencedObject createdAt sourceApplication message parents"
_PAGE = f"items {{ {_VERSION} }}"


@dataclass(frozen=True)
class Version:
    project_id: str
    model_id: str
    model_name: str
    id: str
    reference: str  # a root object's id or a bundle's; empty where Speckle withholds history
    created_at: datetime
    application: str = ""
    message: str = ""
    parents: tuple[str, ...] = ()


@dataclass(frozen=True)
class Model:
    project_id: str
    project_name: str
    is_public: bool
    id: str
    name: str
    newest: tuple[Version, ...]  # one page, newest first


def get_model(speckle: Speckle, project_id: str, model_id: str) -> Model:
    query = f"""query($project: String!, $model: String!) {{ project(id: $project) {{
        name visibility
        model(id: $model) {{ id name projectId versions(limit: {PAGE_SIZE}) {{ {_PAGE} }} }}
    }} }}"""
    project = speckle.graphql(query, {"project": project_id, "model": model_id})["project"]
    # Speckle looks a model up by its id alone, and would hand out another project's.
    if project["model"]["projectId"] != project_id:
        raise NotFound(MISSING["BRANCH_NOT_FOUND"])
    return _model(project_id, project, project["model"])


def find_model(speckle: Speckle, project_id: str, name: str) -> Model | None:
    query = f"""query($project: String!, $name: String!) {{ project(id: $project) {{
        name visibility
        modelByName(name: $name) {{ id name versions(limit: {PAGE_SIZE}) {{ {_PAGE} }} }}
    }} }}"""
    try:
        project = speckle.graphql(query, {"project": project_id, "name": name.lower()})["project"]
    except NotFound:
        return None
    return _model(project_id, project, project["modelByName"])


def ensure_model(speckle: Speckle, project_id: str, name: str) -> Model:
    if found := find_model(speckle, project_id, name):
        return found
    mutation = """mutation($input: CreateModelInput!) {
        modelMutations { create(input: $input) { id } } }"""
    try:
        reply = speckle.graphql(mutation, {"input": {"projectId": project_id, "name": name}})
    except BadInput:
        # Someone else, or a try of ours whose answer was lost, has made it meanwhile.
        if found := find_model(speckle, project_id, name):
            return found
        raise
    return get_model(speckle, project_id, reply["modelMutations"]["create"]["id"])


def get_version(speckle: Speckle, project_id: str, version_id: str) -> Version:
    query = f"""query($project: String!, $version: String!) {{ project(id: $project) {{
        version(id: $version) {{ {_VERSION} model {{ id name }} }} }} }}"""
    reply = speckle.graphql(query, {"project": project_id, "version": version_id})
    version = reply["project"]["version"]
    return _version(project_id, version["model"], version)


def version_pages(speckle: Speckle, model: Model) -> Iterator[Sequence[Version]]:
    """The model's history, newest first, fetched only as far as it is read."""
    query = f"""query($project: String!, $model: String!, $cursor: String) {{
        project(id: $project) {{ model(id: $model) {{
            id name versions(limit: {LARGEST_PAGE}, cursor: $cursor) {{ {_PAGE} }} }} }} }}"""
    seen: set[str] = set()
    page, size = model.newest, PAGE_SIZE
    while unseen := [version for version in page if version.id not in seen]:
        yield unseen
        if len(page) < size:
            return
        seen.update(version.id for version in unseen)
        # Speckle's own cursor would skip versions made in the same millisecond as the last.
        after = page[-1].created_at + timedelta(milliseconds=1)
        cursor = after.isoformat(timespec="milliseconds").replace("+00:00", "Z")
        variables = {"project": model.project_id, "model": model.id, "cursor": cursor}
        listed = speckle.graphql(query, variables)["project"]["model"]
        page, size = _versions(model.project_id, listed), LARGEST_PAGE


def create_version(
    speckle: Speckle,
    project_id: str,
    model_id: str,
    root_id: str,
    *,
    message: str,
    parents: Sequence[str] = (),
    application: str = APPLICATION,
) -> str:
    """Not idempotent: after `Unavailable` the version may well exist."""
    mutation = """mutation($input: CreateVersionInput!) {
        versionMutations { create(input: $input) { id } } }"""
    version = {
        "projectId": project_id,
        "modelId": model_id,
        "objectId": root_id,
        "message": message,
        "sourceApplication": application,
        "parents": list(parents),
    }
    reply = speckle.graphql(mutation, {"input": version}, repeatable=False)
    return str(reply["versionMutations"]["create"]["id"])


def list_projects(speckle: Speckle) -> dict[str, str]:
    """The name of every project that the account is a member of, by id."""
    query = f"""query($cursor: String) {{ activeUser {{
        projects(limit: {LARGEST_PAGE}, cursor: $cursor, filter: {{includeImplicitAccess: true}})
        {{ cursor items {{ id name }} }} }} }}"""
    names: dict[str, str] = {}
    cursor = None
    while True:
        page = speckle.graphql(query, {"cursor": cursor})["activeUser"]["projects"]
        names |= {project["id"]: project["name"] for project in page["items"]}
        if not (cursor := page["cursor"]) or len(page["items"]) < LARGEST_PAGE:
            return names


def list_models(speckle: Speckle, project_id: str, search: str = "") -> list[dict[str, str]]:
    """Id and name of the project's most recently changed models that match."""
    query = f"""query($project: String!, $search: String) {{ project(id: $project) {{
        models(limit: {LARGEST_PAGE}, filter: {{search: $search}}) {{ items {{ id name }} }}
    }} }}"""
    reply = speckle.graphql(query, {"project": project_id, "search": search or None})
    return list(reply["project"]["models"]["items"])


def _model(project_id: str, project: Mapping[str, Any], model: Mapping[str, Any]) -> Model:
    return Model(
        project_id=project_id,
        project_name=project["name"],
        is_public=project["visibility"] not in ("PRIVATE", "WORKSPACE"),
        id=model["id"],
        name=model["name"],
        newest=_versions(project_id, model),
    )


def _versions(project_id: str, model: Mapping[str, Any]) -> tuple[Version, ...]:
    return tuple(_version(project_id, model, item) for item in model["versions"]["items"])


def _version(project_id: str, model: Mapping[str, Any], version: Mapping[str, Any]) -> Version:
    return Version(
        project_id=project_id,
        model_id=model["id"],
        model_name=model["name"],
        id=version["id"],
        reference=version["referencedObject"] or "",
        created_at=datetime.fromisoformat(version["createdAt"]),
        application=version["sourceApplication"] or "",
        message=version["message"] or "",
        parents=tuple(version["parents"] or ()),
    )
