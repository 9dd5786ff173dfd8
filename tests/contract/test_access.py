import pytest

from connector.speckle.people import Role, get_role
from connector.speckle.projects import ensure_model, get_model, list_projects
from models.errors import Forbidden, NotFound, NotSignedIn
from tests.contract.servers import CREATE_VERSION, object_id

PROJECT = "query($p: String!) { project(id: $p) { id } }"
ROOT = object_id()

# single, closure, getobjects, object-stream, diff, upload
READER = [200, 200, 200, 200, 401, 401]
STRANGER = [401, 401, 401, 403, 401, 401]


def statuses(account, project):
    replies = [
        account.request("GET", f"/objects/{project}/{ROOT}/single"),
        account.request("GET", f"/objects/{project}/{ROOT}"),
        account.get_objects(project, [ROOT]),
        account.object_stream(project, [ROOT]),
        account.diff(project, [ROOT]),
        account.upload(project, [{"id": ROOT}]),
    ]
    return [reply.status_code for reply in replies]


def rights(account, project):
    names = ["canRead", "canReadSettings", "canLoad", "canPublish", "canReadWebhooks"]
    asked = " ".join(f"{name} {{ authorized }}" for name in names)
    found = account.read(project, f"role permissions {{ {asked} }}")
    return found["role"], [name for name in names if found["permissions"][name]["authorized"]]


@pytest.fixture
def project(server, owner):
    project = server.create_project()
    owner.upload(project, [{"id": ROOT}])
    return project


def test_a_private_project_is_closed_to_strangers(server, speckle, project):
    for stranger in server.other, server.account(None):
        assert statuses(stranger, project) == STRANGER
        assert stranger.error(PROJECT, p=project) == "FORBIDDEN"
    assert get_role(speckle.as_user(server.other.token), project) is None


def test_a_public_project_can_be_read_by_anyone_but_gives_no_role(server, owner, speckle):
    project = server.create_project("PUBLIC")
    owner.upload(project, [{"id": ROOT}])
    for stranger in server.other, server.account(None):
        assert statuses(stranger, project) == READER
        assert rights(stranger, project) == (None, ["canRead"])
    assert get_role(speckle.as_user(server.other.token), project) is None
    assert ensure_model(speckle, project, "a").is_public


def test_an_invalid_token_is_403_even_on_a_public_project(server, speckle):
    project, nobody = server.create_project("PUBLIC"), server.account("x" * 42)
    assert statuses(nobody, project) == [403] * 6
    reply = nobody.ask(PROJECT, p=project)
    assert (reply.status_code, reply.json()) == (403, {"error": "Your token is not valid."})
    with pytest.raises(NotSignedIn):
        get_role(speckle.as_user(nobody.token), project)


def test_an_unknown_project(owner, speckle):
    assert statuses(owner, "0000000000") == [404, 404, 404, 404, 401, 401]
    assert owner.error(PROJECT, p="0000000000") == "STREAM_NOT_FOUND"
    with pytest.raises(NotFound):
        get_model(speckle, "0000000000", "0000000000")


def test_nobody_is_signed_in_without_a_token(server):
    assert server.account(None).data("{ activeUser { id } }") == {"activeUser": None}


def test_an_owner_may_do_everything(owner, speckle, project):
    assert statuses(owner, project) == [200, 200, 200, 200, 200, 201]
    assert rights(owner, project)[0] == "stream:owner"
    assert get_role(speckle, project) == Role.OWNER
    assert list_projects(speckle)[project] == "Wythe contract"


def test_a_reviewer_only_reads(server, login, speckle, project, model):
    login.invite_second(project, "reviewer")
    assert statuses(server.other, project) == READER
    assert rights(server.other, project) == ("stream:reviewer", ["canRead", "canReadSettings"])
    version = {"projectId": project, "modelId": model, "objectId": ROOT}
    assert server.other.error(CREATE_VERSION, i=version) == "FORBIDDEN"
    reviewer = speckle.as_user(server.other.token)
    assert get_role(reviewer, project) == Role.REVIEWER
    with pytest.raises(Forbidden):
        ensure_model(reviewer, project, "enriched/architecture")


def test_a_contributor_publishes_but_sees_no_webhooks(server, login, speckle, project, model):
    login.invite_second(project, "contributor")
    assert server.other.create_version(project, model)["id"]
    assert get_role(speckle.as_user(server.other.token), project) == Role.CONTRIBUTOR
    hooks = "query($p: String!) { project(id: $p) { webhooks { totalCount } } }"
    assert server.other.error(hooks, p=project) == "FORBIDDEN"
    delete = "mutation($i: DeleteModelInput!) { modelMutations { delete(input: $i) } }"
    assert server.other.error(delete, i={"projectId": project, "id": model}) == "FORBIDDEN"


def test_a_token_that_only_reads(server, login, speckle, project):
    token = login.make_token(["streams:read", "profile:read"])
    reader = server.account(token)
    assert statuses(reader, project) == READER
    assert reader.data("{ activeUser { email } }") == {"activeUser": {"email": None}}
    assert "canPublish" in rights(reader, project)[1]  # permissions are the user's, not the token's
    with pytest.raises(Forbidden, match="streams:write"):
        ensure_model(speckle.as_user(token), project, "new")


def test_a_missing_scope_is_named(server, login, project):
    no_streams = server.account(login.make_token(["profile:read"]))
    assert statuses(no_streams, project) == STRANGER
    error = no_streams.ask(PROJECT, p=project).json()["errors"][0]
    assert error["extensions"]["scope"] == "streams:read"
    no_profile = server.account(login.make_token(["streams:read"]))
    assert no_profile.error("{ activeUser { id } }") == "FORBIDDEN"


def test_a_token_confined_to_another_project(server, login, project):
    scopes = ["streams:read", "streams:write"]
    confined = server.account(login.make_token(scopes, server.create_project()))
    assert confined.error(PROJECT, p=project) == "FORBIDDEN"
    assert statuses(confined, project) == STRANGER
