import json

import numpy as np
import pytest
import shapely
from pytest import approx
from scipy.spatial.transform import Rotation

from benchmarks.scan_buildings import generate, slab
from benchmarks.scan_scores import scanned, score, without_stations
from connector.files.clouds import read_cloud
from models.errors import BadInput
from models.measuring import measure
from models.scanning.scanner import PRESETS
from models.scanning.survey import find_walls
from tests import needs
from tests.scanning.flat import (
    HEIGHT,
    OUTER,
    PARTITION,
    STATIONS,
    block,
    flat,
    flat_points,
    found_in,
    points_of,
    wall,
)


@pytest.fixture(scope="module")
def plain():
    return found_in(flat_points())


def wall_at(found, x, y):
    def distance(one):
        return shapely.LineString([one["start"], one["end"]]).distance(shapely.Point(x, y))

    nearest = min(found.to_json()["walls"], key=distance)
    assert distance(nearest) < 0.1
    return nearest


def test_thickness_is_measured_only_where_both_faces_were_seen(plain):
    partition, south, north = wall_at(plain, 4, 1), wall_at(plain, 2, 0), wall_at(plain, 2, 4)
    assert partition["thickness"] == approx(PARTITION, abs=0.002)
    assert (partition["thickness_source"], partition["is_external"]) == ("measured", False)
    assert south["thickness"] == approx(OUTER, abs=0.03)
    assert (south["thickness_source"], south["thickness_basis"]) == ("assumed", "reveals")
    assert (north["thickness_source"], north["is_external"]) == ("assumed", True)
    table = plain.table()
    assert table.notes.str.contains("Thickness assumed").tolist().count(True) == 4
    assert table.type_name.str.endswith("assumed").sum() == 4


def test_doors_and_windows_are_cut_out(plain):
    (door,), (window,) = wall_at(plain, 4, 1)["openings"], wall_at(plain, 2, 0)["openings"]
    assert (door["kind"], window["kind"]) == ("door", "window")
    assert (door["width"], door["height"]) == approx((0.9, 2.1), abs=0.04)
    assert (window["width"], window["sill"], window["height"]) == approx((1.2, 0.9, 1.2), abs=0.04)
    assert plain.summary()["area_m2"] == approx((24 + 4 - OUTER) * HEIGHT - 1.89 - 1.44, rel=0.015)


def test_storey_rooms_and_joints(plain):
    (storey,) = plain.to_json()["storeys"]
    assert (storey["floor_z"], storey["ceiling_z"]) == approx((0, HEIGHT), abs=0.005)
    room = (4 - OUTER / 2 - PARTITION / 2) * (4 - OUTER)
    assert [one["area_m2"] for one in storey["rooms"]] == approx([room, room], rel=0.01)
    assert [len(one["walls"]) for one in storey["rooms"]] == [4, 4]
    assert sorted(joint["kind"] for joint in storey["joints"]) == ["corner"] * 4 + ["tee"] * 2


def test_meshes_measure_as_the_table_says(plain):
    import trimesh

    for row, shape in zip(plain.table().itertuples(), plain.shapes(), strict=True):
        measured = measure(shape.vertices, shape.triangles)
        assert shape.element_id == row.element_id
        assert (measured.area_m2, measured.x_m) == approx((row.area_m2, row.x_m), abs=0.005)
        mesh = trimesh.Trimesh(shape.vertices, shape.triangles)
        assert mesh.is_volume
        assert mesh.volume == approx(row.volume_m3, abs=0.001)


@pytest.mark.parametrize("degrees", [17, 45, 131])
def test_turned_and_at_survey_coordinates(plain, degrees):
    turn, site = Rotation.from_euler("z", degrees, degrees=True), [512_345.6, 6_123_456.7, 41.2]
    found = found_in(turn.apply(flat_points()) + site)
    assert found.summary()["area_m2"] == approx(plain.summary()["area_m2"], rel=0.015)
    partition = wall_at(found, *(turn.apply([4, 1, 0]) + site)[:2])
    assert (partition["thickness"], partition["floor_z"]) == approx((PARTITION, 41.2), abs=0.003)


def test_an_oblique_wall():
    found = found_in(points_of(flat(wall((6.5, 4), (8, 2.8), 0.1))))
    assert wall_at(found, 7.25, 3.4)["height"] == approx(HEIGHT, abs=0.05)


