import math
from dataclasses import asdict

import numpy as np
import pytest
import shapely
from hypothesis import assume, given
from hypothesis import strategies as st
from pytest import approx

from models.boxes import measure_boxes
from models.errors import BadInput
from models.measuring import join, measure, place, triangulate


def prism(polygon, low, high):
    """A closed mesh of a polygon, from one height to another."""
    polygon = shapely.orient_polygons(polygon)
    corners = []
    for piece in shapely.orient_polygons(shapely.constrained_delaunay_triangles(polygon)).geoms:
        ring = piece.exterior.coords[:3]
        corners += [(*p, high) for p in ring] + [(*p, low) for p in ring[::-1]]
    for ring in [polygon.exterior, *polygon.interiors]:
        for a, b in zip(ring.coords, ring.coords[1:], strict=False):
            corners += [(*a, low), (*b, low), (*b, high), (*a, low), (*b, high), (*a, high)]
    return np.array(corners, dtype=float), np.arange(len(corners)).reshape(-1, 3)


def upright(face, front=0.0, back=0.2):
    """A straight wall with this face."""
    stand = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 1]], dtype=float)
    return place(*prism(face, front, back), stand)


def along(points, low=0.0, high=3.0, width=0.2):
    strip = shapely.LineString(points).buffer(width / 2, cap_style="flat", join_style="mitre")
    return prism(strip, low, high)


def arc(radius, start, end, steps=24):
    angles = np.radians(np.linspace(start, end, steps + 1))
    return radius * np.column_stack([np.cos(angles), np.sin(angles)])


def turned(mesh, degrees, offset=(0, 0, 0)):
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    matrix = np.eye(4)
    matrix[:2, :2], matrix[:3, 3] = [[cos, -sin], [sin, cos]], offset
    return place(*mesh, matrix)


PLAIN = shapely.box(0, 0, 5, 3)
PIERCED = PLAIN - shapely.box(1, 0, 1.9, 2.1) - shapely.box(3, 1, 4.2, 2)
GABLE = shapely.Polygon([(0, 0), (6, 0), (6, 3), (3, 5), (0, 3)])
CORNER = [(0, 0), (4, 0), (4, 3)]
ROOM = shapely.box(-0.1, -0.1, 4.1, 3.1) - shapely.box(0.1, 0.1, 3.9, 2.9)
WALLS = {
    "plain": (upright(PLAIN), 5, 15),
    "door and window": (upright(PIERCED), 5, 15 - 1.89 - 1.2),
    "gable": (upright(GABLE), 6, 24),
    "layers": (join([upright(PIERCED, 0, 0.1), upright(PIERCED, 0.35, 0.5)]), 5, 11.91),
    "mitred": (prism(shapely.Polygon([(0, 0), (5, 0), (4.8, 0.2), (0.2, 0.2)]), 0, 3), 5, 15),
    "corner": (along(CORNER), 7, 21),
    "even corner": (along([(0, 0), (3, 0), (3, 3)]), 6, 18),
    "three sides": (along([*CORNER, (0, 3)]), 11, 33),
    "branch": (join([along([(0, 0), (6, 0)]), along([(2, 0.1), (2, 3.1)])]), 9, 27),
    "cut corner": (join([along([(0, 0), (1, 0)]), along([(2, 0), (4, 0), (4, 3)])]), 6, 18),
    "cavity corner": (join([along(arc(r, 0, 90), width=0.1) for r in (3.9, 4.1)]), 6.283, 18.85),
    "pier": (join([upright(PLAIN), prism(shapely.box(2, 0.2, 2.4, 0.5), 0, 3)]), 5, 15),
    "room": (prism(ROOM, 0, 3), 14, 42),
    "half circle": (along(arc(4, 0, 180)), 4 * math.pi, 12 * math.pi),
    "shallow arc": (along(arc(20, 0, 30)), 20 * math.pi / 6, 10 * math.pi),
    "tower": (prism(shapely.Point(0, 0).buffer(3).exterior.buffer(0.1), 0, 3), 18.85, 56.55),
}


