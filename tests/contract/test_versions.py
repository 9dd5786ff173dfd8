from datetime import datetime, timedelta

import pytest

from connector.speckle import projects
from models.errors import NotFound
from tests.contract.servers import CREATE_VERSION, object_id

CREATE_MODEL = "mutation($i: CreateModelInput!) { modelMutations { create(input: $i) { name } } }"


def project_error(owner, project, fields):
    return owner.error(f'{{ project(id: "{project}") {{ {fields} }} }}')


def test_model_names_are_normalised_but_looked_up_as_typed(owner, project):
    model = owner.create_model(project, " /Enriched// Øst ")
    found = owner.read(project, 'modelByName(name: "enriched/øst") { id displayName }')
    assert found == {"modelByName": {"id": model, "displayName": "øst"}}
    other_case = 'modelByName(name: "Enriched/øst") { id }'
    assert project_error(owner, project, other_case) == "BRANCH_NOT_FOUND"


def test_model_names_that_are_refused(owner, project, model):
    codes = {
        name: owner.error(CREATE_MODEL, i={"projectId": project, "name": name})
        for name in ["#a", "$a", "a,b", "a\\b", "/", "ARCHITECTURE", "a" * 513]
    }
    assert list(codes.values()) == [
        *["BRANCH_NAME_ERROR"] * 5,
        "BRANCH_CREATE_ERROR",
        "INTERNAL_SERVER_ERROR",
    ]


def test_the_empty_main_model_is_found_but_not_listed(speckle, project, model):
    assert projects.find_model(speckle, project, "main").newest == ()
    assert projects.list_models(speckle, project) == [{"id": model, "name": "architecture"}]
    assert len(projects.list_models(speckle, project, "TECT")) == 1
    assert projects.list_models(speckle, project, "structure") == []


def test_wythe_makes_its_model_once(speckle, project):
    made = projects.ensure_model(speckle, project, "Enriched/House")
    assert projects.ensure_model(speckle, project, "Enriched/House") == made
    assert (made.name, made.is_public) == ("enriched/house", False)


def test_a_version_keeps_what_it_was_given_unchecked(owner, speckle, project, model):
    made = owner.create_version(
        project, model, message="Vægge <b>", parents=["ffffffffff"], totalChildrenCount=9
    )
    assert made["totalChildrenCount"] == 1
    read = projects.get_version(speckle, project, made["id"])
    assert (read.message, read.parents) == ("Vægge <b>", ("ffffffffff",))
    assert (read.model_id, read.reference) == (model, made["referencedObject"])


def test_the_same_input_makes_another_version(owner, speckle, project, model):
    root = object_id()
    owner.upload(project, [{"id": root}])
    made = [projects.create_version(speckle, project, model, root, message="") for _ in range(2)]
    newest = projects.get_model(speckle, project, model).newest
    assert {version.id for version in newest} == set(made)
    assert len(newest) == 2


def test_known_applications_are_rewritten_on_reading(owner, project, model):
    read = [
        owner.create_version(project, model, sourceApplication=name)["sourceApplication"]
        for name in ["Revit 2025", "WallNet", "wall-cost", projects.APPLICATION]
    ]
    assert read == ["revit", "net", "wall-cost", projects.APPLICATION]


def test_versions_that_are_refused(owner, project, model):
    root = object_id()
    owner.upload(project, [{"id": root}])
    given = {"projectId": project, "modelId": model, "objectId": root}
    for odd in {"objectId": object_id()}, {"modelId": "0000000000"}:
        assert owner.error(CREATE_VERSION, i=given | odd) == "COMMIT_CREATE_ERROR"
    too_long = given | {"message": "a" * 65_537}
    assert owner.error(CREATE_VERSION, i=too_long) == "INTERNAL_SERVER_ERROR"


def test_the_cursor_is_a_time_that_a_page_ends_before(owner, project, model):
    made = [owner.create_version(project, model) for _ in range(3)]

    def page(arguments):
        fields = f"versions({arguments}) {{ totalCount cursor items {{ id }} }}"
        return owner.read(project, f'model(id: "{model}") {{ {fields} }}')["model"]["versions"]

    first = page("limit: 1")
    newest = made[-1]
    assert first == {
        "totalCount": 3,
        "cursor": newest["createdAt"],
        "items": [{"id": newest["id"]}],
    }
    assert {"id": newest["id"]} not in page(f'cursor: "{first["cursor"]}"')["items"]
    later = datetime.fromisoformat(first["cursor"]) + timedelta(milliseconds=1)
    cursor = later.isoformat(timespec="milliseconds").replace("+00:00", "Z")
    assert len(page(f'cursor: "{cursor}"')["items"]) == 3
    past_the_end = page(f'cursor: "{made[0]["createdAt"]}"')
    assert past_the_end == {"totalCount": 3, "cursor": None, "items": []}


def test_a_page_holds_at_most_100_versions(owner, project, model):
    fields = f'model(id: "{model}") {{ versions(limit: 101) {{ totalCount }} }}'
    assert project_error(owner, project, fields) == "BAD_REQUEST_ERROR"


def test_deleted_versions_and_models_are_gone(owner, speckle, project, model):
    first, second = (owner.create_version(project, model)["id"] for _ in range(2))
    delete = "mutation($i: DeleteVersionsInput!) { versionMutations { delete(input: $i) } }"
    owner.data(delete, i={"projectId": project, "versionIds": [second]})
    assert project_error(owner, project, f'version(id: "{second}") {{ id }}') == "COMMIT_NOT_FOUND"
    assert [each.id for each in projects.get_model(speckle, project, model).newest] == [first]
    delete = "mutation($i: DeleteModelInput!) { modelMutations { delete(input: $i) } }"
    owner.data(delete, i={"projectId": project, "id": model})
    with pytest.raises(NotFound, match="model"):
        projects.get_model(speckle, project, model)
    with pytest.raises(NotFound, match="version"):
        projects.get_version(speckle, project, first)


def test_a_version_is_not_found_through_another_project(server, owner, project, model):
    version = owner.create_version(project, model)["id"]
    fields = f'version(id: "{version}") {{ id }}'
    assert project_error(owner, server.create_project(), fields) == "COMMIT_NOT_FOUND"


@pytest.mark.parametrize(
    ("query", "code"),
    [
        ("{", "GRAPHQL_PARSE_FAILED"),
        ("{ activeUser { shoeSize } }", "GRAPHQL_VALIDATION_FAILED"),
        ("query($p: String!) { project(id: $p) { id } }", "BAD_USER_INPUT"),
    ],
)
def test_a_faulty_query_is_400(owner, query, code):
    reply = owner.ask(query)
    assert (reply.status_code, reply.json()["errors"][0]["extensions"]["code"]) == (400, code)
