"""What a wall states, against what its mesh shows."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from connector.speckle.graph.creating import stored_objects
from connector.speckle.graph.outline import outline
from connector.speckle.producers.elements import Element
from connector.speckle.producers.takeoff import take_off
from tests.speckle.fixtures import box, ifc_element, revit_wall

M2 = "Square Metre"
WITH_WINDOW = [box(2), box(2, x=3), box(1, 1, x=2), box(1, 1, x=2, z=2)]  # 15 m² less 1


def test_walls_that_state_everything_cost_no_mesh(project, fetched):
    objects = stored_objects(revit_wall(1, y=2))
    wall = project.pull(project.store(objects)).walls.iloc[0]
    assert (wall.x_m, wall.y_m, wall.angle_deg, wall.gross_area_m2) == (2.5, 2, 0, 15)
    assert fetched == [objects[0]["id"]]


def test_openings_are_measured_when_they_are_asked_for(project):
    wall = revit_wall(1, sizes=(1e-3, 15 / 14, 15 / 14)) | {"displayValue": WITH_WINDOW}
    version = project.publish(wall)
    assert project.pull(version).walls.gross_area_m2.isna().all()
    measured = project.pull(version, openings=True).walls.iloc[0]
    assert (measured.gross_area_m2, measured.openings_m2) == (pytest.approx(15), "1.0000")


def test_a_gross_area_that_equals_the_net_is_not_believed(project):
    false = {"NetSideArea": (14, M2), "GrossSideArea": (14, M2)}
    walls = project.walls(
        ifc_element("a", WITH_WINDOW, quantities=false),
        ifc_element("b", quantities=false),
        ifc_element("c", quantities=false | {"GrossSideArea": (16, M2)}),
    )
    assert walls.gross_area_m2.fillna(0).tolist() == pytest.approx([15, 0, 16])


@pytest.mark.parametrize("in_one_m2", [1, 1e6, 1 / 0.3048**2])
def test_a_bare_number_wins_once_the_mesh_confirms_its_unit(project, in_one_m2):
    wall = ifc_element("a", [box()], sets={"Dimensions": {"Area": 14.6 * in_one_m2}})
    read = project.walls(wall).iloc[0]
    assert (read.area_m2, read.area_source) == (pytest.approx(14.6), "Dimensions.Area")


def test_a_bare_number_that_nothing_confirms_is_not_used(project):
    sets = {"Dimensions": {"Area": 4}}
    walls = project.walls(ifc_element("a", [box()], sets=sets), ifc_element("b", sets=sets))
    assert walls.area_m2.fillna(0).tolist() == pytest.approx([15, 0])
    assert walls.notes.str.contains("no unit that could be confirmed").all()


def test_an_unknown_unit_is_named(project):
    tsubo = {"units": ("Millimeters", "坪", "Cubic meters"), "sizes": (1e-3, 3.306, 1)}
    walls = revit_wall(1, **tsubo), revit_wall(2, **tsubo) | {"displayValue": []}
    source = project.pull(project.publish(*walls))
    assert source.walls.area_m2.fillna(0).tolist() == pytest.approx([15, 0])
    assert 'unknown unit "坪"' in source.walls.notes[1]
    assert 'does not know the unit "坪"' in source.notes[0]
    assert "1 of 2 walls could not be measured" in source.notes[1]


def test_a_stated_area_wins_and_its_disagreement_is_noted(project):
    wall = project.walls(ifc_element("a", [box()], quantities={"NetSideArea": (10, M2)})).iloc[0]
    assert wall.area_m2 == 10
    assert wall.notes == "It states 10.00 m², but its mesh measures 15.00 m²."


def test_of_two_stated_areas_the_mesh_picks_one(project):
    stated = {"quantities": {"NetSideArea": (15, M2)}, "sets": {"Dimensions": {"Area": 14}}}
    wall = project.walls(ifc_element("a", WITH_WINDOW, **stated)).iloc[0]
    assert (wall.area_m2, wall.area_source) == (14, "Dimensions.Area")
    assert "different areas" in wall.notes


def test_pieces_that_each_state_the_whole_are_measured(project):
    whole = {"NetSideArea": (15, M2), "NetVolume": (3, "Cubic Metre")}
    walls = project.walls(
        ifc_element("a", [box(height=1)], quantities=whole),
        ifc_element("b", [box(height=2, z=1)], quantities=whole),
    )
    assert walls.area_m2.tolist() == pytest.approx([5, 10])
    assert walls.volume_m3.tolist() == pytest.approx([1, 2])
    assert walls.notes.str.contains("one of 2 pieces").all()


def test_a_volume_that_is_far_out_is_noted(project):
    assert (
        "area times width is 3.00" in project.walls(revit_wall(1, sizes=(1e-3, 1, 1e-3))).notes[0]
    )


def test_turning_a_wall_does_not_change_its_area(project):
    walls = project.walls(*(ifc_element(str(n), [box(turn_deg=n)]) for n in (0, 37, 90, 135)))
    assert walls.area_m2.tolist() == pytest.approx([15] * 4)
    assert walls.angle_deg.tolist() == pytest.approx([0, 37, 90, 135])


@pytest.mark.parametrize(
    "damage",
    [
        {"faces": [3, 0, 1, 99]},
        {"faces": [7, 0]},
        {"vertices": ["a", "b", "c"]},
        {"vertices": [1, 2]},
        {"units": "cubits"},
        {"speckle_type": "InstanceProxy", "definitionId": "gone"},
    ],
)
def test_a_damaged_mesh_costs_one_wall(project, damage):
    walls = project.walls(ifc_element("a", [box(), box(x=5) | damage]), ifc_element("b", [box()]))
    assert walls.area_m2.isna().tolist() == [True, False]
    assert "no mesh that can be measured" in walls.notes[0]


ODD = st.recursive(
    st.none() | st.booleans() | st.floats(allow_nan=False, allow_infinity=False) | st.text("a1.-e"),
    lambda inner: (
        st.lists(inner) | st.dictionaries(st.sampled_from(["value", "units", "x"]), inner)
    ),
    max_leaves=4,
)
FIELDS = ["type", "family", "level", "location", "units", "height", "materialQuantities"]
PARAMETERS = ["HOST_AREA_COMPUTED", "FUNCTION_PARAM", "UNIFORMAT_CODE", "WALL_BASE_OFFSET"]


@given(
    st.dictionaries(st.sampled_from(FIELDS), ODD), st.dictionaries(st.sampled_from(PARAMETERS), ODD)
)
def test_no_odd_value_stops_the_reading(fields, parameters):
    stated = outline("id", revit_wall(1, **parameters) | fields)["stated"]
    walls = take_off([Element(0, "id", None, stated, has_geometry=False)], lambda _: []).walls
    assert pd.isna(walls.area_m2[0]) or walls.area_m2[0] > 0


def test_square_millimetres_labelled_as_metres_are_not_believed(project):
    wall = project.walls(revit_wall(1, length=2, sizes=(1e-3, 1e-6, 1))).iloc[0]
    assert (wall.area_m2, wall.area_source) == (pytest.approx(6), "mesh")
    assert "out of all proportion" in wall.notes


def test_files_in_different_units_can_share_a_model(project):
    lengths = [5000] * 9 + [5]
    walls = [
        ifc_element(str(y), [box(y=y)], sets={"Dimensions": {"Length": length}})
        for y, length in enumerate(lengths)
    ]
    assert project.walls(*walls).length_m.tolist() == pytest.approx([5] * 10)
