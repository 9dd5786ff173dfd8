import numpy as np
import pytest
from pytest import approx

from benchmarks.scan_buildings import surveyed
from models.errors import BadInput
from models.scanning.rays import NOTHING, Scene
from models.scanning.reference import Reference
from models.scanning.scanner import CLUTTER
from tests.scanning.flat import OUTER, PARTITION, block, flat, points_of, scan


def test_an_ideal_scan_puts_each_point_on_the_element_that_labels_it():
    virtual = scan(flat())
    points, elements = next(virtual.sweeps())
    assert CLUTTER not in elements
    assert points[elements == 3, 0] == approx(OUTER / 2, abs=1e-5)
    assert points[elements == 5, 2] == approx(0, abs=1e-5)


def test_ranges_stay_exact_at_survey_coordinates():
    start = np.array([[512_346.0, 6_123_457.0, 41.5]] * 2)
    hits = Scene(surveyed(flat(), 0)).cast(start, np.array([[1.0, 0, 0], [0.6, -0.8, 0]]))
    assert hits.distance == approx([3 - PARTITION / 2, np.inf], abs=1e-5)
    assert hits.shape.tolist() == [4, NOTHING]
    assert hits.normal[0] == approx([-1, 0, 0])


def test_the_seed_decides_the_points():
    first, again, other = (points_of(flat(), preset="rough", seed=seed) for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first[:100], other[:100])


def test_a_rough_scan_has_noise_dropouts_and_clutter():
    ideal, rough = (next(scan(flat(), preset).sweeps()) for preset in ("ideal", "rough"))
    assert len(rough.points) / len(ideal.points) == approx(0.85, abs=0.02)
    assert 0.004 < rough.points[rough.elements == 6, 2].std() < 0.015
    assert (rough.elements == CLUTTER).mean() > 0.02


def test_rays_pass_glass_and_rooms():
    glass = block("IfcWindow", (1.4, 0), (2.6, 0), 0.9, 2.1, 0.04)
    room = block("IfcSpace", (0.5, 2), (3.5, 2), 0, 2.6, 3)
    assert np.array_equal(points_of(flat(glass, room)), points_of(flat()))


@pytest.mark.parametrize("shapes", [slice(None), slice(5)], ids=["whole", "walls alone"])
def test_the_scanner_stands_in_every_room(shapes):
    stations = scan(flat()[shapes], stations=None).stations
    assert set(stations[:, 0] > 4) == {True, False}
    assert stations[:, 2] == approx(1.5)


def test_a_model_without_rooms():
    with pytest.raises(BadInput, match="no room to scan from"):
        scan(flat()[5:], stations=None)
    with pytest.raises(BadInput, match="no geometry"):
        scan([], stations=None)


def test_the_reference_says_which_walls_were_seen_from_both_sides():
    virtual = scan(flat(block("Walls", (0, 9), (8, 9), 0, 3, 0.2)), "survey")
    reference = Reference(virtual)
    assert len(list(reference.watch(virtual.sweeps()))) == 2
    walls = reference.to_json()["reference_walls"]
    assert [(one["thickness"], one["both_faces_seen"]) for one in walls] == [
        *[(OUTER, False)] * 4,
        (PARTITION, True),
    ]
