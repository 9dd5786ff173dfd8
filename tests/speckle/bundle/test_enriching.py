import pyarrow as pa
import pyarrow.compute as pc
import pytest
from specklepy.api.credentials import Account
from specklepy.bundle import receive
from specklepy.logging import metrics

from connector.speckle.bundle import files as bundle_layout
from connector.speckle.projects import get_version
from tests.samples import BUNDLES, bundle_files
from tests.speckle.bundle.making import (
    EAV,
    NODES,
    PATHS,
    RELATIONS,
    box,
    built,
    element,
    publish,
    saved,
    stored,
    table,
    two_walls,
)

MODEL, STATS = "eav.model.parquet", "eav.path_stats.parquet"
ORDER = [("path_index", "ascending"), ("object_index", "ascending")]


def received(project, version):
    metrics.disable()
    account = Account.from_token(project.speckle._token, project.sandbox.url)
    return receive(account, project.id, version.model_id, version.id, mark_received=False)


def statistics(rows):
    figures = {
        "object_count": ("object_index", "count_distinct"),
        "n_string": ("value_string", "count"),
        "n_double": ("value_double", "count"),
        "n_boolean": ("value_boolean", "count"),
        "distinct_strings": ("value_string", "count_distinct"),
        "min_double": ("value_double", "min"),
        "max_double": ("value_double", "max"),
    }
    grouped = rows.group_by("path_index").aggregate(list(figures.values()))
    return grouped.rename_columns(["path_index", *figures]).sort_by("path_index")


@pytest.mark.parametrize("name", BUNDLES)
def test_specklepy_reads_the_results_and_the_geometry(project, name):
    source = publish(project, bundle_files(name))
    walls = project.pull(source).walls
    with received(project, project.enrich(source, "21.20")) as after:
        for wall in walls.itertuples():
            read = after.object_by_application_id(wall.object_id)
            assert read.properties["Wythe.Code"] == "21.20"
            assert read.properties["Wythe.Quantity"] == round(wall.area_m2, 3)
            assert read.color is not None
        assert (
            len(after.objects_with("Wythe.Code")) == after.properties["Wythe.walls"] == len(walls)
        )
        assert all(mesh.decode_mesh().faces for each in after.objects for mesh in each.geometries)


def test_no_original_row_or_other_file_changes(project):
    before = bundle_files("gymzaal-bundle") | {"textures.0.png": b"not a table"}
    after = stored(project, project.enrich(publish(project, before)))
    assert after.keys() == before.keys()
    changed = {name for name in before if before[name] != after[name]}
    assert changed == {EAV, PATHS, NODES, RELATIONS, MODEL}
    for name in changed:
        original = table(before, name)
        assert table(after, name)[: len(original)].equals(original)


def test_enriching_an_enriched_version_replaces_the_result(project):
    source = publish(project, bundle_files("duplex-bundle"))
    direct = stored(project, project.enrich(source, "221"))
    twice = stored(project, project.enrich(project.enrich(source, "211"), "221"))
    assert all(table(twice, name).equals(table(direct, name)) for name in direct)


def test_a_value_that_is_left_out_next_time_is_gone(project):
    version = publish(project, built(two_walls))
    for result in ({"Code": "211", "Cost": 80.0}, {"Code": "211", "Cost": None}):
        staged = project.pull(version).stage(
            [result] * 2, {"by": [result]}, model_id=project.target, message=""
        )
        version = get_version(project.speckle, project.id, staged.publish())
    with received(project, version) as model:
        assert dict(model.object_by_application_id("north").properties) == {"Wythe.Code": "211"}
        assert model.properties == {"Wythe.by.1.Code": "211"}


def test_codes_differ_in_colour_and_an_authors_colour_stays(project):
    def fill(builder):
        two_walls(builder)
        red = element(builder, "red")
        red.add_geometry(box(y=9000.0))
        red.color = builder.get_or_add_color(-65536)

    source = project.pull(project.enrich(publish(project, built(fill))))
    results = [{"Code": code} for code in ("211", "221", "211")]
    made = source.stage(results, {}, model_id=project.target, message="").publish()
    with received(project, get_version(project.speckle, project.id, made)) as model:
        north, south, door, red = (each.color and each.color.fields.argb for each in model.objects)
        assert (door, red, len({north, south, red} - {None})) == (None, -65536, 3)
        assert sorted(model.nodes) == list(range(3))


@pytest.mark.parametrize("is_sorted", [True, False])
def test_rows_are_sorted_and_statistics_right_where_a_bundle_has_them(
    project, monkeypatch, is_sorted
):
    monkeypatch.setattr(bundle_layout, "BATCH_ROWS", 1000)
    files = bundle_files("duplex-bundle")
    # An earlier result in the middle, as when the server has converted an enriched graph.
    paths = table(files, PATHS)
    names = paths["path"].to_pylist()
    names[names.index("properties.Attributes.GlobalId")] = "properties.Wythe.Code"
    files[PATHS] = saved(paths.set_column(1, paths.schema.field(1), pa.array(names)))
    rows = table(files, EAV)
    files[STATS] = saved(statistics(rows))
    files[EAV] = saved(rows.sort_by(ORDER) if is_sorted else rows)

    after = stored(project, project.enrich(publish(project, files)))
    enriched = table(after, EAV)
    assert enriched.equals(enriched.sort_by(ORDER))
    assert table(after, STATS).equals(statistics(enriched))
    is_code = pc.field("path_index") == names.index("properties.Wythe.Code")
    assert enriched.filter(is_code)["value_string"].to_pylist() == ["211"] * 57
    original = ~is_code & (pc.field("path_index") < len(names))
    assert enriched.filter(original).equals(rows.filter(original).sort_by(ORDER))


def test_an_old_vocabulary_learns_the_colour_relation(project):
    files, name = built(two_walls), "envelope.rel_types.parquet"
    whole = table(files, name)
    files[name] = saved(whole.filter(pc.field("rel") != 27))
    after = stored(project, project.enrich(publish(project, files)))
    assert table(after, name).sort_by("rel").equals(whole)


def test_tables_in_parquets_second_version_are_read_and_patched(project):
    """Speckle's converters write sorted tables with delta encodings."""
    files = built(two_walls)
    rows = table(files, EAV)
    encodings = {"object_index": "DELTA_BINARY_PACKED", "value_string": "DELTA_LENGTH_BYTE_ARRAY"}
    geometry = table(files, "geometries.parquet")
    delta = {"use_dictionary": False, "column_encoding": {"content": "DELTA_LENGTH_BYTE_ARRAY"}}
    files["geometries.parquet"] = saved(geometry, **delta)
    options = {"use_dictionary": False, "store_schema": False, "data_page_version": "2.0"}
    files[EAV] = saved(rows, column_encoding=encodings, **options)
    after = stored(project, project.enrich(publish(project, files)))
    assert table(after, EAV)[: len(rows)].equals(rows)