@pytest.mark.parametrize("name", WALLS)
def test_one_face_is_measured(name):
    mesh, length, area = WALLS[name]
    found = measure(*mesh)
    assert (found.length_m, found.area_m2) == approx((length, area), rel=0.003)


@pytest.mark.parametrize("name", WALLS)
@given(degrees=st.floats(0, 360), east=st.floats(0, 7e5), north=st.floats(0, 6e6))
def test_turning_a_wall_or_moving_it_to_survey_coordinates_changes_nothing(
    name, degrees, east, north
):
    before = asdict(measure(*WALLS[name][0]))
    after = asdict(measure(*turned(WALLS[name][0], degrees, (east, north, 0))))
    for key in before.keys() - {"x_m", "y_m", "angle_deg"}:
        assert after[key] == approx(before[key], rel=1e-3, abs=1e-4), key


def test_the_plan_rectangle_gives_the_place():
    found = measure(*turned(upright(PLAIN, -0.1, 0.1), 210, (100, 200, 7)))
    assert (found.x_m, found.y_m) == approx((100 - 2.5 * math.cos(math.pi / 6), 198.75))
    assert (found.angle_deg, found.base_z_m, found.width_m) == approx((30, 7, 0.2))


def test_each_opening_has_its_area_and_gross_includes_them():
    found = measure(*upright(PIERCED))
    assert found.openings_m2 == approx((1.89, 1.2), abs=1e-3)
    assert (found.gross_area_m2, found.volume_m3) == approx((15, 11.91 * 0.2), abs=1e-3)


def test_a_gable_is_not_its_length_times_its_height():
    found = measure(*upright(GABLE))
    assert (found.gross_area_m2, found.openings_m2) == (approx(24), ())


def test_gross_is_unknown_where_a_step_could_be_a_door():
    found = measure(*upright(PLAIN - shapely.box(4, 0, 5, 2.1)))
    assert (found.area_m2, found.gross_area_m2, found.openings_m2) == (approx(12.9), None, None)


def test_the_seat_of_a_beam_is_no_opening():
    found = measure(*upright(PLAIN - shapely.box(2, 2.7, 2.3, 3)))
    assert (found.gross_area_m2, found.openings_m2) == (approx(14.91), ())


def test_a_window_in_a_curved_wall_is_found():
    piers = [along(arc(4, 0, 30, 8), 1, 2), along(arc(4, 60, 90, 8), 1, 2)]
    found = measure(*join([along(arc(4, 0, 90), 0, 1), along(arc(4, 0, 90), 2, 3), *piers]))
    assert found.openings_m2 == approx((2 * math.pi / 3,), rel=0.02)
    assert (found.gross_area_m2, found.width_m) == approx((6 * math.pi, 0.2), rel=0.01)


def test_a_stated_width_shows_that_a_wall_is_thicker_than_long():
    pier = turned(upright(shapely.box(0, 0, 0.3, 3), 0, 0.5), 20)
    found = measure(*pier, width_m=0.5)
    assert (found.length_m, found.area_m2, found.angle_deg) == approx((0.3, 0.9, 20))
    assert measure(*pier, width_m=0.3).area_m2 == approx(1.5)


def test_a_frame_without_glass_has_its_outline():
    frame = PLAIN - shapely.box(0.05, 0, 1, 2.95) - shapely.box(1.05, 0.05, 4.95, 2.95)
    assert measure(*upright(frame)).outline_m2 == approx(15, abs=1e-3)


def test_a_curved_curtain_wall_is_unrolled_past_its_mullions():
    line = arc(8, 0, 90, 10)
    posts = [prism(shapely.Point(p).buffer(0.08, cap_style="square"), 0, 3) for p in line]
    found = measure(*join([along(line, width=0.025), *posts]))
    assert found.outline_m2 == approx(12 * math.pi, rel=0.03)


