import importlib.util
import re
import zipfile

import numpy as np
import pytest
from pytest import approx

from connector.files.ifc import add_classification, read_ifc, read_shapes
from connector.speckle.bundle.contents import Contents
from connector.speckle.bundle.files import Bundle
from models.classification.systems import builtin
from models.errors import BadInput, TooLarge
from tests.needs import extra, shared

SYSTEM = builtin("bim7aa")


@pytest.fixture(autouse=True)
def needs_the_extra():
    extra("ifc")


def write_house(path, schema="IFC4", *, twins=False):
    """Two walls of 15 and 12 m², and a slab."""
    import ifcopenshell.api as api

    ifc = api.run("project.create_file", version=schema)
    person = api.run("owner.add_person", ifc)
    office = api.run("owner.add_organisation", ifc)
    api.run("owner.add_person_and_organisation", ifc, person=person, organisation=office)
    api.run("owner.add_application", ifc)
    api.run("root.create_entity", ifc, ifc_class="IfcProject", name="House")
    api.run("unit.assign_unit", ifc)
    context = api.run("context.add_context", ifc, context_type="Model")
    for number, (kind, length) in enumerate([("IfcWall", 5), ("IfcWall", 4), ("IfcSlab", 9)]):
        element = api.run("root.create_entity", ifc, ifc_class=kind, name="Væg")
        element.GlobalId = f"{0 if twins else number:022}"
        matrix = np.eye(4)
        matrix[1, 3] = 6 * number
        api.run("geometry.edit_object_placement", ifc, product=element, matrix=matrix)
        body = api.run("geometry.add_wall_representation", ifc, context=context, length=length)
        api.run("geometry.assign_representation", ifc, product=element, representation=body)
    ifc.write(path)
    return path


@pytest.fixture
def house(tmp_path):
    return write_house(tmp_path / "house.ifc")


NORTH, SOUTH = f"{0:022}", f"{1:022}"


@pytest.mark.parametrize(("name", "area"), [("duplex", 593.834), ("gymzaal", 824.417)])
def test_a_file_reads_as_its_upload_does_and_prints_nothing(name, area, capfd):
    walls = read_ifc(shared(f"ifc/{name}.ifc")).sort_values("element_id", ignore_index=True)
    assert walls.area_m2[~walls.is_curtain].sum() == approx(area, abs=0.01)
    assert capfd.readouterr() == ("", "")
    files = {
        path.name.partition(".")[2]: path for path in shared(f"speckle/{name}-bundle").iterdir()
    }
    upload = Contents(Bundle(files)).take_off.walls.sort_values("element_id", ignore_index=True)
    words = ["element_id", "type_name", "storey", "materials", "authored_code", "is_external"]
    assert walls[words].equals(upload[words])
    assert walls.area_m2.tolist() == approx(upload.area_m2.tolist(), rel=0.001)


def test_a_file_in_feet_is_read_in_metres():
    walls = read_ifc(shared("ifc/aalseth-lane-feet.ifc"))
    ten_inches = walls[walls.type_name.str.contains('(10" CONCRETE)', regex=False)]
    assert (len(walls), walls.area_m2.isna().sum()) == (70, 0)
    assert ten_inches.width_m.median() == approx(0.254)


def test_walls_in_no_storey_or_with_one_id_all_count(tmp_path):
    walls = read_ifc(write_house(tmp_path / "twins.ifc", twins=True))
    assert walls.element_id.tolist() == [NORTH, f"{NORTH}#2"]
    assert walls.area_m2.tolist() == approx([15, 12])


def test_shapes_are_placed_and_know_their_walls(house):
    found = [(s.category, s.is_wall, s.vertices[:, 1].min()) for s in read_shapes(house)]
    assert found == [("IfcWall", True, 0), ("IfcWall", True, 6), ("IfcSlab", False, 12)]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: b"\xef\xbb\xbf" + text,
        lambda text: text + b"\n\n",
        lambda text: text.replace(rb"\X2\00E6\X0" + b"\\", "æ".encode()),
        lambda text: text.replace(b"\n#3=", b"\n#900=IFCOFANOTHEREDITION(#901);\n#3="),
    ],
)
def test_a_file_saved_another_way_reads_the_same(house, saved):
    clean = read_ifc(house)
    house.write_bytes(saved(house.read_bytes()))
    assert read_ifc(house).equals(clean)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: b"", "not an IFC file"),
        (lambda text: b"Type,Area\nBlock,15\n", "not an IFC file"),
        (lambda text: b"PK\x03\x04" + text, "damaged or has a password"),
        (lambda text: text[: len(text) * 2 // 3], "cut short"),
        (lambda text: text.replace(b"'IFC4'", b"'IFC9'"), "edition of IFC"),
        (lambda text: text.replace(b"IFCWALL(", b"IFCBEAM("), "has no walls"),
        (lambda text: re.sub(rb"#\d+=IFCEXTRUDEDAREASOLID.*", b"", text, count=1), "damaged"),
        (lambda text: text.replace(b"FILE_NAME(", b"FILE_"), "damaged"),
        (lambda text: re.sub(rb"(IFCWALL\(.{9}).*", rb"\1", text, count=1), "damaged"),
    ],
)
def test_a_bad_file_gives_its_cause(house, damage, message):
    house.write_bytes(damage(house.read_bytes()))
    with pytest.raises(BadInput, match=f"house.ifc.*{message}"):
        read_ifc(house)


