import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.classification import flags, systems
from models.classification.classify import COLUMNS, classify
from models.classification.decisions import Decision
from models.walls import wall_table
from tests import needs
from tests.classification.buildings import house, named

BIM7AA, NL_SFB = systems.builtin("bim7aa"), systems.builtin("nl-sfb")


def real(path):
    text = dict.fromkeys(["code", "type_name", "storey", "layer_thicknesses_m"], str)
    return wall_table(pd.read_csv(needs.shared(f"walls/{path}.csv"), dtype=text))


def test_a_prediction_says_why_and_how_sure():
    wall = classify(named("Indervæg porebeton 100"), BIM7AA).iloc[0]
    assert (wall.code, wall.origin) == ("223", "predicted")
    assert wall.label == "223 Interior walls, masonry"
    assert 0.8 <= wall.confidence < 1
    assert '"porebeton"' in wall.reasons
    assert '"Indervæg"' in wall.reasons


def test_only_what_is_sure_is_said():
    result = classify(named("Interior concrete", "Wall 1", "Generic - 200mm", ""), BIM7AA)
    assert result.code[0] == "22"
    assert result.runner_up[0] in ("221", "222")
    assert result[["code", "origin", "confidence"]][1:].isna().all(axis=None)


def test_position_tells_nameless_walls_apart():
    walls = house()
    groups = classify(walls, BIM7AA).code.str[:2]
    assert groups.tolist() == ["21" if name == "A" else "22" for name in walls.type_name]


def test_a_flag_that_is_set_on_every_wall_is_not_believed():
    walls = house(is_external=True)
    assert (classify(walls, BIM7AA).code[walls.type_name == "B"].str[:2] == "22").all()


def test_the_curtain_wall_tool_also_draws_partitions_and_doors():
    walls = named("Type 1", "Type 2", "Deurkozijn", is_external=[True, False, False])
    walls = walls.assign(is_curtain=True, family="Curtain Wall")
    assert classify(walls, BIM7AA).code.str[:3].tolist() == ["216", "226", "32"]


def test_layers_are_not_mistaken_for_finishes():
    walls = named("T1", "T2", materials=["Ceramic tile|Concrete block|Plaster", "Ceramic tile"])
    assert classify(walls, BIM7AA).code.tolist() == ["223", "422"]


def test_authored_codes_stay_even_when_doubtful_or_not_for_walls():
    names = ["Interior gypsum partition"] * 3
    result = classify(named(*names, authored_code=["21.20", "52.11", "22.10"]), NL_SFB)
    assert result.code.tolist() == ["21.20", "52.11", "22.10"]
    assert set(result.origin) == {"authored"}
    assert result.confidence.isna().all()
    assert result.flag.str.startswith(flags.DOUBTFUL).tolist() == [True, True, False]
    assert result.runner_up.fillna("").tolist() == ["22.10", "22", ""]


def test_a_foreign_code_is_flagged_and_used_as_evidence():
    result = classify(named("T1", "T2", authored_code=["B2010", "22.13"]), BIM7AA)
    assert result.code.str[:2].tolist() == ["21", "22"]
    assert set(result.origin) == {"predicted"}
    assert "Uniformat" in result.flag[0]


def test_a_code_in_the_name_is_authored_and_a_coarse_one_is_refined_within_its_group():
    names = ["21.20_Wand", "22_metal stud", "22_Wand", "21_binnenwand gipsblok"]
    result = classify(named(*names), NL_SFB)
    assert result.code[:2].tolist() == ["21.20", "22.13"]
    assert result.origin[:2].tolist() == ["authored", "predicted"]
    assert result.code[2:].str[:2].tolist() == ["22", "21"]


def test_the_models_own_codes_teach_its_other_walls():
    names = ["QZ 200", "QZ 200", "QZ 180", "QZ 150", "QZ 220", "Gipsvæg", "Skalmur", "Fliser"]
    codes = ["221", None, "221", "221", None, None, None, None]
    result = classify(named(*names, authored_code=codes), BIM7AA)
    assert result.code.tolist() == ["221"] * 5 + ["224", "213", "422"]
    assert "in this model" in result.reasons[1]


def test_a_type_with_many_walls_is_one_example():
    def confidence(copies):
        walls = named("QZ 2", *["QZ 1"] * copies, authored_code=[None, *["221"] * copies])
        return classify(walls, BIM7AA).iloc[0].fillna("").tolist()

    assert confidence(500) == confidence(1)


def test_a_types_serial_number_is_not_given_to_another_type():
    names = ["Indv. gipsvæg 145", "Indv. gipsvæg 120"]
    result = classify(named(*names, authored_code=["224005", None]), BIM7AA)
    assert result.code.tolist() == ["224005", "224"]


