"""The enriched version, and what a follow-up costs."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from pandas.testing import assert_frame_equal

from connector.speckle.graph.creating import collection, stored_objects
from connector.speckle.graph.objects import reference
from tests.samples import add_graph
from tests.speckle.fixtures import box, ifc_element, moved, revit_part, revit_wall

DOOR = revit_part("OST_Doors", box(1, 2), "door")


def house(first_length=5.0):
    walls = [revit_wall(1, first_length), revit_wall(2, y=4), revit_wall(3, y=8)]
    return collection("Walls", walls), collection("Doors", [DOOR])


def results(objects):
    return {
        body["applicationId"]: (body["id"], body["properties"]["Wythe"]["Code"])
        for body in objects.values()
        if "Wythe" in body.get("properties", {})
    }


def references(value):
    if isinstance(value, dict):
        return {value["referencedId"]} if "referencedId" in value else references([*value.values()])
    return set().union(*map(references, value)) if isinstance(value, list) else set()


def assert_closures_are_exact(objects):
    def below(object_id):
        direct = references(objects[object_id])
        return direct.union(*map(below, direct))

    for object_id, body in objects.items():
        assert set(body.get("__closure", ())) == below(object_id)


def test_the_result_is_all_that_changes_on_a_wall(project):
    version = project.publish(revit_wall(1) | {"_private": 0, "name": "Væg\u2028壁"})
    enriched = project.enrich(version)
    (before,), (after,) = (
        [body for body in project.objects(each).values() if "location" in body]
        for each in (version, enriched)
    )
    assert after["properties"].pop("Wythe") == {"Code": "211", "Quantity": 15}
    assert after | {"id": before["id"]} == before
    assert project.objects(enriched)[enriched.reference]["Wythe"] == {"walls": 1}
    assert (enriched.parents, enriched.message) == ((version.id,), "Hi")


def test_enriching_again_replaces_the_result(project):
    version = project.publish(*house())
    once = project.enrich(version)
    assert results(project.objects(project.enrich(once))) == results(project.objects(once))
    twice = project.objects(project.enrich(once, code="221"))
    assert [code for _, code in results(twice).values()] == ["221"] * 3
    assert len(twice) == len(project.objects(version))
    columns = project.pull(version).walls.columns.drop("object_id")
    assert_frame_equal(project.pull(once).walls[columns], project.pull(version).walls[columns])


def test_a_wall_that_no_longer_counts_loses_its_old_result(project):
    parent = revit_wall(1) | {"elements": [revit_wall(2)]}
    parent["properties"]["Wythe"] = {"Code": "old"}
    assert results(project.objects(project.enrich(project.publish(parent)))).keys() == {"wall-2"}


def test_a_follow_up_moves_only_what_changed_and_equals_a_cold_run(project, fetched, tmp_path):
    first = project.enrich(project.publish(*house()))
    version = project.publish(*house(first_length=6))
    fetched.clear()
    second = project.enrich(version)
    assert len(fetched) == 3  # the root, the collection and the wall
    before, after = (results(project.objects(each)) for each in (first, second))
    assert [key for key in sorted(before) if before[key] != after[key]] == ["wall-1"]
    assert project.enrich(version, cache=tmp_path / "cold").reference == second.reference
    assert_closures_are_exact(project.objects(second))


def test_depths_in_the_closure_save_a_follow_up_requests(project):
    def publish(length):
        objects = stored_objects(collection("House", [collection("Level", house(length))]))
        for body in objects:
            depth = {"Level": 1, "Walls": 2, "Doors": 2}.get(body.get("name"), 4)
            objects[0]["__closure"][body["id"]] = 3 if "properties" in body else depth
        del objects[0]["__closure"][objects[0]["id"]]
        return project.store(objects)

    project.enrich(publish(5))
    project.sandbox.faults.requests.clear()
    assert project.pull(publish(6)).walls.area_m2.tolist() == [18, 15, 15]
    assert project.sandbox.faults.count("getobjects") == 2


def test_levels_and_definitions_may_change_under_an_unchanged_wall(project):
    wall = ifc_element("a", [{"definitionId": "shape", "units": "m", "transform": moved()}])

    def read(level, length):
        library = collection("definitionGeometry", [box(length) | {"applicationId": "mesh"}])
        version = project.publish(
            wall,
            library,
            instanceDefinitionProxies=[{"applicationId": "shape", "objects": ["mesh"]}],
            levelProxies=[{"value": {"name": level}, "objects": ["a"]}],
        )
        source = project.pull(version)
        row = source.walls.iloc[0]
        source.close()
        return row.storey, round(row.area_m2)

    assert [read("Ground", 5), read("First", 4)] == [("Ground", 15), ("First", 12)]


def test_measurements_are_remembered(project, fetched, tmp_path):
    version = project.publish(ifc_element("a", [box(turn_deg=20)]))
    project.enrich(version)
    fetched.clear()
    warm = project.pull(version).walls
    assert fetched == [version.reference]
    assert_frame_equal(warm, project.pull(version, tmp_path / "cold").walls, check_exact=True)


def test_the_same_id_in_another_project_is_another_object(project):
    project.enrich(version := project.store([revit_wall(1) | {"id": "a" * 32}]))
    owner = project.sandbox.add_user("Other")
    other_id = project.sandbox.add_project(owner, "Other", public=True)
    other = add_graph(project.sandbox, other_id, [revit_wall(1, length=1) | {"id": "a" * 32}])
    assert project.pull(replace(other, model_id=version.model_id)).walls.area_m2[0] == 3


def test_a_damaged_cache_and_jobs_at_once_change_nothing(project):
    version = project.publish(*house())
    expected = project.enrich(version).reference
    (file,) = project.cache.iterdir()
    file.write_bytes(file.read_bytes()[:100])
    with ThreadPoolExecutor(3) as pool:
        assert {each.reference for each in pool.map(project.enrich, [version] * 3)} == {expected}
    assert list(project.cache.iterdir()) == [file]


def test_objects_that_the_server_lost_are_sent_again(project):
    version = project.publish(*house())
    complete = project.objects(project.enrich(version))
    lost_id, _ = results(complete)["wall-2"]
    del project.sandbox.state.projects[project.id].objects[lost_id]
    assert project.objects(project.enrich(version)) == complete


def test_inline_walls_and_their_inline_ancestors_get_new_ids(project):
    wall = revit_wall(1) | {"id": "w" * 32}
    level = {"speckle_type": "Base", "id": "l" * 32, "walls": [[wall]], "door": DOOR | {"id": "d"}}
    version = project.store([{"id": "r" * 32, "speckle_type": "Base", "level": level}])
    assert project.pull(version).walls.object_id[0] == "w" * 32
    (root,) = project.objects(project.enrich(version)).values()
    [[after]] = root["level"]["walls"]
    assert after["properties"]["Wythe"]["Code"] == "211"
    assert after["id"] != wall["id"]
    assert root["level"]["id"] != level["id"]
    assert root["level"]["door"]["id"] == "d"


def test_walls_in_a_chunked_list_are_found_and_patched(project):
    wall, *geometry = stored_objects(revit_wall(1))
    chunk = {"id": "c" * 32, "speckle_type": "Speckle.Core.Models.DataChunk"}
    chunk["data"] = [reference(wall["id"])]
    root = {"id": "r" * 32, "@Walls": [reference(chunk["id"])]}
    objects = project.objects(project.enrich(project.store([root, chunk, wall, *geometry])))
    assert results(objects).keys() == {"wall-1"}
    assert_closures_are_exact(objects)


def test_an_old_wall_that_the_library_lists_stays_in_the_closure(project):
    wall = revit_wall(1)
    version = project.publish(wall, collection("definitionGeometry", [wall]))
    assert_closures_are_exact(project.objects(project.enrich(version)))


def test_a_field_named_hash_does_not_become_the_id(project):
    version = project.store([revit_wall(1) | {"id": "a" * 32, "hash": "a" * 32}])
    assert results(project.objects(project.enrich(version))).keys() == {"wall-1"}


def test_staging_creates_no_version(project):
    source = project.pull(project.publish(revit_wall(1)))
    source.stage([{"Code": "211"}], {}, model_id=project.target, message="")
    assert project.sandbox.versions(project.id, "enriched/architecture") == []
