import csv
from collections import Counter

import numpy as np
import pytest

from connector.sandbox import revit
from connector.sandbox.as_graph import graph_objects
from connector.sandbox.building import DEMO_RATES, generate, revise
from connector.sandbox.publishing import publish
from connector.speckle.client import Speckle
from connector.speckle.source import pull
from tests.sandbox import stock_client

BUILDING = generate()


def test_a_seed_gives_one_building():
    assert generate(40, seed=1) == generate(40, seed=1)
    assert not generate(40, seed=2).true_codes().keys() & generate(40, seed=1).true_codes().keys()


@pytest.mark.parametrize("walls", [12, 100, 300, 5_000])
def test_it_has_about_as_many_walls_as_asked_for(walls):
    assert len(generate(walls).true_codes()) == pytest.approx(walls, rel=0.25)


def test_meshes_are_closed_and_hold_the_stated_volume():
    for wall, element in zip(BUILDING.walls, revit.elements(BUILDING), strict=False):
        if wall.type.is_curtain:
            continue
        triangles = np.reshape(element.mesh.faces, (-1, 4))[:, 1:]
        edges = Counter((t[i], t[(i + 1) % 3]) for t in triangles.tolist() for i in range(3))
        assert all(edges[b, a] == count == 1 for (a, b), count in edges.items())
        corners = np.reshape(element.mesh.vertices, (-1, 3))[triangles] / 1_000
        volume_m3 = np.linalg.det(corners).sum() / 6
        assert volume_m3 == pytest.approx(wall.area_m2 * wall.type.width / 1_000)


def test_it_holds_what_a_review_should_find():
    doubtful = {w.type.name for w in BUILDING.walls if w.type.authored_code not in (None, w.code)}
    codes = Counter(name for name, _ in {(wall.type.name, wall.code) for wall in BUILDING.walls})
    assert len(doubtful) == 1
    assert [name for name, count in codes.items() if count > 1] == ["Letklinkerblokke 190"]
    assert {wall.phase for wall in BUILDING.walls} == {"new", "existing", "demolished"}


def test_the_demo_rates_are_marked_as_invented_and_leave_one_small_code_out():
    rates = list(csv.DictReader(DEMO_RATES.read_text("utf-8").splitlines()))
    assert all("Invented" in rate["source"] for rate in rates)
    unpriced = [w for w in BUILDING.walls if w.code not in {rate["code"] for rate in rates}]
    assert {wall.code for wall in unpriced} == {"225"}
    assert sum(w.area_m2 for w in unpriced) < 0.02 * sum(w.area_m2 for w in BUILDING.walls)


def test_a_revision_adds_removes_resizes_and_retypes():
    before = {wall.number: wall for wall in BUILDING.walls}
    after = {wall.number: wall for wall in revise(BUILDING).walls}
    kept = before.keys() & after.keys()
    assert len(after.keys() - kept) == len(before.keys() - kept) == 4
    assert sum(before[key].length != after[key].length for key in kept) == 4
    assert sum(before[key].type != after[key].type for key in kept) == 4


def test_a_revision_keeps_the_ids_of_what_it_leaves_alone():
    def wall_ids(building):
        return {each["id"] for each in graph_objects(building) if each.get("category") == "Walls"}

    assert len(wall_ids(revise(BUILDING)) - wall_ids(BUILDING)) == 12


def test_even_the_smallest_building_can_be_revised_again_and_again():
    building = generate(12)
    for _ in range(6):
        revised = revise(building)
        assert revised.walls != building.walls
        building = revised


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("bundle", [False, True], ids=["graph", "bundle"])
def test_wythe_and_specklepy_read_the_published_building(sandbox, tmp_path, bundle):
    user = sandbox.add_user("Architect")
    project, speckle = sandbox.add_project(user, "Office"), Speckle(sandbox.url, user.token)
    building = generate(100)
    version = publish(speckle, project, "architecture", building, bundle=bundle)

    source = pull(speckle, version, tmp_path)
    read = source.walls.set_index("element_id")
    source.close()
    speckle.close()
    assert len(read) == len(building.walls)
    for wall in building.walls:
        row = read.loc[building.element_id(wall)]
        assert row.area_m2 == pytest.approx(wall.area_m2)
        assert (row.type_name, row.storey) == (wall.type.name, wall.level.name)
    assert read.authored_code.count() == sum(bool(w.type.authored_code) for w in building.walls)
    assert Counter(read.out_of_scope.dropna()) == {"existing": 2, "demolished": 2}

    root = stock_client.receive(
        stock_client.connect(sandbox.url, user.token), project, version.reference
    )
    # specklepy's tree of a bundle leaves out what has no mesh of its own.
    solid = set(read.index[~read.is_curtain])
    assert {each.applicationId for each in stock_client.descendants(root)} >= solid
