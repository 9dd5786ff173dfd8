"""What is read from each authoring tool."""

import pytest

from connector.speckle.producers import words
from connector.speckle.producers.elements import Property
from connector.speckle.producers.reading import read_stated
from tests.speckle.fixtures import box, ifc_element, moved, revit_wall

FOOT = 0.3048
SIZES = ["length_m", "height_m", "width_m", "area_m2", "volume_m3"]


@pytest.mark.parametrize(
    ("units", "sizes", "yes", "exterior"),
    [
        (("Millimeters", "Square meters", "Cubic meters"), (1e-3, 1, 1), "Yes", "Exterior"),
        (("Millimeter", "Kvadratmeter", "Kubikmeter"), (1e-3, 1, 1), "Ja", "Udvendig"),
        (("Zentimeter", "Quadratmeter", "Liter"), (1e-2, 1, 1e-3), "Ja", "Außen"),
        (("Mètres", "Millimètres carrés", "Mètres cubes"), (1, 1e-6, 1), "Oui", "Extérieur"),
        (
            ("Feet and fractional inches", "Square feet", "Cubic yards"),
            (FOOT, FOOT**2, (3 * FOOT) ** 3),
            True,
            1,
        ),
    ],
)
def test_revit_in_any_language_and_units(project, units, sizes, yes, exterior):
    wall = revit_wall(
        1, units=units, sizes=sizes, WALL_STRUCTURAL_SIGNIFICANT=yes, FUNCTION_PARAM=exterior
    )
    read = project.walls(wall | {"category": "Vægge", "displayValue": []}).iloc[0]
    assert read[SIZES].tolist() == pytest.approx([5, 3, 0.2, 15, 3])
    assert (read.function, read.is_external, read.load_bearing) == ("exterior", True, True)


def test_a_parameter_that_only_shares_a_display_name_is_not_read(project):
    wall = revit_wall(1)
    namesake = {"value": 99, "units": "Square meters", "internalDefinitionName": "5f0c-guid"}
    wall["properties"]["Parameters"]["Instance Parameters"]["Dimensions"] = {"Area": namesake}
    assert project.walls(wall).area_m2.tolist() == [15]


def test_layers_come_in_revits_order_and_not_the_servers(project):
    wall = revit_wall(1)
    layers = [("Brick, 1.5 stone", 108), ("Wool", 190), ("Block", 100)]
    wall["properties"]["Parameters"]["Type Parameters"] = {
        "Structure": {
            f"{name} ({index})": {"material": name, "thickness": size, "units": "mm"}
            for index, (name, size) in reversed(list(enumerate(layers)))
        }
    }
    read = project.walls(wall).iloc[0]
    assert read.materials == "Brick, 1.5 stone|Wool|Block"
    assert read.layer_thicknesses_m == "0.1080|0.1900|0.1000"


@pytest.mark.parametrize(
    ("parameters", "out_of_scope"),
    [
        ({"PHASE_CREATED": "New Construction", "PHASE_DEMOLISHED": "-1"}, ""),
        ({"PHASE_CREATED": "Neubau", "PHASE_DEMOLISHED": "Keine"}, ""),
        ({"PHASE_CREATED": "Existing"}, "existing"),
        ({"PHASE_CREATED": "00_Eksisterende forhold"}, "existing"),
        ({"PHASE_CREATED": "Bestand", "PHASE_DEMOLISHED": "Neubau"}, "demolished"),
        ({"DESIGN_OPTION_ID": "-1", "DESIGN_OPTION_PARAM": "メイン モデル"}, ""),
        ({"DESIGN_OPTION_ID": "Option 1 (primary)"}, ""),
        ({"DESIGN_OPTION_ID": "Hauptmodell", "PHASE_DEMOLISHED": "Nincs"}, ""),
        ({"DESIGN_OPTION_ID": 412345, "DESIGN_OPTION_PARAM": "Hall : A (primary)"}, ""),
        ({"DESIGN_OPTION_ID": "Option 2"}, "design option"),
        ({"DESIGN_OPTION_PARAM": "Entrance : Glass"}, "design option"),
    ],
)
def test_phases_and_design_options(project, parameters, out_of_scope):
    assert project.walls(revit_wall(1, **parameters)).out_of_scope.fillna("")[0] == out_of_scope


