from decimal import Decimal

import pytest
from pydantic import ValidationError

from models.costing.estimate import Estimate
from models.costing.listing import records, select_walls
from models.costing.pricing import needs_openings
from models.costing.rates import SAMPLE_NOTICE
from models.costing.terms import Terms
from tests.costing.making import book, box, priced, rate, total, wall

WORKED_WALL = wall(area_m2=12.95, gross_area_m2=18.0, openings_m2="1.89|3.0|0.16", width_m=0.2)


@pytest.mark.parametrize(
    ("rule", "area", "cost"),
    [
        ({}, "12.95", "374.77"),
        ({"openings_threshold": "0.5"}, "13.11", "379.40"),
        ({"openings_threshold": "2.5"}, "15.00", "434.10"),
        ({"basis": "gross area"}, "18.00", "520.92"),
    ],
)
def test_the_worked_wall(rule, area, cost):
    result = priced([WORKED_WALL], [rate(price="28.94", **rule)])
    assert (result.lines[0].quantity, total(result)) == (Decimal(area), Decimal(cost))
    assert result.results()[0]["Cost"] == float(cost)
    assert needs_openings(result.book, result.terms) == bool(rule)


def test_an_items_own_threshold_beats_that_of_the_terms():
    rates = [rate(price=1, item="blocks"), rate(price=1, item="paint", openings_threshold=0)]
    lines = priced([WORKED_WALL], rates, openings_threshold_m2="2.5").lines
    assert [line.quantity for line in lines] == [15, Decimal("12.95")]


def test_a_threshold_on_volume_is_in_cubic_metres():
    concrete = WORKED_WALL | {"volume_m3": 2.59}
    result = priced([concrete], [rate(unit="m3", openings_threshold="0.5")])
    assert total(result) == 300  # only the window, of 0.6 m³, is deducted


def test_a_threshold_that_cannot_be_applied_is_reported():
    summary = priced([wall()], book(), openings_threshold_m2="2.5").summary()
    assert summary["total"] == "1000.00"
    assert "threshold was not applied to 1 wall" in summary["warnings"][0]


def test_every_wall_has_one_status():
    walls = [
        wall("priced"),
        wall("no rate", code="22.10", area_m2=20.0),
        wall("unclassified", code=None),
        wall("unmeasured", area_m2=None),
        wall("negative", area_m2=-4.0),
        wall("old", out_of_scope="demolished"),
        wall("decided", excluded="By others"),
    ]
    result = priced(walls, book())
    summary = result.summary()
    assert summary["statuses"] == {
        "priced": 1,
        "no rate": 1,
        "unclassified": 1,
        "unmeasured": 2,
        "excluded": 2,
    }
    assert (summary["total"], summary["complete"]) == ("1000.00", False)
    assert (summary["area_m2"], summary["priced_share"]) == (40, 0.25)
    assert list(result.walls.reason[-2:]) == ["Out of scope: demolished", "By others"]
    assert ["Cost" in found for found in result.results()] == [True] + [False] * 6


def test_leaving_work_out_does_not_make_an_estimate_incomplete():
    assert priced([wall(), wall("b", out_of_scope="existing")], book()).summary()["complete"]


def test_without_a_rate_book_there_are_only_quantities():
    result = priced([wall(), wall("b", area_m2=2.5)], lump_sums=[{"name": "Crane", "amount": 5}])
    summary = result.summary()
    assert (summary["total"], summary["currency"], summary["complete"]) == (None, None, False)
    assert [(line.quantity, line.amount) for line in result.lines] == [(Decimal("12.5"), None)]
    assert result.results()[0] == {
        "Code": "21.20",
        "Label": result.lines[0].label,
        "Origin": "authored",
        "Quantity": 10.0,
        "Unit": "m2",
        "Status": "no rate",
    }


def test_results_can_leave_costs_out():
    result = priced([wall(origin="predicted", confidence=0.876)], book(sample=True))
    with_costs, without = result.results()[0], result.results(costs=False)[0]
    assert with_costs["Confidence"] == 0.88
    assert {key: with_costs[key] for key in with_costs.keys() - without.keys()} == {
        "Cost": 1000.0,
        "Currency": "EUR",
        "Cost Band": "1,000 to 3,000",
        "Rates": SAMPLE_NOTICE,
    }
    assert result.one_line(costs=False) == "1 wall, 10.0 m²"
    assert "EUR 1,000.00 (invented" in result.one_line()


