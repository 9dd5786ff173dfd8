import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from pytest import approx
from specklepy.bundle import Level
from specklepy.objects.geometry import Line, Point, PointCloud

from connector.sandbox import publishing
from connector.sandbox.building import generate
from connector.speckle.bundle import contents
from connector.speckle.graph import limits
from models.errors import BadInput, TooLarge
from tests.samples import add_sample, bundle_files
from tests.speckle.bundle.making import (
    EAV,
    PATHS,
    box,
    built,
    element,
    moved,
    publish,
    pulled,
    saved,
    table,
    two_walls,
)

GYMZAAL = {"21.20": 393.116, "22.10": 98.957, "22.20": 204.890, "42.10": 127.454}


def sample(project, name):
    return project.pull(add_sample(project.sandbox, project.id, name)).walls


def test_duplex_has_its_known_area(project):
    walls = sample(project, "duplex-bundle")
    assert (len(walls), walls.area_m2.sum()) == (57, approx(593.834, abs=0.01))
    assert walls.area_m2[walls.area_source == "mesh"].tolist() == approx([6.149], abs=0.001)
    assert walls.notes.str.contains("38.41 m², but its mesh measures 49.20").sum() == 1


def test_gymzaal_has_its_known_areas_by_code(project):
    walls = sample(project, "gymzaal-bundle")
    solid, curtain = walls[~walls.is_curtain], walls[walls.is_curtain]
    assert solid.groupby("authored_code").area_m2.sum().to_dict() == approx(GYMZAAL, abs=0.01)
    assert (len(solid), len(curtain), curtain.area_m2.sum()) == (78, 27, approx(159, rel=0.01))
    # The file states gross areas that equal the net ones.
    assert (solid.gross_area_m2 > solid.area_m2 + 0.5).sum() >= 25


def test_gymzaal_without_quantities_is_measured_to_one_per_cent(project):
    files = bundle_files("gymzaal-bundle")
    paths, rows = table(files, PATHS), table(files, EAV)
    sizes = paths.filter(pc.match_substring_regex(paths["path"], "Quantities|Dimensions"))
    files[EAV] = saved(rows.filter(pc.invert(pc.is_in(rows["path_index"], sizes["path_index"]))))
    walls = project.pull(publish(project, files)).walls
    assert set(walls.area_source) == {"mesh"}
    assert walls.area_m2[~walls.is_curtain].sum() == approx(824.417, rel=0.01)


def test_a_revit_model_reads_as_it_does_in_a_graph(project):
    building = generate(walls=80)
    graph, bundle = (
        project.pull(publishing.publish(project.speckle, project.id, "a", building, bundle=form))
        .walls.set_index("element_id")
        .sort_index()
        for form in (False, True)
    )
    words = ["type_name", "family", "storey", "authored_code", "is_curtain", "load_bearing"]
    assert bundle[words].equals(graph[words])
    assert bundle.authored_code.notna().any() and bundle.is_curtain.any()
    for column in ("area_m2", "length_m", "height_m"):
        assert bundle[column].tolist() == approx(graph[column].tolist())


@pytest.mark.parametrize("code", ["211.10", "021"])
def test_a_code_in_the_type_table_stays_text(project, code):
    def fill(builder):
        entry = {"name": "Baugruppe", "value": code, "internalDefinitionName": "UNIFORMAT_CODE"}
        properties = {
            "builtInCategory": "OST_Walls",
            "Parameters": {"Type Parameters": {"ID-Daten": {"Baugruppe": entry}}},
        }
        for name in ("one", "two"):
            wall = builder.get_or_add_object(name).set_properties(properties, type_key="Beton")
            wall.level = builder.get_or_add_level("1", Level(0.0, "01"))
            wall.model = builder.get_or_add_container("link", "Rohbau.rvt", None, "Model")

    files = built(fill)
    assert len(table(files, "eav.type_eav.parquet")) == 1
    walls = project.pull(publish(project, files)).walls
    stated = walls[["authored_code", "storey", "source_model"]].to_numpy().tolist()
    assert stated == [[code, "01", "Rohbau.rvt"]] * 2


def test_nested_instances_are_placed_in_their_own_units(project):
    def fill(builder):
        leaf, pair = (builder.get_or_add_definition(name, name) for name in ("leaf", "pair"))
        leaf.add_geometry(box())
        pair.place_nested(leaf, moved(), "mm")
        pair.place_nested(leaf, moved(x=5000.0), "mm")
        element(builder, "wall").place(pair, moved(y=20.0), "m")

    wall = pulled(project, fill).walls.iloc[0]
    assert (wall.area_m2, wall.x_m, wall.y_m) == approx((30, 5, 20.1))


