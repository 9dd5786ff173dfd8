"""Resolvers of the GraphQL fields that read."""

from collections.abc import Sequence
from datetime import datetime
from operator import attrgetter
from typing import Any

from connector.sandbox.access import Caller, Refusal
from connector.sandbox.fields import Fields, Input, find_model, find_version
from connector.sandbox.state import (
    PERSONAL_SCOPES,
    App,
    Model,
    Project,
    Record,
    User,
    Version,
    Webhook,
    timestamp,
)
from connector.sandbox.storage import SIZE_LIMIT

field = Fields()

_PAGE_LIMIT = 100
_ROLE_NEEDED = {
    "canRead": "reviewer",
    "canReadSettings": "reviewer",
    "canLoad": "contributor",
    "canPublish": "contributor",
    "canCreateModel": "contributor",
    "canReadWebhooks": "owner",
    "canUpdate": "owner",
    "canDelete": "owner",
}
# An application's name that holds one of these reads back as the first that it holds.
_KNOWN_APPLICATIONS = (
    *("advancesteel", "dynamo", "revit", "autocad", "civil3d", "blender", "rhino", "grasshopper"),
    *("excel", "unity", "unreal", "python", "net", "ifc", "qgis", "gsa", "arcgis", "etabs"),
    *("powerbi", "sketchup", "sap2000", "csibridge", "safe", "archicad", "topsolid"),
    *("teklastructures", "openroads", "openrail", "openbuildings", "microstation"),
    *("navisworks", "automate"),
)


def _page(records: Sequence[Record], by: str, limit: int, cursor: str | None) -> Input:
    """Newest first. The cursor is a time, so whatever ties with a page's last item is skipped."""
    time = attrgetter(by)
    items = sorted(records, key=time, reverse=True)
    if cursor:
        before = timestamp(datetime.fromisoformat(cursor))
        items = [item for item in items if time(item) < before]
    items = items[:limit]
    return {
        "totalCount": len(records),
        "items": items,
        "cursor": time(items[-1]) if items else None,
    }


@field("Query.serverInfo")
def server_info(_: None, caller: Caller) -> Input:
    return caller.state.server_info() | {
        "scopes": [{"name": scope, "description": scope} for scope in PERSONAL_SCOPES],
        "authStrategies": [],
        "workspaces": {"workspacesEnabled": False},
        "configuration": {
            "objectSizeLimitBytes": SIZE_LIMIT,
            "objectMultipartUploadSizeLimitBytes": SIZE_LIMIT,
        },
    }


@field("Query.app")
def app(_: None, caller: Caller, id: str) -> App | None:
    return caller.state.apps.get(id)


@field("ServerApp.secret")
def app_secret(app: App, caller: Caller) -> str | None:
    return app.secret if app.author is caller.grant.user else None


@field("Query.activeUser")
def active_user(_: None, caller: Caller) -> User | None:
    if caller.grant.user:
        caller.need_scope("profile:read")
    return caller.grant.user


@field("User.email")
def email(user: User, caller: Caller) -> str | None:
    return f"{user.id}@example.org" if "profile:email" in caller.grant.scopes else None


@field("User.projects")
def projects(
    user: User, caller: Caller, limit: int, cursor: str | None = None, filter: Input | None = None
) -> Input:
    caller.need_scope("streams:read")
    wanted = filter or {}
    implicit = wanted.get("includeImplicitAccess")
    confined = caller.grant.project_ids
    found = [
        project
        for project in list(caller.state.projects.values())
        if (user.id in project.roles or (implicit and user.id in project.workspace_roles))
        and (confined is None or project.id in confined)
        and (wanted.get("search") or "").lower() in project.name.lower()
    ]
    return _page(found, "updated_at", limit, cursor)


@field("Query.project")
def project(_: None, caller: Caller, id: str) -> Project:
    return caller.readable(id)


@field("Project.role")
def role(project: Project, caller: Caller) -> str | None:
    held = caller.grant.user and project.roles.get(caller.user.id)
    return f"stream:{held}" if held else None