def test_a_walls_result_does_not_depend_on_the_others():
    rates = [rate(price="33.33")]
    alone = priced([wall(area_m2=1.2345)], rates)
    among = priced([wall("b", area_m2=7.7777), wall(area_m2=1.2345)], rates)
    assert alone.results()[0] == among.results()[1]


@pytest.mark.parametrize(("on", "expected"), [("cost", "11900.00"), ("subtotal", "11978.00")])
def test_markups_side_by_side_or_compounded(on, expected):
    markups = [{"name": "Overhead", "percent": 13}, {"name": "Profit", "percent": 6, "on": on}]
    assert priced([wall(area_m2=100.0)], book(), markups=markups).summary()["total"] == expected


def test_a_margin_is_a_share_of_the_price():
    margin = [{"name": "Margin", "percent": 20, "on": "price"}]
    assert total(priced([wall()], book(), markups=margin)) == 1250


def test_vat_comes_last_and_lump_sums_are_marked_up():
    summary = priced(
        [wall()],
        book(),
        lump_sums=[{"name": "Scaffold", "amount": 500}],
        markups=[{"name": "Preliminaries", "percent": 10}],
        vat_percent=25,
        budget=2000,
        class_range_percent=(-10, 20),
    ).summary()
    added = [(line["kind"], line["amount"]) for line in summary["additions"]]
    assert added == [("lump sum", "500.00"), ("mark-up", "150.00"), ("vat", "412.50")]
    assert (summary["total_before_vat"], summary["total"]) == ("1650.00", "2062.50")
    assert summary["budget"] == {"amount": "2000.00", "left": "-62.50", "over": True}
    assert summary["class_range"] == ["1856.25", "2475.00"]


def test_tax_is_not_added_to_rates_that_include_it():
    summary = priced([wall()], book(includes_tax=True), vat_percent=25).summary()
    assert summary["total"] == "1000.00"
    assert "VAT was not added" in summary["warnings"][0]


def test_index_and_region_factors_show_in_the_rate():
    line = priced([wall()], book(), index_factor="1.1", region_factor="0.95").lines[0]
    assert (line.book_rate, line.rate, line.amount) == (100, Decimal("104.5"), 1045)


def test_waste_is_on_material_only_and_leaves_the_quantity_alone():
    result = priced([wall()], [rate(labour_rate=50, material_rate=40, waste_percent=10)])
    assert (result.lines[0].quantity, total(result)) == (10, 1040)
    assert result.lines[0].split == {"labour": 500, "material": 440, "unsplit": 100}


def test_money_by_origin_of_the_code():
    origins = ("reviewed", "authored", "predicted")
    walls = [wall(name, origin=name, area_m2=size) for size, name in enumerate(origins, 1)]
    found = {row["origin"]: row["amount"] for row in priced(walls, book()).summary()["by_origin"]}
    assert found == {"reviewed": "100.00", "authored": "200.00", "predicted": "300.00"}


def test_a_line_drills_down_to_its_walls():
    walls = [wall(volume_m3=2.0), wall("b", code="22.10"), wall("c", volume_m3=3.0)]
    result = priced(walls, [rate(), rate(unit="m3", price=7)])
    found = records(select_walls(result, line=2))
    assert [(row["element_id"], row["amount"]) for row in found] == [("a", "14.00"), ("c", "21.00")]
    assert records(select_walls(result, line=3))[0]["amount"] is None


def test_a_stored_estimate_is_the_same_and_can_be_repeated():
    walls = [box("a"), box("b", 3), wall("c", code="21.21"), wall("d", code=None, area_m2=None)]
    made = priced(walls, [rate("21", "28.94")], overlaps="once", vat_percent=21)
    stored = Estimate.from_bytes(made.to_bytes())
    for again in (stored, stored.repeat()):
        assert again.summary() == made.summary()
        assert again.results() == made.results()
        assert again.lines == made.lines
        assert again.walls.equals(made.walls)


def test_no_walls_make_an_empty_estimate():
    summary = Estimate.from_bytes(priced([], book()).to_bytes()).summary()
    assert (summary["walls"], summary["total"], summary["complete"]) == (0, None, False)


@pytest.mark.parametrize(
    "terms",
    [
        {"markups": [{"name": "Margin", "percent": 100, "on": "price"}]},
        {"vat": 25},
        {"index_factor": 0},
        {"overlaps_prefer": ["Precast*"]},
        {"class_range_percent": (10, 20)},
    ],
)
def test_senseless_terms_are_refused(terms):
    with pytest.raises(ValidationError):
        Terms(**terms)
