"""Resolvers of the GraphQL fields that write."""

from connector.sandbox import changes
from connector.sandbox.access import Caller, Refusal
from connector.sandbox.fields import Fields, Input, find_model, find_version
from connector.sandbox.state import App, Model, Project, User, Version, Webhook

field = Fields()

_WEBHOOK_LIMIT = 100


def _given(input: Input, *names: str) -> Input:
    return {name: input[name] for name in names if input.get(name) is not None}


def _need_author_or_owner(caller: Caller, project: Project, author: User) -> None:
    if author is not caller.user:
        caller.need_role(project, "owner")


@field(
    "Mutation.projectMutations",
    "Mutation.versionMutations",
    "ProjectMutations.modelIngestionMutations",
)
def group(*_: object) -> Input:
    return {}


@field("Mutation.modelMutations")
def model_mutations(_: None, caller: Caller) -> Input:
    caller.need_scope("streams:write")
    return {}


@field("Mutation.appCreate")
def create_app(_: None, caller: Caller, app: Input) -> str:
    caller.need_scope("apps:write")
    made = App(
        name=app["name"], redirect_url=app["redirectUrl"], scopes=app["scopes"], author=caller.user
    )
    caller.state.apps[made.id] = made
    return made.id


@field("Mutation.appDelete")
def delete_app(_: None, caller: Caller, appId: str) -> bool:
    caller.need_scope("apps:write")
    app = caller.state.apps.get(appId)
    if app is None or app.author is not caller.user:
        raise Refusal("You are not authorized to edit this app.")
    del caller.state.apps[appId]
    return True


@field("ProjectMutations.create")
def create_project(_: Input, caller: Caller, input: Input | None = None) -> Project:
    caller.need_scope("streams:write")
    details = {"name": "Untitled", **_given(input or {}, "name", "description", "visibility")}
    return changes.create_project(caller.state, caller.user, Project(**details))


@field("ProjectMutations.update")
def update_project(_: Input, caller: Caller, update: Input) -> Project:
    project = caller.writable(update["id"], "owner")
    vars(project).update(_given(update, "name", "description", "visibility"))
    return project


@field("ProjectMutations.delete")
def delete_project(_: Input, caller: Caller, id: str) -> bool:
    changes.delete_project(caller.state, caller.courier, caller.user, caller.writable(id, "owner"))
    return True


@field("ModelMutations.create")
def create_model(_: Input, caller: Caller, input: Input) -> Model:
    project = caller.writable(input["projectId"])
    model = Model(project=project, author=caller.user, **_given(input, "name", "description"))
    return changes.create_model(caller.courier, model)


@field("ModelMutations.update")
def update_model(_: Input, caller: Caller, input: Input) -> Model:
    model = find_model(caller.writable(input["projectId"]), input["id"])
    if input.get("name") and changes.normalised(input["name"]) != model.name:
        model.name = changes.free_model_name(model.project, input["name"])
    model.description = input.get("description", model.description)
    return model


@field("ModelMutations.delete")
def delete_model(_: Input, caller: Caller, input: Input) -> bool:
    model = find_model(caller.writable(input["projectId"]), input["id"])
    _need_author_or_owner(caller, model.project, model.author)
    if model.name == "main":
        raise Refusal("The 'main' model cannot be deleted")
    changes.delete_model(caller.courier, caller.user, model)
    return True


@field("VersionMutations.create")
def create_version(_: Input, caller: Caller, input: Input) -> Version:
    project = caller.writable(input["projectId"])
    if input["objectId"] not in project.objects:
        raise Refusal("Couldn't find commit object", "COMMIT_CREATE_ERROR", 400)
    if input["modelId"] not in project.models:
        message = f"Failed to find branch with id {input['modelId']}."
        raise Refusal(message, "COMMIT_CREATE_ERROR", 400)
    version = Version(
        model=project.models[input["modelId"]],
        author_user=caller.user,
        referenced_object=input["objectId"],
        message=input.get("message") or None,
        source_application=input.get("sourceApplication") or None,
        parents=input.get("parents") or [],
    )
    return changes.create_version(caller.courier, version)


@field("VersionMutations.delete")
def delete_versions(_: Input, caller: Caller, input: Input) -> bool:
    project = caller.writable(input["projectId"])
    versions = [find_version(project, each) for each in dict.fromkeys(input["versionIds"])]
    for version in versions:
        _need_author_or_owner(caller, project, version.author_user)
    for version in versions:
        changes.delete_version(caller.courier, caller.user, version)
    return True


@field("VersionMutations.markReceived")
def mark_received(_: Input, caller: Caller, input: Input) -> bool:
    project = caller.readable(input["projectId"])
    caller.need_role(project, "contributor")
    find_version(project, input["versionId"])
    data = {"sourceApplication": input["sourceApplication"], "message": input.get("message")}
    caller.courier.announce(project, caller.user, "commit_receive", data)
    return True


@field("Mutation.webhookCreate")
def create_webhook(_: None, caller: Caller, webhook: Input) -> str:
    project = caller.writable(webhook["streamId"], "owner")
    if len(project.webhooks) >= _WEBHOOK_LIMIT:
        message = f"Maximum number of webhooks for a stream reached ({_WEBHOOK_LIMIT})"
        raise Refusal(message, "WEBHOOK_CREATION_ERROR", 400)
    hook = Webhook(project_id=project.id, **_webhook_settings(webhook))
    project.webhooks[hook.id] = hook
    return hook.id


@field("Mutation.webhookUpdate")
def update_webhook(_: None, caller: Caller, webhook: Input) -> str:
    hook = _find_webhook(caller, webhook)
    vars(hook).update(_webhook_settings(webhook))
    return hook.id


@field("Mutation.webhookDelete")
def delete_webhook(_: None, caller: Caller, webhook: Input) -> str:
    hook = _find_webhook(caller, webhook)
    del caller.state.projects[hook.project_id].webhooks[hook.id]
    return hook.id


def _webhook_settings(webhook: Input) -> Input:
    """Neither the address nor the triggers are checked, and leaving `enabled` out switches on."""
    changes.need_length(webhook.get("secret"), 255)
    given = _given(webhook, "url", "triggers", "description", "secret", "enabled")
    return {"enabled": True, **given}


def _find_webhook(caller: Caller, webhook: Input) -> Webhook:
    hooks = caller.writable(webhook["streamId"], "owner").webhooks
    if webhook["id"] not in hooks:
        raise Refusal("The webhook id and stream id do not match. Please check your inputs.")
    return hooks[webhook["id"]]
