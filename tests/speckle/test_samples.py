"""Real models, against the answers read from their source files."""

import pytest
from pandas.testing import assert_frame_equal
from specklepy.api import operations
from specklepy.logging import metrics
from specklepy.transports.memory import MemoryTransport
from specklepy.transports.server import ServerTransport

from models.errors import BadInput
from tests.samples import GRAPHS, graph_objects

SIZES = ["length_m", "height_m", "width_m", "area_m2", "volume_m3"]
WITH_WALLS = [name for name in GRAPHS if name != "revit-v2-floor"]


def walls_of(project, name):
    return project.pull(project.store(graph_objects(name))).walls.set_index("element_id")


@pytest.mark.parametrize("name", ["duplex-speckleifc", "duplex-web-ifc"])
def test_duplex(project, name):
    walls = walls_of(project, name)
    assert len(walls) == 57
    assert walls.area_m2.sum() == pytest.approx(593.834, abs=0.001)
    assert walls.area_m2[walls.area_source == "mesh"].tolist() == [pytest.approx(6.149, abs=0.001)]
    assert walls.notes.str.contains("states 38.41 m², but its mesh measures 49.20").sum() == 1
    assert walls.type_name.value_counts()["Interior - Partition (92mm Stud)"] == 18
    assert (walls.is_external.sum(), walls.load_bearing.sum()) == (23, 7)
    assert walls.authored_code.isna().all()
    assert walls[["storey", "x_m", *SIZES]].notna().all(axis=None)


def test_both_forms_of_duplex_give_the_same_walls(project):
    new, old = (walls_of(project, name) for name in ("duplex-speckleifc", "duplex-web-ifc"))
    columns = ["type_name", "storey", "function", "is_external", "x_m", "y_m", "base_z_m", *SIZES]
    assert_frame_equal(new[columns], old.loc[new.index, columns], atol=0.001)


def test_gymzaal(project):
    walls = walls_of(project, "gymzaal-speckleifc")
    curtain, plain = walls[walls.is_curtain], walls[~walls.is_curtain]
    assert (len(plain), len(curtain)) == (78, 27)
    assert plain.area_m2.sum() == pytest.approx(824.417, abs=0.001)
    assert curtain.area_m2.sum() == pytest.approx(159, rel=0.01)
    cavity_wall = walls.loc["3yKL7w3aP50Qs40ucQ6MHe"]
    assert cavity_wall.layer_thicknesses_m == "0.1000|0.0700|0.1000"
    # The file states its net area, 59.636, as gross too.
    assert cavity_wall.gross_area_m2 == pytest.approx(21.27 * 3.4, rel=0.02)
    plinth = walls.loc["3X49vNC41CxhXlNj3JaQ8V"]  # which a doorway cuts in two
    assert plinth.gross_area_m2 == pytest.approx(8.598 * 0.2, abs=0.001)


def test_gymzaal_without_its_stated_quantities(project):
    objects = graph_objects("gymzaal-speckleifc")
    for body in objects:
        body.get("properties", {}).pop("Quantities", None)
    walls = project.pull(project.store(objects)).walls
    assert set(walls.area_source) == {"mesh"}
    assert walls.area_m2[~walls.is_curtain].sum() == pytest.approx(824.417, rel=0.01)
    assert walls.volume_m3[~walls.is_curtain].sum() == pytest.approx(143.862, rel=0.01)


def test_only_the_walls_meshes_are_fetched_and_each_once(project, fetched):
    objects = graph_objects("duplex-speckleifc")
    assert len(project.pull(project.store(objects)).walls) == 57
    meshes = {body["id"] for body in objects if body["speckle_type"].endswith("Mesh")}
    assert len(meshes.intersection(fetched)) <= 57
    assert len(fetched) == len(set(fetched))


def test_one_revit_wall_reads_the_same_from_both_connectors(project):
    v2, v3 = (walls_of(project, name) for name in ("revit-v2-wall", "revit-v3-early-wall"))
    shared = v2.columns.drop(["object_id", "layer_thicknesses_m"])
    assert_frame_equal(v2[shared], v3[shared])
    wall = v3.iloc[0]
    assert wall[SIZES].tolist() == pytest.approx([5.3, 1.4, 0.3, 7.63, 2.289])
    assert wall[["x_m", "y_m", "angle_deg", "base_z_m"]].tolist() == pytest.approx(
        [22.4, 17.85, 90, -2]
    )
    assert (wall.storey, wall.materials, wall.function) == ("1FL", "Fc24", "interior")
    assert wall.load_bearing


def test_a_floor_is_no_wall_but_has_its_meshes(project):
    source = project.pull(project.store(graph_objects("revit-v2-floor")))
    with pytest.raises(BadInput, match="has no walls"):
        _ = source.walls
    assert [(shape.category, shape.is_wall) for shape in source.meshes()] == [("OST_Floors", False)]


@pytest.mark.parametrize("name", WITH_WALLS)
def test_only_walls_and_their_ancestors_change(project, name):
    version = project.store(graph_objects(name))
    wall_ids = set(project.pull(version).walls.object_id)
    before, after = project.objects(version), project.objects(project.enrich(version))
    holders = {i for i, body in before.items() if wall_ids & set(body.get("__closure") or ())}
    assert before.keys() - after.keys() == wall_ids | holders
    assert len(after) == len(before)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("name", WITH_WALLS)
def test_specklepy_reads_the_result_with_its_geometry(project, name):
    metrics.disable()
    version = project.store(graph_objects(name))
    count, enriched = len(project.pull(version).walls), project.enrich(version)
    server = ServerTransport(project.id, token=project.speckle._token, url=project.sandbox.url)
    waiting = [operations.receive(enriched.reference, server, MemoryTransport())]
    codes, numbers = [], 0
    while waiting:
        item = waiting.pop()
        assert item.speckle_type != "reference"
        if result := (getattr(item, "properties", None) or {}).get("Wythe"):
            codes.append(result["Code"])
        numbers += sum(isinstance(n, int | float) for n in getattr(item, "vertices", ()))
        for key in ("elements", "@elements", "displayValue", "@displayValue"):
            waiting += getattr(item, key, None) or []
    assert codes == ["211"] * count
    assert numbers > 0


def test_shapes_are_placed_and_walls_keep_their_ids(project):
    source = project.pull(project.store(graph_objects("gymzaal-speckleifc")))
    walls = source.walls.set_index("element_id")
    shapes = list(source.meshes())
    bases = {shape.element_id: shape.vertices[:, 2].min() for shape in shapes if shape.is_wall}
    assert bases == pytest.approx(walls.base_z_m.to_dict(), abs=1e-6)
    assert {"IfcSlab", "IfcColumn"} < {shape.category for shape in shapes}