def test_furniture_beams_and_columns_are_neither_walls_nor_openings(plain):
    cupboard = block("Furniture", (5, 3.5), (7, 3.5), 0, 2.1, 0.6)
    beam = block("Beams", (1, 0), (1, 4), 2.35, HEIGHT, 0.25)
    column = block("Columns", (7, 1), (7.3, 1), 0, HEIGHT, 0.3)
    summary = found_in(points_of(flat(cupboard, beam, column))).summary()
    assert (summary["walls"], summary["openings"]) == (5, 2)
    assert summary["area_m2"] == approx(plain.summary()["area_m2"], rel=0.02)


def test_glass_from_floor_to_ceiling_closes_the_room_and_is_not_wall_area():
    found = found_in(points_of(flat(window=(0.18, 0, 3, HEIGHT))))
    glass = sum(one["width"] * one["height"] for one in wall_at(found, 2, 0)["openings"])
    assert glass == approx(2.82 * HEIGHT, rel=0.1)
    assert found.summary()["rooms"] == 2


def test_walls_scanned_from_outside_too_are_counted_once():
    outside = [[4, -4, 1.2], [12, 2, 1.2], [4, 8, 1.2], [-4, 2, 1.2]]
    ground = slab(shapely.box(-6, -6, 14, 10), -0.2)
    found = found_in(points_of(flat(ground), stations=np.vstack([STATIONS, outside])))
    assert found.summary()["measured_walls"] == found.summary()["walls"] == 5
    north = wall_at(found, 2, 4)
    assert (north["thickness"], north["floor_z"]) == approx((OUTER, 0), abs=0.005)


def test_millimetres_are_recognised(plain):
    found = found_in(flat_points() * 1000)
    assert found.summary()["area_m2"] == approx(plain.summary()["area_m2"], rel=0.001)
    assert "millimetres" in found.notes[0]


@pytest.mark.parametrize(("unit", "size"), [("ft", 0.3048), ("cm", 0.01)])
def test_other_units_are_asked_for(plain, unit, size):
    with pytest.raises(BadInput, match="give its unit"):
        found_in(flat_points()[::2] / size)
    area = found_in(flat_points() / size, unit).summary()["area_m2"]
    assert area == approx(plain.summary()["area_m2"], rel=0.001)


def test_a_cloud_on_its_side_is_refused():
    with pytest.raises(BadInput, match="Y pointing up"):
        found_in(flat_points()[:, [0, 2, 1]])


def test_without_a_floor():
    found = found_in(flat_points()[flat_points()[:, 2] > 0.2])
    assert found.summary()["walls"] == 5
    assert found.notes == ["Storey 1 shows no floor. Its walls start where the scan of them does."]


@pytest.mark.parametrize("size", [(5, 5, 0), (3, 3, 3), (0, 0, 0)], ids=["ground", "dust", "dot"])
def test_points_that_are_no_building(size):
    with pytest.raises(BadInput, match="No walls were found"):
        found_in(np.random.default_rng(0).random((20_000, 3)) * size)


def test_a_rough_scan_of_three_storeys_with_an_attic():
    cloud, reference = scanned(generate(14), PRESETS["rough"], seed=1)
    found = find_walls(without_stations(cloud))
    result = score(reference, found.to_json()["walls"])
    assert len(found.plans) == 3
    assert result.f1 > 0.9
    assert result.thickness_error_mm < 15


def test_the_duplex_scan():
    reference = json.loads(needs.shared("scans/virtual/duplex_scan.json").read_bytes())
    found = find_walls(read_cloud(needs.shared("scans/virtual/duplex_scan.laz")))
    result = score(reference["reference_walls"], found.to_json()["walls"])
    assert result.f1 >= 0.9
    assert result.thickness_error_mm <= 15


@pytest.mark.parametrize(
    ("name", "floor", "ceiling", "longest"),
    [
        ("room_scan1.pcd", -1.25, 1.67, 8),
        ("room_scan2.pcd", -1.25, 1.67, 8),
        ("freiburg079_voxels.laz", -0.1, 2.7, 15),
    ],
)
def test_real_clouds(name, floor, ceiling, longest):
    found = find_walls(read_cloud(needs.shared(f"scans/real/{name}")))
    (storey,) = found.to_json()["storeys"]
    assert (storey["floor_z"], storey["ceiling_z"]) == approx((floor, ceiling), abs=0.08)
    assert found.table().length_m.max() > longest