def test_the_offices_own_parameter_comes_before_the_templates_assembly_code(project):
    guid = "5f0c1a52-8d1e-4c7b-9b0e-2a6d3f4e5c61"
    parameters = {
        "UNIFORMAT_CODE": {"name": "Assembly Code", "value": "B2010"},
        guid: {"name": "BIM7AA Type Code", "value": "211", "applicationInternalName": guid},
    }
    v2 = {"speckle_type": "Objects.BuiltElements.Revit.RevitWall", "parameters": parameters}
    v3 = revit_wall(1, UNIFORMAT_CODE="B2010")
    v3["properties"]["Parameters"]["Type Parameters"] = {"Data": {"BIM7AA": {"value": "221"}}}
    assert project.walls(v2, v3).authored_code.tolist() == ["211", "221"]


def test_a_wall_modelled_in_place_is_measured_from_its_type(project):
    kind = "Objects.BuiltElements.Revit.RevitSymbolElementType"
    wall = {
        "speckle_type": "Objects.Other.Revit.RevitInstance",
        "builtInCategory": "OST_Walls",
        "transform": {"matrix": moved(x=10), "units": "m"},
        "definition": {
            "speckle_type": kind,
            "builtInCategory": "OST_Walls",
            "displayValue": [box()],
        },
    }
    (read,) = project.walls(wall).itertuples()
    assert (read.area_m2, read.x_m) == pytest.approx((15, 12.5))


def test_a_placed_link_finds_its_level_under_the_bare_id(project):
    wall = revit_wall(1) | {"applicationId": "wall-1_t9f3a", "level": None}
    levels = [{"objects": ["wall-1"], "value": {"name": "Stue"}}]
    assert project.walls(wall, levelProxies=levels).storey[0] == "Stue"


def test_a_material_may_have_dots_in_its_name(project):
    wall = revit_wall(1)
    names = ["21.20 Brick", "Gips 12.5mm", "Min. wool"]
    wall["properties"]["Material Quantities"] = {name: {"volume": 1} for name in names}
    assert project.walls(wall).materials[0] == "|".join(names)


def test_a_german_revit_export_keeps_its_code_and_phases(project):
    sets = {
        "ID-Daten": {"Baugruppenkennzeichen": "331"},
        "Phasen": {"Phase erstellt": "Bestand", "Phase abgebrochen": "Neubau"},
    }
    read = project.walls(ifc_element("a", [box()], sets=sets)).iloc[0]
    assert (read.authored_code, read.out_of_scope) == ("331", "demolished")


def test_archicads_default_status_means_nothing_where_it_is_repeated(project):
    sets = {
        "AC_Pset_RenovationAndPhasing": {"Renovation Status": "Existing"},
        "Pset_WallCommon": {"Status": "EXISTING"},
    }
    assert project.walls(ifc_element("a", [box()], sets=sets)).out_of_scope.isna().all()


@pytest.mark.parametrize("internal", ["UNIFORMAT_CODE", "ASSEMBLY_CODE"])
def test_a_code_stays_text(project, internal):
    assert project.walls(revit_wall(1, **{internal: "021.20"})).authored_code[0] == "021.20"


@pytest.mark.parametrize(
    ("written", "code"),
    [
        ("[NL-SfB]21.20:Buitenwanden", "21.20"),
        ("211 - Ydervægge", "211"),
        ("23-25 30 24 14", "23-25 30 24 14"),
        (211.0, "211"),
        ("Wall", None),
    ],
)
def test_a_code_is_freed_of_its_title(written, code):
    assert words.code(written) == code


def test_a_wall_type_is_not_a_wall(project):
    wall_type = {
        "speckle_type": "Objects.BuiltElements.Revit.RevitElementType",
        "builtInCategory": "OST_Walls",
    }
    assert len(project.walls(revit_wall(1), wall_type, ifc_element("t", kind="IfcWallType"))) == 1


