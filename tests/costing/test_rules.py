from decimal import Decimal

import pytest

from models.classification import systems
from models.costing.rates import Rate
from tests.costing.making import priced, rate, total, wall

CAVITY_WALL = wall(materials="Brick|Mineral wool|Concrete", layer_thicknesses_m="0.1|0.15|0.2")


def reason(walls, rates):
    result = priced(walls, rates)
    assert total(result) is None
    return result.walls.reason[0]


@pytest.mark.parametrize(("code", "expected"), [("21.21", 30), ("21.22", 20), ("21.10", 10)])
def test_a_code_falls_back_to_its_nearest_parent(code, expected):
    rates = [rate("21", 1), rate("21.20", 2), rate("21.21", 3), rate("*", 9)]
    assert total(priced([wall(code=code)], rates)) == expected


def test_a_star_is_the_last_resort_and_prices_walls_without_a_code():
    assert total(priced([wall(code="42.10"), wall("b", code=None)], [rate("*", 9)])) == 180


@pytest.mark.parametrize("code", ["21.20", "21.22", "21.2"])
@pytest.mark.parametrize("typed", ["21.2", "21,2", "21.200", "(21.20)", "21.20 Buitenwanden"])
def test_a_spelling_that_the_system_makes_certain_prices_as_the_clean_one(typed, code):
    walls = [wall(code=code), wall("b", code="21.10")]
    result = priced(walls, [rate(typed), rate("21.0", 1)])
    assert result.lines == priced(walls, [rate("21.20"), rate("21", 1)]).lines
    assert total(result) == total(result.repeat()) == 1010


@pytest.mark.parametrize(
    ("listed", "code", "typed", "status"),
    [
        (["021", "022"], "021", "21", "priced"),
        (["021", "0021"], "021", "21", "no rate"),
        (["021", "21"], "021", "21", "no rate"),
    ],
)
def test_a_number_that_could_be_two_codes_is_neither_matched_nor_passed_over(
    listed, code, typed, status
):
    system = systems.from_list("office", [(each, "") for each in listed])
    result = priced([wall(code=code)], [rate(typed), rate("*", 1)], system)
    assert result.walls.status[0] == status
    assert total(result) == 1000 or "turned the code into a number" in result.walls.reason[0]


@pytest.mark.parametrize("unit", ["M²", "Quadratmeter", "kvadratmeter", "sq. m", "€/m2", "qm"])
def test_a_unit_may_be_written_out(unit):
    assert total(priced([wall()], [rate(unit=unit)])) == 1000


def test_storeys_are_listed_from_the_lowest_up_or_else_by_number():
    heights = {"Roof": 6.0, "Cellar": -3.0, None: 1.0, "Ground": 0.0}
    placed = [wall(str(z), storey=name, base_z_m=z) for name, z in heights.items()]
    scheduled = [wall(name, storey=name) for name in ("Level 10", "Level 2")]
    listed = [row["storey"] for row in priced(placed + scheduled).summary()["by_storey"]]
    assert listed == ["Cellar", "Ground", "Roof", "Level 2", "Level 10", None]


@pytest.mark.parametrize(("typed", "code"), [("21,20", "21.20"), ("211.0", "211"), ("b20", "B20")])
def test_another_spelling_that_can_only_be_this_code_matches(typed, code):
    assert total(priced([wall(code=code)], [rate(typed)])) == 1000


def test_a_code_that_is_too_coarse_for_the_book_says_so():
    assert "only codes finer than 21:" in reason([wall(code="21")], [rate("21.20")])


def test_the_exact_code_wins_over_its_lookalike():
    assert total(priced([wall()], [rate("21.2", 999), rate("21.20", 1)])) == 10


def test_a_group_code_still_falls_back_to_the_same_number():
    assert total(priced([wall(code="21.00")], [rate("21", 1)])) == 10