def test_a_curved_sheet_is_unrolled():
    vertices = np.array([(x, y, z) for x, y in arc(4, 0, 180) for z in (0, 3)])
    faces = [number for i in range(0, 48, 2) for number in (4, i, i + 2, i + 3, i + 1)]
    assert measure(vertices, triangulate(faces)).area_m2 == approx(12 * math.pi, rel=0.003)


def test_a_bend_that_cannot_be_followed_is_not_measured_short():
    crescent = shapely.Point(0, 0).buffer(4) - shapely.Point(0, 0.3).buffer(4)
    found = measure(*prism(crescent, 0, 3))
    assert found is None or found.length_m == approx(4 * math.pi, rel=0.05)


def test_an_open_mesh_has_an_area_and_no_volume():
    sheet = np.array([[0, 0, 0], [4, 3, 0], [4, 3, 2], [0, 0, 2]], dtype=float)
    found = measure(sheet, triangulate([4, 0, 1, 2, 3]))
    assert (found.area_m2, found.volume_m3) == (approx(10), None)


@pytest.mark.parametrize(
    ("vertices", "faces"),
    [
        ([], []),
        ([[0, 0, 0], [1, 0, 0], [0, 1, 0]], [3, 0, 1, 2]),
        ([[0, 0, 0], [0, 0, 1], [0, 0, 2]], [3, 0, 1, 2]),
        ([[0, 0, 0], [1, 0, 0], [0, 0, 1]], [3, 0, 1, 7]),
        ([[0, 0, 0], [1, 0, 0], [0, 0, math.nan]], [3, 0, 1, 2]),
    ],
)
def test_a_mesh_without_a_face_is_not_measured_as_zero(vertices, faces):
    assert measure(np.array(vertices, dtype=float), triangulate(faces)) is None


def test_old_and_mixed_face_counts_are_read():
    assert triangulate([0, 0, 1, 2, 1, 3, 4, 5, 6]).tolist() == [[0, 1, 2], [3, 4, 5], [3, 5, 6]]
    with pytest.raises(BadInput):
        triangulate([3, 0, 1, 2, 4, 0, 1])


def test_a_doorway_through_a_plinth_is_an_opening():
    plinth = measure(*join([upright(shapely.box(x, 0, x + 2, 0.2)) for x in (0, 3)]))
    assert (plinth.area_m2, plinth.gross_area_m2) == approx((0.8, 1), abs=1e-3)


def test_a_missing_end_face_does_not_cost_the_volume():
    vertices, triangles = upright(shapely.box(0, 0, 5, 3))
    kept = triangles[(vertices[triangles][:, :, 0] < 5).any(axis=1)]
    assert len(kept) == 10
    assert measure(*turned((vertices, kept), 30)).volume_m3 == approx(3)


def test_a_concave_face_keeps_its_doorway():
    ring = (PLAIN - shapely.box(1, 0, 2, 2)).exterior.coords[:-1]
    vertices = np.array([(x, 0, z) for x, z in ring])
    assert measure(vertices, triangulate([8, *range(8)], vertices)).area_m2 == approx(13)


@given(
    sizes=st.tuples(st.floats(0.1, 30), st.floats(0.1, 9), st.floats(0.01, 0.9)),
    degrees=st.floats(1, 89),
    stated=st.booleans(),
)
def test_boxes_measured_together_give_the_same_figures(sizes, degrees, stated):
    length, height, width = sizes
    assume(abs(length - width) > 0.01)
    mesh = turned(upright(shapely.box(0, 0, length, height), 0, width), degrees, (5e5, 6e6, 40))
    others = [(WALLS["mitred"][0], None), (WALLS["gable"][0], None), (None, None)]
    box, *rest = measure_boxes([(mesh, width if stated else None), *others])
    assert rest == [None, None, None]
    for key, value in asdict(measure(*mesh, width if stated else None)).items():
        assert getattr(box, key) == approx(value, abs=2e-4), key
