"""The OpenAPI schema, its reference page, and what generated requests can do to the API."""

import os
import re
from contextlib import suppress
from unittest import SkipTest

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis.errors import Unsatisfiable

from api.app import create_app
from tests.api.projects import NAME, furnish

EXAMPLES = int(os.environ.get("WYTHE_TEST_FUZZ_EXAMPLES", 4))


@pytest.fixture
def schema(service):
    return create_app(service).openapi()


def operations(schema):
    return [one for methods in schema["paths"].values() for one in methods.values()]


def test_every_operation_has_an_id_of_its_own_a_description_and_examples(schema):
    ids = [operation["operationId"] for operation in operations(schema)]
    assert sorted(ids) == sorted(set(ids))
    tags = {tag["name"] for tag in schema["tags"]}
    for operation in operations(schema):
        assert operation.get("description"), operation["operationId"]
        assert set(operation["tags"]) <= tags
        for message in (operation.get("requestBody", {}), *operation["responses"].values()):
            if as_json := message.get("content", {}).get("application/json"):
                assert "example" in as_json, operation["operationId"]


def test_errors_have_one_shape(schema):
    assert "ValidationError" not in str(schema)
    for operation in operations(schema):
        for status, response in operation["responses"].items():
            if status[0] in "45" and operation["operationId"] != "is_ready":
                assert response["content"]["application/json"]["schema"]["$ref"].endswith(
                    "/Failure"
                )


def test_pages_stay_out_of_the_schema(schema):
    others = {path for path in schema["paths"] if not path.startswith("/api/v1/")}
    assert others == {"/healthz", "/readyz", "/webhooks/speckle/{project}"}


def test_the_reference_shows_every_operation_and_needs_no_other_host(visit, schema):
    page = visit(None).read("/api")
    ids = set(re.findall(r' id="(.+?)"', page))
    assert {operation["operationId"] for operation in operations(schema)} <= ids
    assert set(re.findall(r'href="#(.+?)"', page)) <= ids
    assert all(link[0] in "/#" for link in re.findall(r'(?:href|src)="(.+?)"', page))


def test_generated_requests_cause_no_server_error(team, wythe):
    ids = furnish(team, wythe, team.project, team.owner, "Plain")
    real = ids | {"estimate": ids["estimate_id"], "name": NAME, "number": 1, "history": NAME}
    loaded = schemathesis.openapi.from_dict(wythe.ok(None, "GET", "/openapi.json"))
    found = [result.ok() for result in loaded.get_all_operations()]
    faults = {}
    for operation in sorted(found, key=lambda operation: operation.method.upper() == "DELETE"):
        for mode in schemathesis.GenerationMode:
            _fuzz(operation, mode, wythe, team.owner, real, faults)
    assert not faults
    jobs = wythe.settled(team.owner, 0)
    assert not [job for job in jobs if "fault in Wythe" in (job["message"] or "")]


def _fuzz(operation, mode, wythe, user, real, faults):
    """Most requests name real things, so that they get further than the first look-up."""
    sent = []

    @settings(
        max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
    )
    @given(case=operation.as_strategy(generation_mode=mode))
    def send(case):
        sent.append(case)
        names = {"project"} if len(sent) % 4 == 0 else real.keys()
        for part in (case.path_parameters, case.body):
            if isinstance(part, dict):
                part.update({name: real[name] for name in names & part.keys()})
        case.headers = {**(case.headers or {}), "Authorization": f"Bearer {user.token}"}
        answer = case.call(base_url=wythe.url, timeout=120)
        is_shaped = answer.status_code < 400 or set(answer.json()) == {"error"}
        if (answer.status_code >= 500 or not is_shaped) and operation.path != "/readyz":
            faults[operation.label] = case.as_curl_command()[:1500]

    with suppress(Unsatisfiable, SkipTest):  # some operations take nothing that could be wrong
        send()