def test_the_dotnet_ifc_importer(project):
    wall = {
        "speckle_type": "Objects.Data.DataObject",
        "ifcType": "IFCWALLSTANDARDCASE",
        "applicationId": "guid",
        "name": "Basic Wall:Block 200:123456",
        "displayValue": [box()],
        "properties": {"Pset_WallCommon": {"IsExternal": True}, "Dimensions": {"Length": 5000}},
    }
    storey = {"speckle_type": "Speckle.Core.Models.Collections.Collection", "elements": [wall]}
    read = project.walls(storey | {"ifcType": "IFCBUILDINGSTOREY", "name": "First"}).iloc[0]
    assert (read.family, read.type_name, read.storey) == ("Basic Wall", "Block 200", "First")
    assert read[SIZES].tolist() == pytest.approx([5, 3, 0.2, 15, 3])
    assert read.is_external


def test_a_colon_in_another_tools_type_name_stays(project):
    assert (
        project.walls(ifc_element("a", [box()]) | {"name": "Wand 1:50"}).type_name[0] == "Wand 1:50"
    )


def archicad_wall(key, dimensions, status="Existing"):
    return {
        "speckle_type": "Objects.Data.DataObject:Objects.Data.ArchicadObject",
        "applicationId": key,
        "type": "Wall",
        "name": "Wand-001",
        "level": "EG",
        "displayValue": [box()],
        "properties": {
            "Element Properties": {
                "Dimensional Properties": {"Wall": dimensions},
                "Classifications": {"ARCHICAD - v 2.0": "Wall", "NL-SfB - 2005": "21.12"},
                "Renovation": {"Renovation Status": status},
            },
            "Composite Structure": {
                "02 - Block": {"material": "Block", "thickness": 0.12},
                "01 - Brick": {"material": "Brick", "thickness": 0.08},
            },
            "Material Quantities": {"Block": {"area": 33.2, "volume": 1.8}},
        },
    }


@pytest.mark.parametrize(
    ("dimensions", "area"),
    [
        ({"Net Surface Area on the Outside Face": {"value": 14.9, "units": "Square Meter"}}, 14.9),
        ({"Net Surface Area on the Outside Face": "14.9"}, 14.9),
        ({"Fläche": 1.0}, 15),  # the plan's area
    ],
)
def test_archicad(project, dimensions, area):
    read = project.walls(archicad_wall("a", dimensions)).iloc[0]
    assert read.area_m2 == pytest.approx(area)
    assert (read.type_name, read.storey, read.authored_code) == ("Brick + Block", "EG", "21.12")
    assert read.layer_thicknesses_m == "0.0800|0.1200"


def test_archicads_renovation_status_counts_once_it_is_in_use(project):
    untouched = project.pull(project.publish(archicad_wall("a", {}), archicad_wall("b", {})))
    assert untouched.walls.out_of_scope.isna().all()
    assert "default renovation status" in untouched.notes[0]
    walls = project.walls(archicad_wall("a", {}), archicad_wall("b", {}, "New"))
    assert walls.out_of_scope.fillna("").tolist() == ["existing", ""]


def test_archicad_v2(project):
    wall = {
        "speckle_type": "Objects.BuiltElements.Wall:Objects.BuiltElements.Archicad.ArchicadWall",
        "units": "m",
        "height": 3,
        "thickness": 0.2,
        "compositeName": "Cavity wall",
        "level": {"name": "EG"},
        "classifications": [{"system": "Archicad", "code": "Wall"}, {"code": "331"}],
        "displayValue": [box()],
    }
    read = project.walls(wall).iloc[0]
    assert (read.type_name, read.storey, read.authored_code) == ("Cavity wall", "EG", "331")
    assert read[SIZES].tolist() == pytest.approx([5, 3, 0.2, 15, 3])


def test_wythes_own_result_is_never_an_authored_code():
    own = [Property("properties.Wythe.BIM7AA Code", "211"), Property("ifcType", "IfcWall")]
    assert "authored_code" not in read_stated(own)
    assert (
        read_stated([*own, Property("properties.Data.BIM7AA Code", "214")])["authored_code"]
        == "214"
    )
