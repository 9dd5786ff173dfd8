import pytest

from connector.files.walls import read_walls
from models.errors import BadInput, TooLarge
from models.units import FOOT
from tests.needs import shared


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "walls.csv").write_bytes(text.encode(encoding))
        return read_walls(tmp_path / "walls.csv")

    return read


SPELLINGS = {
    "units in the header": "Type,Assembly Code,Width (mm),Area (m²)\n"
    "Tegl,21.20,408,1234.5\nGips,22.10,95,8.25\n",
    "units in the cells": "TYPE,ASSEMBLY CODE,WIDTH,AREA\n"
    'Tegl,21.20,40.8 cm,"1,234.5 m²"\nGips,22.10,95mm,8.25 m2\n',
    "Revit's defaults": '"Wall Schedule"\t""\t""\t""\n"Family and Type"\t"Assembly Code"\t"Width"'
    '\t"Area"\n""\t""\t""\t""\n"Basic Wall: Tegl"\t"21.20"\t"408"\t"1234.5 m²"\n'
    '"Basic Wall: Gips"\t"22.10"\t"95"\t"8.25 m²"\n"Grand total: 2"\t""\t""\t"1242.75 m²"\n',
    "Danish": "Vægliste\n\nTypenavn;Kode;Bredde;Areal\nTegl;21.20;408;1.234,5\n"
    "Gips;22.10;95;8,25\nI alt;;;1.242,75\n",
    "German": "Typ;Baugruppenkennzeichen;Breite;Fläche\n;;[m];[m²]\n"
    "Tegl;21.20;0,408;1.234,50\nGips;22.10;0,095;8,25\n",
    "Dutch": "wandtype;NL-SfB;dikte in mm;oppervlakte\nTegl;21.20;408;1234,5\nGips;22.10;95;8,25\n",
    "French": "Type;Code d'assemblage;Épaisseur;Surface\n"
    "Tegl;21.20;40,8 cm;1 234,5 m²\nGips;22.10;9,5 cm;8,25 m²\n",
    "grouped by level": "Type,Code,Width,Area\n,,,\nLevel 1,,,\nTegl,21.20,408,1234.5 m²\n"
    "Level 1: 1,,,1234.5 m²\nLevel 2,,,\nGips,22.10,95,8.25 m²\nLevel 2: 1,,,8.25 m²\n",
    "area first": "Area,Type,Code,Width\n1. sal,,,\n1234.5 m²,Tegl,21.20,408\n1234.5 m²,,,\n"
    "2. sal,,,\n8.25 m²,Gips,22.10,95\n2. sal: 1,,,\n1242.75 m²,,,\n",
    "a named sum and a footnote": "Type,Code,Width (mm),Area (m²)\nTegl,21.20,408,1234.5\n"
    "Gips,22.10,95,8.25\nAll walls,,,1242.75\nSource: the model,,,\n",
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_every_spelling_gives_the_same_walls(read, name):
    walls = read(SPELLINGS[name], "utf-16" if "\t" in SPELLINGS[name] else "cp1252")
    assert walls.type_name.tolist() == ["Tegl", "Gips"]
    assert walls.authored_code.tolist() == ["21.20", "22.10"]
    assert walls.width_m.tolist() == pytest.approx([0.408, 0.095])
    assert walls.area_m2.tolist() == pytest.approx([1234.5, 8.25])


@pytest.mark.parametrize(
    ("text", "inches"),
    [("71' - 10 1/32\"", 862.03125), ("6'", 72), ('5/8"', 0.625), ("1'6\"", 18), ("2 ft", 24)],
)
def test_feet_and_inches(read, text, inches):
    assert read(f"Type,Length\nA,{text}\n").length_m[0] == pytest.approx(inches * 0.0254)


def test_a_wall_with_nothing_but_a_type_is_still_a_wall(read):
    walls = read("Type,Level,Area (m²)\nA,L1,10\nB,,\nC,L1,\nD,,4\n,L2,3\nE,,\n")
    assert walls.type_name.tolist() == ["A", "B", "C", "D", "", "E"]
    assert walls.area_m2.count() == 3


def test_a_wall_that_happens_to_equal_the_sum_above_it_is_kept(read):
    assert len(read("Type,Width (mm),Area (m²)\nA,200,10\nB,100,20\nGlass,,30\n")) == 3


@pytest.mark.parametrize(
    "text",
    [
        "Type,Level,Area (m²)\nA,,\nB,L1,3\nC,,\n",
        "Family and Type,Width,Area\nBasic Wall: 200,200,9 m²\nGlass: 1,,5 m²\nX: 1,90,3 m²\n",
        "Type,Area\nA,\nA,10 m²\nA,5 m²\nA: 2,15 m²\n,\nB,\nB,3 m²\nB: 1,3 m²\nTotal: 3,18 m²\n",
        "Level,Type,Area\nL1,A,10 m²\nL1,A,5 m²\nL1,,15 m²\nL2,B,3 m²\nL2,,3 m²\n",
        "Project,X\nDate,2026-01-01\n\nType,Area\nA,1 m²\nB,1 m²\nType,Area\nC,1 m²\n",
    ],
)
def test_walls_are_told_from_headings_and_footers(read, text):
    assert len(read(text)) == 3


@pytest.mark.parametrize("length", ["3.500 m", "3,500 m", "3.500 mm", "3,500 mm"])
def test_the_unit_settles_a_length_that_reads_both_ways(read, length):
    assert read(f"Type\tLength\nA\t{length}\n").length_m[0] == pytest.approx(3.5)


def test_an_area_without_any_sign_of_its_unit_is_not_guessed(read):
    with pytest.raises(BadInput, match=r'Name it "Area \(m²\)"'):
        read("Type,Area\nBrick,120\n")


def test_bare_millimetres_are_recognised_and_noted(read):
    walls = read("Type,Length,Unconnected Height,Width,Area\nA,26489.99,4462.99,540,92.09\n")
    assert walls.loc[0, ["length_m", "width_m", "area_m2"]].tolist() == pytest.approx(
        [26.48999, 0.54, 92.09]
    )
    assert "was read as mm" in walls.notes[0]


@pytest.mark.parametrize("cell", ["12 kg", "12 m", "about 12", "-4"])
def test_an_unusable_area_is_named_with_its_row(read, cell):
    with pytest.raises(BadInput, match=f'row 3, column "Area": "{cell}"'):
        read(f"Type,Area\nA,1 m²\nB,{cell}\n")


@pytest.mark.parametrize(
    ("text", "total"),
    [
        ("Type,Count,Area\nA,3,30 m²\nB,1,5 m²\n", 35),
        ("Type,Count,Area each\nA,3,30 m²\nB,1,5 m²\n", 95),
        ("Type,Count,Area\nA,3,30 m²\nB,1,5 m²\nTotal,4,95 m²\n", 95),
        ("Type,Count,Area each,Total Area\nA,3,10 m²,30 m²\nB,1,5 m²,5 m²\n", 35),
    ],
)
def test_a_row_with_a_count_stands_for_that_many_walls(read, text, total):
    walls = read(text)
    assert walls.type_name.tolist() == ["A", "A", "A", "B"]
    assert walls.area_m2.sum() == pytest.approx(total)
    assert walls.element_id.is_unique


def test_a_count_past_the_limit_is_refused(read):
    with pytest.raises(TooLarge):
        read("Type,Count\nA,999999999\n")


def test_flags_functions_and_phases_are_understood(read):
    walls = read(
        "Type,Function,Structural Usage,Phase Created,Phase Demolished\n"
        "A,Exterior,Bearing,New Construction,None\n"
        "B,Innen,Non-bearing,Existing,None\nC,,,Existing,Phase 2\n"
    )
    assert walls.function.tolist()[:2] == ["exterior", "interior"]
    assert walls.load_bearing.tolist()[:2] == [True, False]
    assert walls.out_of_scope.fillna("").tolist() == ["", "existing", "demolished"]


def test_predictions_are_never_read_as_authored_codes(read):
    assert read("Type,Wythe Code\nA,224\n").authored_code.count() == 0
    walls = read("Type,Code,Origin\nA,224,predicted\nB,211,authored\n")
    assert walls.authored_code.dropna().tolist() == ["211"]


def test_another_kind_of_table_is_refused(read):
    with pytest.raises(BadInput, match="does not look like a wall schedule"):
        read("Year,Cost\n2020,5\n")


def test_the_real_revit_schedule_reads_whole():
    walls = read_walls(shared("schedules/revit-wall-schedule-imperial.csv"))
    assert walls.authored_code.value_counts().to_dict() == {"B2010": 251, "B2020200": 82}
    assert walls.area_m2.sum() / FOOT**2 == pytest.approx(211_641)
    assert walls.is_curtain.sum() == 82
    assert walls.length_m.count() == 333


def test_the_real_wall_tables_need_no_options():
    walls = read_walls(shared("walls/nl-sfb/gymzaal_amersfoort.csv"))
    assert walls.area_m2.sum() == pytest.approx(824.417, abs=0.01)
    assert walls[["x_m", "angle_deg", "is_external", "authored_code"]].notna().all(axis=None)