def test_a_zipped_file_is_read_given_back_and_limited_by_its_unpacked_size(house, monkeypatch):
    packed = house.with_suffix(".ifczip")
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(house, "House.IFC")
    add_classification(packed, packed, {NORTH: "211"}, SYSTEM)
    assert zipfile.is_zipfile(packed) and read_ifc(packed).authored_code[0] == "211"
    monkeypatch.setattr("connector.files.ifc_opening.MAX_BYTES", packed.stat().st_size)
    with pytest.raises(TooLarge):
        read_ifc(packed)


def test_a_missing_extra_or_file_is_explained(tmp_path, monkeypatch):
    with pytest.raises(BadInput, match="cannot be opened"):
        read_ifc(tmp_path / "gone.ifc")
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(BadInput, match=r"ifc extra.*pip install"):
        read_ifc(tmp_path / "gone.ifc")


@pytest.mark.parametrize("schema", ["IFC2X3", "IFC4"])
def test_codes_are_added_and_nothing_else_changes(tmp_path, schema):
    import ifcopenshell.util.classification
    import ifcopenshell.validate

    path, out = write_house(tmp_path / "house.ifc", schema), tmp_path / "coded.ifc"
    assert add_classification(path, out, {NORTH: "211", SOUTH: "221", "gone": "211"}, SYSTEM) == 2
    lines = out.read_bytes().splitlines(keepends=True)
    assert b"".join(line for line in lines if b"CLASSIFICATION" not in line) == path.read_bytes()

    ifc, log = ifcopenshell.open(out), ifcopenshell.validate.json_logger()
    (reference,) = ifcopenshell.util.classification.get_references(ifc.by_guid(NORTH))
    assert f"{reference[1]} {reference.Name}" == SYSTEM.label("211")
    assert reference.ReferencedSource.Name == "BIM7AA"
    ifcopenshell.validate.validate(ifc, log)
    assert log.statements == []


@pytest.mark.parametrize("schema", ["IFC2X3", "IFC4"])
def test_a_second_run_replaces_the_first(tmp_path, schema):
    path = write_house(tmp_path / "house.ifc", schema)
    direct, twice = tmp_path / "direct.ifc", tmp_path / "twice.ifc"
    add_classification(path, direct, {NORTH: "214", SOUTH: "221"}, SYSTEM)
    add_classification(path, twice, {NORTH: "211", SOUTH: "221"}, SYSTEM)
    add_classification(twice, twice, {NORTH: "214"}, SYSTEM)
    assert twice.read_bytes() == direct.read_bytes()


def test_a_predicted_code_is_not_read_back_and_gives_way_to_a_reviewed_one(tmp_path):
    path, out = write_house(tmp_path / "house.ifc", "IFC4"), tmp_path / "coded.ifc"
    add_classification(path, out, {NORTH: "211", SOUTH: "221"}, SYSTEM, predicted={NORTH})
    assert read_ifc(out).set_index("element_id").authored_code.dropna().to_dict() == {SOUTH: "221"}
    assert b"BIM7AA (predicted by Wythe)" in out.read_bytes()

    add_classification(out, out, {NORTH: "214", SOUTH: "224"}, SYSTEM, predicted={SOUTH})
    codes = read_ifc(out).set_index("element_id").authored_code
    assert (codes[NORTH], codes[SOUTH]) == ("214", "221")
    assert b"predicted" not in out.read_bytes()


def test_a_given_code_wins_over_the_authors_and_one_that_is_there_is_not_repeated(tmp_path):
    path, out = shared("ifc/gymzaal.ifc"), tmp_path / "coded.ifc"
    codes = read_ifc(path).set_index("element_id").authored_code.to_dict()
    system = builtin("uniformat")  # what this file calls its NL-SfB codes
    codes[next(iter(codes))] = "B2010"
    add_classification(path, out, codes, system)
    assert out.read_bytes().count(b"\n") == path.read_bytes().count(b"\n") + 2
    assert read_ifc(out).set_index("element_id").authored_code.to_dict() == codes


def test_codes_of_another_building_are_refused(house, tmp_path):
    with pytest.raises(BadInput, match="None of the coded walls"):
        add_classification(house, tmp_path / "coded.ifc", {"other": "211"}, SYSTEM)
    assert not (tmp_path / "coded.ifc").exists()