def test_a_named_type_beats_a_pattern_and_a_code():
    rates = [rate(price=1), rate("", 2, type_name="block*"), rate("21", 3, type_name="BLOCK [a]")]
    names = ("Stud", "Block [b]", "Block  [A]")
    walls = [wall(name, type_name=name) for name in names]
    assert list(priced(walls, rates).walls.cost) == [10, 20, 30]


@pytest.mark.parametrize(("width", "cost"), [(0.1, 10), (0.15, 10), (0.151, 20), (0.4, 90)])
def test_a_wall_on_the_limit_belongs_to_the_lower_range(width, cost):
    rates = [
        rate(price=2, min_thickness_mm=150, max_thickness_mm=200),
        rate(price=1, min_thickness_mm=100, max_thickness_mm=150),
        rate(price=9),
    ]
    assert total(priced([wall(width_m=width)], rates)) == cost


def test_equally_good_rules_are_reported_until_a_better_one_exists():
    rates = [rate(material="brick"), rate(price=50, min_thickness_mm=300)]
    walls = [CAVITY_WALL | {"width_m": 0.45}]
    assert reason(walls, rates).startswith("Ambiguous: the rules for '21.20 brick' and")
    both = rate(price=7, material="brick", min_thickness_mm=300)
    assert total(priced(walls, [*rates, both])) == 70


def test_a_concrete_wall_is_built_up_from_items_on_their_own_bases():
    rates = [
        rate(price=150, unit="m3", item="concrete"),
        rate(price=40, factor=2, item="formwork"),
        rate(price="1.35", unit="kg", basis="volume", factor=90, item="steel"),
        rate(price=12, unit="m", item="kicker"),
        rate(price=25, unit="each", item="setting out"),
    ]
    result = priced([wall(volume_m3=2.0, length_m=4.0)], rates)
    assert [line.amount for line in result.lines] == [300, 800, 243, 48, 25]
    assert result.results()[0]["Cost"] == 1416


def test_a_factor_may_be_per_imperial_unit():
    steel = rate(price=1, unit="lb", basis="volume", factor=150, factor_per="CY")
    assert total(priced([wall(volume_m3=0.9144**3)], [steel])) == 150


def test_a_missing_basis_is_never_replaced_by_another():
    walls = [wall(width_m=0.2, length_m=4.0, height_m=2.5)]
    assert reason(walls, [rate(), rate(unit="m3")]) == "Its volume is unknown"


def test_a_unit_that_measures_no_wall_prices_none():
    assert "not measured in 'kg'" in reason([wall()], [rate(unit="kg")])


def test_a_build_up_with_an_empty_rate_is_not_priced_in_part():
    assert "'paint' has no rate" in reason(
        [wall()], [rate(), rate(price=None, description="paint")]
    )


def test_an_empty_row_does_not_hide_the_parents_rate():
    assert total(priced([wall()], [rate(price=None), rate("21", 2)])) == 20


def test_a_rule_takes_the_price_of_a_listed_item():
    rates = [rate("103328", "62.93", description="Clay"), Rate(code="21", item="103328", factor=2)]
    line = priced([wall()], rates).lines[0]
    assert (line.item, line.description, line.amount) == ("103328", "Clay", Decimal("1258.60"))


LAYER_RATES = [
    rate(price=80, material="Brick", per_layer=True),
    rate(price=10, material="*wool*", per_layer=True),
    rate(price=200, unit="m3", material="Concrete", per_layer=True),
]


def test_layers_are_priced_one_by_one():
    assert total(priced([CAVITY_WALL], LAYER_RATES)) == 800 + 100 + 400


def test_the_whole_wall_or_its_layers_but_never_both():
    assert total(priced([CAVITY_WALL], [*LAYER_RATES, rate(price=1)])) == 10
    assert total(priced([CAVITY_WALL], [*LAYER_RATES, rate("21", 1)])) == 1300


def test_a_layer_without_a_rate_leaves_the_wall_unpriced():
    assert reason([CAVITY_WALL], LAYER_RATES[:2]) == "The layer 'Concrete' has no rate"
