"""Each piece of wall counts once, and each placed copy does."""

import pytest

from connector.speckle.graph.creating import collection
from tests.speckle.fixtures import box, ifc_element, moved, revit_part, revit_wall

LOWER, UPPER = revit_wall(2, height=1), revit_wall(3, height=2, z=1)


def nested(*members):
    return [member | {"applicationId": None} for member in members]


def stacked(*members):
    return revit_wall(1) | {"displayValue": [], "elements": nested(*members)}


@pytest.mark.parametrize(
    ("elements", "areas"),
    [
        ([stacked(LOWER, UPPER)], [5, 10]),
        ([stacked()], [15]),
        ([LOWER, UPPER], [5, 10]),
        ([stacked(LOWER, UPPER), LOWER, UPPER], [5, 10]),
        ([LOWER, UPPER, revit_wall(1) | {"elements": [LOWER, UPPER]}], [5, 10]),
    ],
    ids=["with members", "parent only", "members only", "sent twice", "referenced twice"],
)
def test_a_stacked_wall_has_one_total(project, elements, areas):
    assert project.walls(*elements).area_m2.tolist() == areas


def test_a_curtain_wall_counts_and_its_panels_do_not(project):
    solid_panel = revit_wall(2, length=2)
    parts = [revit_part("OST_CurtainWallPanels", box(3, x=2)), *nested(solid_panel)]
    curtain = revit_wall(1) | {"family": "?", "displayValue": [], "elements": parts}
    walls = project.walls(curtain, solid_panel)
    assert (walls.area_m2.tolist(), walls.is_curtain.tolist()) == ([15], [True])


def test_a_curtain_wall_set_into_a_wall_leaves_both(project):
    curtain = revit_wall(2, length=2) | {"family": "Curtain Wall"}
    walls = project.walls(revit_wall(1) | {"elements": [curtain]}, curtain)
    assert walls.is_curtain.tolist() == [False, True]


def test_a_curtain_wall_without_quantities_is_its_outline(project):
    bars = [box(0.1), box(0.1, x=4.9), box(5, 0.1), box(5, 0.1, z=2.9)]
    frame = [ifc_element(str(i), [bar], "IfcMember") for i, bar in enumerate(bars)]
    walls = project.walls(ifc_element("c", kind="IfcCurtainWall", elements=frame))
    assert walls.area_m2.tolist() == pytest.approx([15])


@pytest.mark.parametrize("kind", ["IfcBuildingElementPart", "IfcWall"])
def test_layers_are_one_wall(project, kind):
    layers = [ifc_element(str(y), [box(width=0.1, y=y)], kind) for y in (0, 0.1, 0.2)]
    door = ifc_element("door", [box(1, 2, x=9)], "IfcDoor")
    walls = project.walls(ifc_element("wall", elements=[*layers, door]))
    assert walls.element_id.tolist() == ["wall"]
    assert (walls.area_m2[0], walls.width_m[0]) == pytest.approx((15, 0.3))


def test_ifc_walls_that_are_only_grouped_count_each(project):
    members = [ifc_element("a", [box(height=1)]), ifc_element("b", [box(height=2, z=1)])]
    assert project.walls(ifc_element("group", elements=members)).element_id.tolist() == ["a", "b"]


def test_a_wall_in_two_collections_is_one_wall(project):
    assert len(project.walls(collection("A", [LOWER]), collection("B", [LOWER]))) == 1


def test_each_copy_of_a_linked_file_counts(project):
    link = {"isRevitLinkedModel": True, "revitLinkedModelPath": r"C:\Users\someone\flat.rvt"}
    walls = project.walls(revit_wall(1) | link, revit_wall(1, y=10) | link)
    assert walls.element_id.tolist() == ["wall-1", "wall-1#2"]
    assert set(walls.source_model) == {"flat.rvt"}


def test_members_in_two_copies_of_a_link_stay_apart(project):
    copies = [stacked(LOWER, UPPER) | {"applicationId": f"wall-1_t{n}", "n": n} for n in (1, 2)]
    for index, copy in enumerate(copies):
        copy["elements"] = [member | {"copy": index} for member in copy["elements"]]
    assert project.walls(*copies).element_id.tolist() == ["2_t1", "3_t1", "2_t2", "3_t2"]


def test_instances_of_a_definition_count_and_the_definition_does_not(project):
    instances = [
        {"definitionId": "flat", "units": "mm", "transform": moved(y=y)} for y in (4e3, 9e3)
    ]
    definitions = [{"applicationId": "flat", "objects": ["wall-1"]}]
    version = project.publish(revit_wall(1), *instances, instanceDefinitionProxies=definitions)
    source = project.pull(version)
    assert source.walls.y_m.tolist() == [4, 9]
    assert [shape.vertices[:, 1].mean() for shape in source.meshes()] == pytest.approx([4, 9])


def test_blocks_of_the_v2_connectors(project):
    block = {
        "speckle_type": "Objects.Other.BlockDefinition",
        "@geometry": [ifc_element("a", [box()])],
    }
    instances = [
        {"transform": {"matrix": moved(x=x), "units": "m"}, "@definition": [block]}
        for x in (10, 20)
    ]
    assert project.walls(*instances).x_m.tolist() == pytest.approx([12.5, 22.5])


def test_a_wall_that_is_only_set_into_another_leaves_both(project):
    host = revit_wall(1) | {"elements": [revit_wall(2, length=1)]}
    assert project.walls(host).area_m2.tolist() == [15, 3]