def test_each_placed_copy_of_a_wall_counts_once(project):
    def fill(builder):
        flat = builder.get_or_add_definition("flat", "Flat")
        flat.add_member(element(builder, "wall"), [box()])
        flat.add_member(element(builder, "bed", "IfcFurniture"), [box(2000.0, 500.0)])
        for number in range(3):
            element(builder, f"flat {number}", "IfcGroup").place(flat, moved(y=number * 8000.0))

    source = pulled(project, fill)
    assert source.walls.element_id.tolist() == ["wall", "wall#2", "wall#3"]
    assert source.walls.y_m.tolist() == approx([0.1, 8.1, 16.1])
    assert [len(shape.triangles) for shape in source.meshes()] == [12] * 6


def test_meshes_come_from_every_shard_under_the_ids_of_the_table(project):
    files = built(two_walls)
    whole = table(files, "geometries.parquet")
    files["geometries.parquet"] = saved(whole[2:])
    files["geometries.1.parquet"] = saved(whole[:2], row_group_size=1)
    shapes = list(project.pull(publish(project, files)).meshes())
    found = [(each.element_id, each.is_wall, each.vertices[:, 0].max()) for each in shapes]
    assert found == [("north", True, 5), ("south", True, 4), ("door", False, approx(0.9))]


def test_a_scan_without_walls_gives_its_points(project):
    def fill(builder):
        points = [Point(x=float(x), y=0.0, z=500.0, units="mm") for x in (0, 1000, 2000)]
        scan = builder.get_or_add_definition("scan", "Scan")
        scan.add_geometry(PointCloud(points=points, units="mm"))
        element(builder, "scan", "Cloud").place(scan, moved(y=3000.0))

    source = pulled(project, fill)
    assert source.has_points and not list(source.meshes())
    assert np.concatenate(list(source.points())).tolist() == [[x, 3, 0.5] for x in (0, 1, 2)]
    with pytest.raises(BadInput, match="no walls"):
        _ = source.walls


def test_lines_and_single_points_are_neither_wall_nor_scan(project):
    def fill(builder):
        start, end = (Point(x=x, y=0.0, z=0.0, units="mm") for x in (0.0, 9000.0))
        wall = element(builder, "wall")
        for geometry in (box(), start, Line(start=start, end=end, units="mm")):
            wall.add_geometry(geometry)

    source = pulled(project, fill)
    assert (source.walls.area_m2.tolist(), source.has_points) == (approx([15]), False)


@pytest.mark.parametrize("damage", [lambda blob: blob[:60], lambda blob: b"3dm" + blob])
def test_a_damaged_mesh_costs_its_wall_and_no_other(project, damage):
    files = built(two_walls)
    whole = table(files, "geometries.parquet")
    first, *rest = whole["content"].to_pylist()
    damaged = whole.set_column(1, "content", pa.array([damage(first), *rest]))
    walls = project.pull(publish(project, files | {"geometries.parquet": saved(damaged)})).walls
    assert walls.area_m2.tolist() == approx([np.nan, 12], nan_ok=True)


@pytest.mark.parametrize("name", [EAV, PATHS, "envelope.relations.parquet", "geometries.parquet"])
@pytest.mark.parametrize("content", [b"", b"PAR1 cut", saved(pa.table({"other": [1]}))])
def test_a_damaged_file_is_named(project, name, content):
    with pytest.raises(BadInput, match=f"{name} is damaged"):
        _ = project.pull(publish(project, built(two_walls) | {name: content})).walls


def test_a_missing_file_is_named(project):
    files = built(two_walls)
    del files[PATHS]
    with pytest.raises(BadInput, match=f"lacks its file {PATHS}"):
        project.pull(publish(project, files))


def test_a_definition_that_holds_itself_is_refused(project):
    def fill(builder):
        loop = builder.get_or_add_definition("loop", "Loop")
        loop.place_nested(loop, moved(), "mm")
        element(builder, "wall").place(loop, moved())

    with pytest.raises(BadInput, match="contains itself"):
        pulled(project, fill)


def test_instances_that_multiply_past_the_limit_are_refused(project):
    def fill(builder):
        inner = builder.get_or_add_definition("leaf", "Leaf")
        for depth in range(40):
            outer = builder.get_or_add_definition(str(depth), "Twice")
            outer.place_nested(inner, moved(), "mm")
            outer.place_nested(inner, moved(), "mm")
            inner = outer
        element(builder, "wall").place(inner, moved())

    with pytest.raises(TooLarge):
        pulled(project, fill)


def test_too_many_objects_are_refused(project, monkeypatch):
    monkeypatch.setattr(limits, "MAX_OBJECTS", 2)
    with pytest.raises(TooLarge, match="more than 2 objects"):
        pulled(project, two_walls)


def test_the_next_version_measures_only_what_changed(project, monkeypatch):
    version = add_sample(project.sandbox, project.id, "duplex-bundle")
    first = project.pull(version)
    cold = first.walls
    first.close()
    monkeypatch.delattr(contents, "measure")
    assert project.pull(version).walls.equals(cold)