@field("Project.permissions")
def permissions(project: Project, caller: Caller) -> Input:
    found = {name: caller.permission(project, role) for name, role in _ROLE_NEEDED.items()}
    if project.visibility == "PUBLIC":
        found["canRead"] = {"authorized": True, "code": "OK", "message": "OK"}
    return found


@field("Project.team")
def team(project: Project, caller: Caller) -> list[Input]:
    return [
        {"id": user_id, "role": f"stream:{role}", "user": caller.state.users[user_id]}
        for user_id, role in list(project.roles.items())
    ]


@field("Project.sourceApps")
def source_apps(project: Project, _: Caller) -> list[str]:
    return sorted(
        {version.source_application or "" for version in project.newest_versions()} - {""}
    )


@field("Project.model")
def model(project: Project, caller: Caller, id: str) -> Model:
    """The open-source server goes by the id alone, so a client must compare `projectId`."""
    holders = (each for each in list(caller.state.projects.values()) if id in each.models)
    return find_model(next(holders, project), id)


@field("Model.projectId")
def project_id(model: Model, _: Caller) -> str:
    return model.project.id


@field("Project.modelByName")
def model_by_name(project: Project, _: Caller, name: str) -> Model:
    found = project.model_named(name)
    return find_model(project, found.id if found else "")


@field("Project.models")
def models(
    project: Project, _: Caller, limit: int, cursor: str | None = None, filter: Input | None = None
) -> Input:
    wanted = filter or {}
    filled = {version.model for version in project.newest_versions()}
    found = [
        model
        for model in list(project.models.values())
        if (model in filled or not (model.name == "main" or wanted.get("onlyWithVersions")))
        and (wanted.get("search") or "").lower() in model.name
        and model.id in (wanted.get("ids") or project.models)
        and model.id not in (wanted.get("excludeIds") or ())
    ]
    return _page(found, "updated_at", min(limit, _PAGE_LIMIT), cursor)


@field("Model.displayName")
def display_name(model: Model, _: Caller) -> str:
    return model.name.rpartition("/")[2]


@field("Project.version")
def version(project: Project, _: Caller, id: str) -> Version:
    return find_version(project, id)


@field("Model.version")
def model_version(model: Model, _: Caller, id: str) -> Version:
    return find_version(model.project, id)


@field("Project.versions")
def versions(project: Project, _: Caller, limit: int, cursor: str | None = None) -> Input:
    return _page(project.newest_versions(), "created_at", limit, cursor)


@field("Model.versions")
def model_versions(
    model: Model, _: Caller, limit: int, cursor: str | None = None, filter: Input | None = None
) -> Input:
    if limit > _PAGE_LIMIT:
        message = f"Cannot return more than {_PAGE_LIMIT} items, please use pagination."
        raise Refusal(message, "BAD_REQUEST_ERROR", 400)
    if filter:
        raise Refusal("The sandbox does not filter versions.", "BAD_REQUEST_ERROR", 400)
    return _page(model.project.newest_versions(model), "created_at", limit, cursor)


@field("Version.sourceApplication")
def source_application(version: Version, _: Caller) -> str | None:
    given = version.source_application
    return next((key for key in _KNOWN_APPLICATIONS if key in (given or "").lower()), given)


@field("Version.totalChildrenCount")
def total_children_count(*_: Any) -> int:
    return 1  # whatever was sent


@field("Version.previewUrl")
def preview_url(version: Version, caller: Caller) -> str:
    return f"{caller.state.url}/preview/{version.model.project.id}/commits/{version.id}"


@field("Project.webhooks")
def webhooks(project: Project, caller: Caller) -> Input:
    caller.need_scope("streams:write")
    caller.need_role(project, "owner")
    return {"totalCount": len(project.webhooks), "items": list(project.webhooks.values())[::-1]}


@field("Webhook.history")
def history(hook: Webhook, caller: Caller, limit: int) -> Input:
    sent = [delivery for delivery in caller.courier.sent if delivery.url == hook.url][::-1]
    statuses = [2 if delivery.status in (200, 201, 202, 204) else 3 for delivery in sent]
    return {"items": [{"status": status} for status in statuses[:limit]]}


@field("Webhook.hasSecret")
def has_secret(hook: Webhook, _: Caller) -> bool:
    return bool(hook.secret)
