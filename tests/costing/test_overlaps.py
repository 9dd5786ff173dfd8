import pandas as pd
import pytest

from tests.costing.making import book, box, priced, total
from tests.needs import shared

ARCHITECT = box("architect", type_name="Concrete 200", source_model="ARC")
PANEL = box("panel", 3, length=4.0, type_name="Panel P1", source_model="STR")  # 2 m of it inside


def test_an_overlap_is_reported_and_keeps_the_estimate_incomplete():
    summary = priced([ARCHITECT, PANEL], book()).summary()
    figures = {"walls": 1, "area_m2": 6.0, "amount": "600.00"}
    assert (summary["total"], summary["complete"]) == ("3000.00", False)
    assert summary["overlaps"]["pairs"] == [{"types": ["Concrete 200", "Panel P1"], **figures}]
    assert "6.0 m² of 1 wall (EUR 600.00) overlap" in summary["warnings"][0]


@pytest.mark.parametrize(
    ("terms", "costs"),
    [
        ({"overlaps": "both"}, [1800, 1200]),
        ({"overlaps": "once"}, [1800, 600]),
        ({"overlaps": "once", "overlaps_prefer": ["panel*"]}, [1200, 1200]),
        ({"overlaps": "once", "overlaps_prefer": ["STR"]}, [1200, 1200]),
    ],
)
def test_one_decision_says_which_count(terms, costs):
    result = priced([ARCHITECT, PANEL], book(), **terms)
    assert list(result.walls.cost) == costs
    assert result.summary()["complete"]
    assert result.summary()["overlaps"]["amount"] == "600.00"


def test_of_three_copies_one_counts():
    result = priced([box("c"), box("a"), box("b", angle=179.9)], book(), overlaps="once")
    assert list(result.walls.status) == ["excluded", "priced", "excluded"]


def test_a_part_that_two_walls_cover_is_taken_off_once():
    walls = [box("long", length=10.0), box("left", -3, type_name="P"), box("mid", type_name="P")]
    result = priced(walls, book(), overlaps="once", overlaps_prefer=["P"])
    assert total(result) == 11 * 3 * 100


def test_a_tall_wall_overlaps_on_every_storey():
    panels = [box(f"panel {storey}", z=3.0 * storey) for storey in range(4)]
    assert priced([box("tall", height=12.0), *panels]).summary()["overlaps"]["area_m2"] == 72


@pytest.mark.parametrize(
    "other",
    [
        pytest.param(box("b", 2.9, 2.9, angle=90.0), id="corner"),
        pytest.param(box("b", angle=90.0), id="crossing"),
        pytest.param(box("b", 5.8), id="joint in line"),
        pytest.param(box("b", z=2.75), id="storey above, past the slab"),
        pytest.param(box("b", 0, 0.14, width=0.1), id="lining, a little sunk in"),
        pytest.param(box("b", 0, 0.09, width=0.013), id="board drawn inside"),
        pytest.param(box("b", is_curtain=True), id="embedded curtain wall"),
        pytest.param(box("b", length=9.0, width=3.0, volume_m3=5.0), id="curved wall round it"),
        pytest.param(box("b", length=12.0, area_m2=18.0), id="wall whose opening it fills"),
        pytest.param(box("b", out_of_scope="demolished"), id="demolished"),
    ],
)
def test_neighbours_are_not_overlaps(other):
    assert priced([box("a"), other], book()).summary()["complete"]


def test_walls_that_all_claim_one_place_are_not_searched_for_ever():
    summary = priced([box(str(number)) for number in range(1500)], book()).summary()
    assert not summary["complete"]
    assert "Too many walls stand in one place" in summary["warnings"][0]


def real_walls(name):
    return pd.read_csv(shared(f"walls/{name}.csv"), dtype={"layer_thicknesses_m": str}).assign(
        code="21.20"
    )


def test_the_danish_concrete_is_found_twice():
    walls = real_walls("uncoded/dk_housing")
    overlaps = priced(walls, book()).summary()["overlaps"]
    assert overlaps["area_m2"] == pytest.approx(19_600, rel=0.05)
    concrete = [
        pair["area_m2"]
        for pair in overlaps["pairs"]
        if "Betonvæg" in pair["types"][0] and pair["types"][1].startswith(("VBE", "VBP"))
    ]
    assert sum(concrete) > 0.95 * overlaps["area_m2"]
    decided = priced(walls, book(), overlaps="once", overlaps_prefer=["VB*"]).summary()
    assert decided["complete"]
    assert decided["area_m2"] == pytest.approx(63_066 - 19_600, rel=0.02)


@pytest.mark.parametrize(
    "name", ["nl-sfb/gymzaal_amersfoort", "nl-sfb/schependomlaan", "uncoded/clinic"]
)
def test_buildings_that_were_modelled_once_have_no_overlaps(name):
    assert priced(real_walls(name)).summary()["overlaps"]["walls"] == 0
