"""The changes that a project can undergo, with Speckle's rules and the webhooks that they fire.

The caller has checked the user's rights.
"""

from connector.sandbox.access import Refusal
from connector.sandbox.state import Model, Project, State, User, Version, timestamp
from connector.sandbox.webhooks import Courier


def need_length(text: str | None, limit: int) -> None:
    """Speckle leaves this to its database, so a permanent error looks like a passing one."""
    if text and len(text) > limit:
        message = f"value too long for type character varying({limit})"
        raise Refusal(message, "INTERNAL_SERVER_ERROR", 500)


def create_project(state: State, owner: User, project: Project) -> Project:
    project.roles[owner.id] = "owner"
    main = Model(project=project, name="main", author=owner)
    project.models[main.id] = main
    state.projects[project.id] = project
    return project


def delete_project(state: State, courier: Courier, user: User, project: Project) -> None:
    del state.projects[project.id]
    courier.announce(project, user, "stream_delete", {})


def normalised(name: str) -> str:
    parts = (part.strip() for part in name.lower().split("/"))
    return "/".join(part for part in parts if part)


def free_model_name(project: Project, name: str) -> str:
    name = normalised(name)
    if not name or name[0] in "#$" or "," in name or "\\" in name:
        message = "A model needs a name with no leading # or $, no comma and no backslash."
        raise Refusal(message, "BRANCH_NAME_ERROR", 400)
    need_length(name, 512)
    if project.model_named(name):
        raise Refusal("A branch with this name already exists", "BRANCH_CREATE_ERROR", 400)
    return name


def create_model(courier: Courier, model: Model) -> Model:
    project = model.project
    model.name = free_model_name(project, model.name)
    project.models[model.id] = model
    branch = {
        "id": model.id,
        "streamId": project.id,
        "authorId": model.author.id,
        "name": model.name,
        "description": model.description,
        "createdAt": model.created_at,
        "updatedAt": model.updated_at,
    }
    courier.announce(project, model.author, "branch_create", {"branch": branch})
    return model


def delete_model(courier: Courier, user: User, model: Model) -> None:
    """Its versions go with it, unannounced."""
    project = model.project
    for version in project.newest_versions(model):
        del project.versions[version.id]
    del project.models[model.id]
    branch = {"projectId": project.id, "id": model.id, "name": model.name}
    courier.announce(project, user, "branch_delete", {"branch": branch})


def create_version(courier: Courier, version: Version) -> Version:
    need_length(version.message, 65_536)
    need_length(version.source_application, 1_024)
    model, project = version.model, version.model.project
    project.versions[version.id] = version
    model.updated_at = project.updated_at = timestamp()
    commit = _commit(version) | {
        "authorId": version.author_user.id,
        "objectId": version.referenced_object,
        "projectId": project.id,
        "modelId": model.id,
        "versionId": version.id,
    }
    data = {"id": version.id, "commit": commit}
    courier.announce(project, version.author_user, "commit_create", data)
    return version


def delete_version(courier: Courier, user: User, version: Version) -> None:
    project = version.model.project
    del project.versions[version.id]
    commit = _commit(version) | {
        "id": version.id,
        "author": version.author_user.id,
        "referencedObject": version.referenced_object,
        "createdAt": version.created_at,
    }
    courier.announce(project, user, "commit_delete", {"commit": commit})


def _commit(version: Version) -> dict[str, object]:
    return {
        "streamId": version.model.project.id,
        "branchId": version.model.id,
        "branchName": version.model.name,
        "message": version.message,
        "sourceApplication": version.source_application,
        "parents": version.parents,
    }
