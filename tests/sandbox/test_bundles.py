import time

import httpx
import pytest
from specklepy.api import operations
from specklepy.bundle.builder import BundleBuilder
from specklepy.bundle.envelope_writer import Producer
from specklepy.objects.geometry import Mesh

from connector.speckle.client import Speckle
from models.errors import BadInput, NotFound
from tests.sandbox import stock_client


class Sender:
    def __init__(self, sandbox, folder):
        user = sandbox.add_user("Architect")
        self.project = sandbox.add_project(user, "House")
        self.model = sandbox.add_model(self.project, "architecture")
        self.client = stock_client.connect(sandbox.url, user.token)
        self.speckle = Speckle(sandbox.url, user.token)
        self._folder = str(folder / "bundle")

    def send(self):
        builder = BundleBuilder(Producer("revit", "2025"), "m", self._folder)
        wall = builder.get_or_add_object("wall-1").set_properties({"Area": 7.5}, name="Væg")
        wall.add_geometry(Mesh(vertices=[0, 0, 0, 5, 0, 0, 5, 0, 3], faces=[3, 0, 1, 2], units="m"))
        return operations.send3(self.client.account, self.project, self.model, builder)

    def status(self, sent):
        ingestion = self.client.model_ingestion.get_ingestion(self.project, sent.ingestion_id)
        return ingestion.status_data.status

    def files(self, version_id, speckle=None):
        path = f"/api/v2/projects/{self.project}/models/{self.model}/versions/{version_id}"
        return (speckle or self.speckle).request("GET", f"{path}/artifacts").json()["files"]


@pytest.fixture
def sender(sandbox, tmp_path):
    sender = Sender(sandbox, tmp_path)
    yield sender
    sender.speckle.close()


def test_specklepy_sends_and_receives_a_bundle(sender):
    sent = sender.send()
    assert sender.status(sent) == "success"
    version = sender.client.version.get(sent.version_id, sender.project)
    assert version.referenced_object == sent.bundle_reference
    account = sender.client.account
    with operations.receive3(account, sender.project, sender.model, sent.version_id) as model:
        wall = next(
            each for each in stock_client.descendants(model.to_base()) if each.name == "Væg"
        )
    assert (wall.properties["Area"], wall.displayValue[0].vertices_count) == (7.5, 3)


def test_a_version_exists_only_once_its_ingestion_has_succeeded(sandbox, sender):
    sandbox.state.ingestion_delay_s = 0.3
    sent = sender.send()
    while not sandbox.versions(sender.project, "architecture"):
        assert sender.status(sent) in ("processing", "success")
        time.sleep(0.05)
    assert sender.status(sent) == "success"
    sandbox.state.ingestion_delay_s = 600
    waiting = sender.send()
    assert sender.status(waiting) == "processing"
    with pytest.raises(NotFound):
        sender.files(waiting.version_id)


def test_an_ingestion_can_fail_after_its_upload(sandbox, sender):
    sandbox.state.ingestion_error = "The bundle is damaged."
    assert sender.status(sender.send()) == "failed"
    assert sandbox.versions(sender.project, "architecture") == []


def test_a_sender_that_gives_up_fails_its_ingestion(sandbox, sender):
    sandbox.faults.fail("PUT /storage")
    with pytest.raises(httpx.HTTPStatusError):
        sender.send()
    [ingestion] = sandbox.state.projects[sender.project].ingestions.values()
    assert ingestion.status == "failed"


def test_signed_addresses_work_only_without_a_token(sender):
    files = sender.files(sender.send().version_id)
    assert files[-1]["name"].endswith(".viewer.dat")
    address = files[0]["url"]
    assert sender.speckle.request("GET", address, anonymous=True).content.startswith(b"PAR1")
    with pytest.raises(BadInput):
        sender.speckle.request("GET", address)
    assert httpx.get(address.partition("?")[0]).status_code == 403


def test_a_stranger_is_told_that_there_is_no_bundle(sandbox, sender):
    stranger = sender.speckle.as_user(sandbox.add_user("Stranger").token)
    with pytest.raises(NotFound):
        sender.files(sender.send().version_id, stranger)


def test_uploads_need_the_reserved_name_and_the_quoted_etag(sender):
    source = {"sourceApplicationSlug": "test", "sourceApplicationVersion": "1"}
    details = {"projectId": sender.project, "modelId": sender.model, "progressMessage": ""}
    made = sender.speckle.graphql(
        """mutation($i: ModelIngestionCreateInput!) { projectMutations {
            modelIngestionMutations { create(input: $i) { id versionId } } } }""",
        {"i": details | {"sourceData": source}},
    )["projectMutations"]["modelIngestionMutations"]["create"]

    def post(step, **body):
        path = f"/api/v2/projects/{sender.project}/modelingestion/{made['id']}/uploads/{step}"
        return sender.speckle.request("POST", path, json=body).json()

    with pytest.raises(BadInput, match="reserved"):
        post("sign", files=["other.eav.eav.parquet"])
    name = f"{made['versionId']}.eav.eav.parquet"
    etag = httpx.put(post("sign", files=[name])["uploads"][name]["url"], content=b"x").headers[
        "ETag"
    ]
    root = f"bundle.{sender.project}.{sender.model}.{made['versionId']}"
    with pytest.raises(BadInput, match="Etag mismatch"):
        post("complete", etags={name: etag.strip('"')}, rootId=root)
    assert post("complete", etags={name: etag}, rootId=root) == {"versionId": made["versionId"]}
