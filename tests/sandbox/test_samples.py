import json

import pytest

from connector.speckle import webhooks
from connector.speckle.client import Speckle
from connector.speckle.projects import get_version
from tests import samples
from tests.needs import shared
from tests.sandbox.receiver import Receiver


@pytest.fixture
def office(sandbox):
    user = sandbox.add_user("Architect")
    speckle = Speckle(sandbox.url, user.token)
    yield speckle, sandbox.add_project(user, "Samples")
    speckle.close()


@pytest.mark.parametrize("name", ["duplex-web-ifc", "revit-v2-wall"])
def test_a_real_graph_comes_back_whole(sandbox, office, name):
    speckle, project = office
    version = samples.add_sample(sandbox, project, name)
    assert get_version(speckle, project, version.id) == version
    received = speckle.request("GET", f"/objects/{project}/{version.reference}").json()
    sent = samples.graph_objects(name)
    assert {each["id"]: each for each in received[1:]} == {each["id"]: each for each in sent[1:]}


def test_a_real_bundle_is_named_after_its_version(sandbox, office):
    _, project = office
    version = samples.add_sample(sandbox, project, "duplex-bundle")
    assert version.reference == f"bundle.{project}.{version.model_id}.{version.id}"
    files = sandbox.versions(project, "duplex-bundle")[0].files
    geometry = samples.bundle_files("duplex-bundle")["geometries.parquet"]
    assert files[f"{version.id}.geometries.parquet"] == geometry


def shape(value, path=""):
    """Every path to a value, so that two payloads can be compared whatever they hold."""
    if not isinstance(value, dict):
        return {path}
    return {each for key, inner in value.items() for each in shape(inner, f"{path}.{key}")}


def test_a_delivery_has_the_recorded_shape(sandbox, office):
    recording = shared("speckle/recordings/webhook-commit-create.json").read_text("utf-8")
    recorded = shape(json.loads(json.loads(recording)["raw_body"]))
    speckle, project = office
    with Receiver() as receiver:
        webhooks.register_hook(speckle, project, receiver.url, "secret")
        samples.add_graph(sandbox, project, [{"id": "a" * 32}])
        delivered = shape(json.loads(receiver.next()[1]))
    assert delivered <= recorded
    assert {path for path in recorded if ".event." in path} <= delivered