def test_codes_are_no_finer_than_the_office_writes_them():
    walls = named("a", "b", "c", "Metal stud 100", authored_code=["21", "22", "42", None])
    assert classify(walls, NL_SFB).code[3] == "22"


def test_a_type_used_inside_and_outside_needs_a_split():
    result = classify(house("Blockwork", "Blockwork"), BIM7AA)
    assert set(result.code) == {"213", "223"}
    assert result.flag.str.startswith(flags.NEEDS_SPLIT).all()


def test_order_and_index_do_not_matter():
    walls = real("nl-sfb/schependomlaan")
    walls.loc[::7, "authored_code"] = "22.11"
    decisions = [Decision(walls.type_name[3], "correct", "21.12")]
    straight = classify(walls, NL_SFB, decisions=decisions)
    shuffled = classify(walls.sample(frac=1, random_state=1), NL_SFB, decisions=decisions)
    pd.testing.assert_frame_equal(shuffled.sort_index(), straight, check_index_type=False)


def test_a_small_change_leaves_other_walls_results_alone():
    walls = real("uncoded/dk_housing")
    walls.loc[walls.type_name.str.startswith("VBE") & (walls.index % 3 == 0), "authored_code"] = (
        "221"
    )
    before, after = classify(walls, BIM7AA), classify(walls[walls.index % 100 > 0], BIM7AA)
    shown = ["code", "confidence"]
    changed = (
        before.loc[after.index, shown].fillna({"confidence": 0})
        != after[shown].fillna({"confidence": 0})
    ).any(axis=1)
    assert changed.mean() < 0.05


@pytest.mark.parametrize(
    ("path", "system", "wanted"),
    [
        (
            "omniclass/duplex",
            "uniformat",
            {"Interior": "C1010", "Exterior": "B2010", "Foundation": "A1010", "Party": "C1010"},
        ),
        (
            "uncoded/dk_housing",
            "bim7aa",
            {"Opmurede pore": "223", "Opmurede vægge": "213", "Udv. iso": "217", "Indv. sk": "224"},
        ),
    ],
)
def test_real_buildings_with_no_training(path, system, wanted):
    walls = real(path)
    codes = classify(walls, systems.builtin(system)).code
    found = {start: codes[walls.type_name.str.startswith(start)].mode()[0] for start in wanted}
    assert found == wanted


def test_no_walls():
    assert list(classify(wall_table([]), BIM7AA)) == list(COLUMNS)


ANY_SIZE = st.none() | st.floats() | st.floats(0, 10)
ANY_WALL = st.fixed_dictionaries(
    dict.fromkeys(["type_name", "materials", "storey", "authored_code"], st.none() | st.text())
    | dict.fromkeys(["x_m", "y_m", "angle_deg", "base_z_m"], ANY_SIZE)
    | dict.fromkeys(["length_m", "height_m", "width_m"], ANY_SIZE)
)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@settings(max_examples=40, deadline=None)
@given(st.lists(ANY_WALL, min_size=1, max_size=6), st.sampled_from(systems.NAMES))
def test_any_table_gives_consistent_rows(rows, name):
    result = classify(wall_table(rows), systems.builtin(name))
    assert result.code.isna().equals(result.origin.isna())
    assert np.array_equal(result.confidence.between(0, 1), result.origin == "predicted")


def test_the_finer_code_is_given_where_only_the_group_is_in_doubt():
    found = classify(named("Glasvæg"), systems.builtin("bim7aa")).iloc[0]
    assert (found.code, found.runner_up) == ("226", "216")
    assert found.confidence < 0.6


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("houten gevel", "41.12"),
        ("gevelbekleding op regelwerk", "41.12"),
        ("natuursteen gevelbekleding", "41.12"),
        ("houten gevel 300 mm", "21"),
        ("houten buitenwand", "21"),
    ],
)
def test_a_skin_with_nothing_behind_it_is_cladding(name, code):
    assert classify(named(name), systems.builtin("nl-sfb")).code[0].startswith(code)


def test_the_dutch_revit_standards_put_the_code_after_their_prefix():
    found = classify(named("NLRS_28_WA_beton", "NLRS_42.11_WA_stuc"), systems.builtin("nl-sfb"))
    assert [found.code[0][:2], found.code[1]] == ["28", "42.11"]


@pytest.mark.parametrize("function", [None, "interior"])
@pytest.mark.parametrize("system", ["bim7aa", "nl-sfb"])
def test_a_split_is_flagged_in_any_system_and_against_the_types_flag(system, function):
    walls = house("Letbeton 190", "Letbeton 190", function=function)
    assert classify(walls, systems.builtin(system)).flag.str.startswith("Needs a split").all()
