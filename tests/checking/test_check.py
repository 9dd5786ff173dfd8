from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from benchmarks import scan_buildings
from benchmarks.scan_check import misplaced
from benchmarks.scan_scores import without_stations
from models.errors import BadInput
from models.scanning.alignment import Placement
from models.scanning.check import WRONG_STATIONS, check_scan
from models.scanning.checked import is_partly_open
from models.scanning.cloud import Chunk, thin
from models.scanning.placing import turned
from tests import needs
from tests.checking import site
from tests.checking.site import NORTH, PARTITION, SCREEN, SHED, changed, cloud_of, modelled
from tests.scanning.flat import HEIGHT, block, flat, wall

EXPECTED = {PARTITION: "moved", SCREEN: "missing", SHED: "unseen"}
GRID = np.array([512_345.0, 6_123_456.0, 40.0])


@pytest.fixture(autouse=True)
def scan_extra():
    needs.extra("scan")


def check(cloud, shapes=None, placement=None, **columns):
    shapes = shapes or modelled()
    return check_scan(cloud, site.table(shapes, **columns), shapes, placement)


def differences(found):
    return found.walls.verdict[found.walls.verdict != "present"].to_dict()


def on_grid(cloud, degrees):
    turn = turned(degrees)
    points, stations = cloud.points @ turn.T, cloud.stations @ turn.T
    return replace(cloud, origin=turn @ cloud.origin + GRID, points=points, stations=stations)


def test_a_misplaced_scan_with_furniture_gives_each_wall_its_verdict():
    found = check(misplaced(cloud_of(site.as_built(), preset="rough")))
    assert differences(found) == EXPECTED and not found.facts["unmodelled"]
    assert found.walls.offset_mm[PARTITION] == approx(80, abs=12)
    assert found.facts["alignment"]["turn_deg"] == approx(2, abs=0.2)


def test_without_scanner_positions_no_wall_is_missing():
    found = check(without_stations(site.site_cloud()))
    assert differences(found) == EXPECTED | {SCREEN: "unconfirmed"}
    assert found.facts["stations"] == 0 and "where the scanner stood" in found.facts["notes"][0]


def test_positions_that_cannot_be_true_are_not_used():
    """As in a merged E57 file, whose one pose is the origin."""
    cloud = site.site_cloud()
    found = check(replace(cloud, stations=cloud.stations * 0 + [-9, -7, 0]))
    assert differences(found) == EXPECTED | {SCREEN: "unconfirmed"}
    assert WRONG_STATIONS in found.facts["notes"]


def test_glass_is_never_missing_and_glass_wool_is_no_glass():
    assert check(site.site_cloud(), is_curtain=True).walls.verdict[SCREEN] == "unconfirmed"
    assert check(site.site_cloud(), type_name="Glasuld 95").walls.verdict[SCREEN] == "missing"


def test_a_scan_in_coordinates_of_its_own_is_found_in_the_model():
    lopsided = flat(wall((0, 1), (3, 1), 0.12), wall((1, 4), (1, 2.8), 0.12))
    assert not differences(check(on_grid(cloud_of(lopsided), 117), lopsided))


def test_a_scan_that_fits_twice_is_refused_until_it_is_placed():
    cloud = on_grid(cloud_of(changed(flat(), [PARTITION])), 30)
    with pytest.raises(BadInput, match="more than one place"):
        check(cloud, flat())
    found = check(cloud, flat(), Placement(*GRID + 0.2, 31))
    assert differences(found) == {PARTITION: "missing"}


def test_north_settles_a_tie_for_a_scan_on_a_national_grid():
    found = check(on_grid(cloud_of(changed(flat(), [PARTITION])), 0), flat())
    assert found.facts["alignment"]["turn_deg"] < 1


def test_a_scan_of_another_building_is_refused():
    with pytest.raises(BadInput, match="does not fit this model"):
        check(site.site_cloud(), scan_buildings.generate(3))


@pytest.mark.parametrize("count", [3, 5000])
def test_a_scan_without_walls_is_refused(count):
    floor = np.random.default_rng(0).uniform(0, 4, (count, 3)) * [1, 1, 0]
    with pytest.raises(BadInput, match="too little wall"):
        check(thin([Chunk(floor)]))


def test_a_new_wall_is_listed_and_a_cupboard_is_not():
    cupboard = block("Furniture", (0.3, 3.5), (3.8, 3.5), 0, 2.2, 0.6)
    found = check(cloud_of(flat(cupboard, wall((5, 3), (8, 3), 0.12))), flat())
    (new,) = found.facts["unmodelled"]
    assert (new["x_m"], new["y_m"], new["length_m"]) == approx((6.4, 3, 2.9), abs=0.25)
    assert differences(found) == {NORTH: "unseen"}  # behind the two, and not taken for either


def test_a_wall_that_is_partly_built_is_present_and_marked():
    whole = flat(wall((4.5, 3), (7.5, 3), 0.12))
    found = check(cloud_of(flat(block("Walls", (4.5, 3), (6.5, 3), 0, HEIGHT, 0.12))), whole)
    assert not differences(found)
    assert found.walls.index[is_partly_open(found.walls)].tolist() == ["element-7"]
