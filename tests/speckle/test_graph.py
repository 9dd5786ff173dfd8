"""Graphs that are broken, too large or cut short; and new ones."""

import numpy as np
import pytest

from connector.speckle.graph import limits
from connector.speckle.graph.creating import (
    collection,
    data_object,
    stored_objects,
    upload_graph,
)
from connector.speckle.graph.objects import reference
from connector.speckle.projects import create_version, get_version
from models.errors import BadInput, TooLarge
from tests.speckle.fixtures import box, ifc_element, moved, revit_wall


def linked(number, *targets):
    return {"id": f"{number:032}", "elements": [reference(f"{each:032}") for each in targets]}


def test_a_missing_child_stops_the_job(project):
    objects = stored_objects(collection("House", [revit_wall(1), revit_wall(2)]))
    version = project.store([each for each in objects if each.get("applicationId") != "wall-2"])
    with pytest.raises(BadInput, match=r"incomplete.*1 of the objects.*Publish the model again"):
        project.pull(version)


def test_a_missing_mesh_costs_one_wall_until_it_arrives(project):
    walls = [ifc_element("a", [box()]), ifc_element("b", [box(4) | {"name": "late"}])]
    objects = stored_objects(collection("House", walls))
    version = project.store([each for each in objects if each.get("name") != "late"])
    source = project.pull(version)
    assert source.walls.area_m2.isna().tolist() == [False, True]
    source.close()
    project.sandbox.add_objects(project.id, objects)
    assert project.pull(version).walls.area_m2.tolist() == pytest.approx([15, 12])


def test_a_cycle_is_refused(project):
    with pytest.raises(BadInput, match="contains itself"):
        project.pull(project.store([linked(0, 1), linked(1, 2), linked(2, 1)]))


def test_a_definition_that_places_itself_is_refused(project):
    instance = {"definitionId": "loop", "units": "m", "transform": moved(x=1)}
    definitions = [{"applicationId": "loop", "objects": ["inner"]}]
    inner = instance | {"applicationId": "inner"}
    with pytest.raises(TooLarge, match="nested more than 100"):
        project.pull(project.publish(instance, inner, instanceDefinitionProxies=definitions))


@pytest.mark.parametrize("shortcuts", [(), range(1, 150)], ids=["chain", "chain behind shortcuts"])
def test_a_deep_graph_is_refused(project, shortcuts):
    chain = [linked(number, number + 1) for number in range(1, 150)]
    with pytest.raises(TooLarge, match="nested more than 100"):
        project.pull(project.store([linked(0, 1, *shortcuts), *chain, linked(150)]))


def test_deep_inline_nesting_is_refused(project):
    nested = revit_wall(1)
    for _ in range(120):
        nested = {"inner": nested}
    with pytest.raises(TooLarge, match="nested more than 100"):
        project.pull(project.store([nested | {"id": "a" * 32}]))


def test_too_many_objects_are_refused_before_they_are_fetched(project, monkeypatch, fetched):
    monkeypatch.setattr(limits, "MAX_OBJECTS", 5)
    with pytest.raises(TooLarge, match="more than 5 objects"):
        project.pull(project.publish(*map(revit_wall, range(5))))
    assert len(fetched) == 1


def test_shared_objects_are_walked_once(project):
    wall = revit_wall(1) | {"id": f"{60:032}"}
    ladder = [linked(number, number + 1, number + 1) for number in range(60)]  # 2 ** 60 paths
    assert len(project.objects(project.enrich(project.store([*ladder, wall])))) == 61


@pytest.mark.parametrize("fault", ["cut", "fail"])
def test_a_passing_fault_is_overcome(project, fault):
    version = project.publish(*map(revit_wall, range(20)))
    getattr(project.sandbox.faults, fault)("getobjects", skip=1)
    project.sandbox.faults.fail("POST /objects")
    assert len(project.pull(project.enrich(version)).walls) == 20


def test_progress_can_stop_the_work(project):
    def cancel(stage, share):
        raise InterruptedError(stage)

    with pytest.raises(InterruptedError):
        project.pull(project.publish(revit_wall(1)), progress=cancel)


def test_a_new_graph_can_be_uploaded_and_read(project):
    root = collection("Scan", [data_object("Found", "a", {"Confidence": 0.9}, [box()])])
    root_id = upload_graph(project.speckle, project.id, root)
    version_id = create_version(project.speckle, project.id, project.target, root_id, message="")
    source = project.pull(get_version(project.speckle, project.id, version_id))
    (shape,) = source.meshes()
    assert (shape.element_id, shape.triangles.shape) == ("a", (12, 3))
    assert not source.has_points


def test_point_clouds_in_both_spellings(project):
    def chunk(number, data):
        return {
            "id": f"{number:032}",
            "speckle_type": "Speckle.Core.Models.DataChunk",
            "data": data,
        }

    chunks = [chunk(1, [1000, 2000, 3000, 4000]), chunk(2, [5000, 6000])]
    dotnet = {"speckle_type": "Objects.Geometry.Pointcloud", "units": "mm"}
    dotnet["points"] = [reference(each["id"]) for each in chunks]
    point = {"speckle_type": "Objects.Geometry.Point", "x": 7, "y": 8, "z": 9, "units": "m"}
    python = {"speckle_type": "Objects.Geometry.PointCloud", "units": "m", "points": [point]}
    root = {"id": "r" * 32, "elements": [dotnet, data_object("Scan", "a", {}, [python])]}
    source = project.pull(project.store([root, *chunks]))
    assert source.has_points
    assert np.concatenate(list(source.points())).tolist() == [[1, 2, 3], [4, 5, 6], [7, 8, 9]]
