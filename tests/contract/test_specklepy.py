import pytest
from specklepy.api.inputs.model_inputs import CreateModelInput
from specklepy.api.inputs.version_inputs import CreateVersionInput, MarkReceivedVersionInput
from specklepy.objects.geometry import Mesh
from specklepy.objects.models.collections.collection import Collection

from connector.sandbox.building import generate
from connector.sandbox.publishing import publish
from tests.sandbox import stock_client

# specklepy warns about the JSON graph, which is all that the open-source server has.
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


@pytest.fixture
def client(owner):
    return stock_client.connect(owner.url, owner.token)


def test_specklepy_sends_and_receives_a_graph(client, project):
    mesh = Mesh(vertices=[0.0, 0, 0, 5.5, 0, 0, 5.5, 0, 3], faces=[3, 0, 1, 2], units="m")
    root = stock_client.send(client, project, Collection(name="Stue", elements=[mesh]))
    model = client.model.create(
        CreateModelInput(name="House", description=None, project_id=project)
    )
    made = client.version.create(
        CreateVersionInput(object_id=root, model_id=model.id, project_id=project, message="First")
    )
    assert client.version.get_versions(model.id, project).items == [made]
    assert client.project.get_with_models(project).models.total_count == 1
    assert client.project.get_permissions(project).can_load.authorized
    read = MarkReceivedVersionInput(version_id=made.id, project_id=project, source_application="x")
    assert client.version.received(read)
    assert stock_client.receive(client, project, root).elements[0].vertices == mesh.vertices


def test_specklepy_receives_the_generated_building(client, speckle, project):
    building = generate(12)
    version = publish(speckle, project, "architecture", building)
    received = stock_client.descendants(stock_client.receive(client, project, version.reference))
    walls = {each.applicationId: each for each in received if each.name.startswith("Walls - ")}
    assert walls.keys() == building.true_codes().keys()
    for wall in walls.values():
        holders = wall["elements"] or [wall]  # a curtain wall's meshes are its parts'
        assert all(holder.displayValue[0].vertices_count >= 8 for holder in holders)
