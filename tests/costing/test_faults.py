"""Faults that other take-off and costing tools have had, each with the right value here."""

import csv
import hashlib
import json
import math
from contextlib import closing
from decimal import Decimal

import pytest

from connector.files.rate_books import (
    ImportOptions,
    preview_rate_book,
    read_rate_book,
    write_rate_book,
)
from connector.speckle.client import Speckle
from connector.speckle.source import pull
from models.costing.rates import Rate
from models.errors import BadInput
from service.access import operator
from service.rate_books import get_rate_book, import_rate_book
from tests.costing.making import book, priced, rate, saved, total, wall
from tests.samples import add_graph

BOX_FACES = [(0, 2, 3, 1), (4, 5, 7, 6), (0, 1, 5, 4), (2, 6, 7, 3), (0, 4, 6, 2), (1, 3, 7, 5)]


def mesh(length, height, width=0.2, *, start=0.0, base=0.0, turn_deg=0.0):
    cos, sin = math.cos(math.radians(turn_deg)), math.sin(math.radians(turn_deg))
    corners = [
        (x * cos - y * sin, x * sin + y * cos, z)
        for z in (base, base + height)
        for y in (0, width)
        for x in (start, start + length)
    ]
    return {
        "speckle_type": "Objects.Geometry.Mesh",
        "units": "m",
        "vertices": [value for corner in corners for value in corner],
        "faces": [value for face in BOX_FACES for value in (4, *face)],
    }


def ifc_wall(name, meshes=(), sets=None, **quantities):
    stated = {key: {"name": key, "value": v, "units": "m²"} for key, v in quantities.items()}
    return {
        "speckle_type": "Objects.Data.DataObject",
        "ifcType": "IfcWall",
        "name": "Wall",
        "applicationId": name,
        "displayValue": list(meshes),
        "properties": {"Quantities": {"BaseQuantities": stated}, "Property Sets": sets or {}},
    }


def revit_wall(name, members=(), category="OST_Walls", **parameters):
    stated = {
        key: {"name": key, "internalDefinitionName": key, "value": value, "units": unit}
        for key, (value, unit) in parameters.items()
    }
    return {
        "speckle_type": "Objects.Data.DataObject:Objects.Data.RevitObject",
        "applicationId": name,
        "type": "Wall",
        "units": "mm",
        "elements": list(members),
        "properties": {
            "elementId": name,
            "builtInCategory": category,
            "Parameters": {"Instance Parameters": {"Dimensions": stated}},
        },
    }


@pytest.fixture
def published(team, tmp_path):
    """The walls that Wythe reads after these elements have been published."""

    def read(*elements):
        root = {"speckle_type": "Speckle.Core.Models.Collection", "elements": list(elements)}
        root["id"] = hashlib.sha256(json.dumps(root).encode()).hexdigest()[:32]
        version = add_graph(team.sandbox, team.project, [root])
        with (
            closing(Speckle(team.sandbox.url, team.owner.token)) as speckle,
            closing(pull(speckle, version, tmp_path / "cache")) as source,
        ):
            return source.walls.assign(code="21.20")

    return read


def test_1_gross_area_is_unknown_unless_it_can_be_shown(published):
    gross = [rate(basis="gross area")]
    without_mesh = published(ifc_wall("a", NetSideArea=9.81, GrossSideArea=9.81))
    assert list(priced(without_mesh, gross).walls.status) == ["unmeasured"]
    frame = [
        mesh(5, 0.5),
        mesh(5, 0.5, base=3.5),
        mesh(1, 3, base=0.5),
        mesh(1, 3, start=4, base=0.5),
    ]
    with_hole = published(ifc_wall("b", frame, NetSideArea=11.0, GrossSideArea=11.0))
    assert (total(priced(with_hole, gross)), total(priced(with_hole, book()))) == (2000, 1100)


def test_2_millimetre_lengths_beside_square_and_cubic_metres(published):
    walls = published(
        revit_wall(
            "a",
            CURVE_ELEM_LENGTH=(4000, "Millimeters"),
            HOST_AREA_COMPUTED=(10, "Square meters"),
            HOST_VOLUME_COMPUTED=(2, "Cubic meters"),
        )
    )
    lines = priced(walls, [rate(unit=unit) for unit in ("m", "m2", "m3")]).lines
    assert [line.amount for line in lines] == [400, 1000, 200]


def test_3_a_stacked_wall_costs_the_same_however_it_is_sent(published):
    lower, upper = (revit_wall(n, HOST_AREA_COMPUTED=(a, "m²")) for n, a in (("1", 4), ("2", 6)))
    whole = {"category": "OST_StackedWalls", "HOST_AREA_COMPUTED": (10, "m²")}
    parent = revit_wall("3", [lower, upper], **whole)
    ways = ([parent], [revit_wall("3", **whole)], [lower, upper], [parent, lower, upper])
    assert [total(priced(published(*sent), book())) for sent in ways] == [1000] * 4


def test_4_pieces_that_repeat_a_quantity_are_flagged(published):
    pieces = [ifc_wall(str(n), [mesh(4, 3, base=3.0 * n)], NetSideArea=24.0) for n in range(2)]
    result = priced(published(*pieces), book())
    assert (total(result), result.summary()["doubted"]) == (2400, 2)
    in_a_schedule = priced([wall(length_m=4.0, height_m=3.0, area_m2=24.0)], book())
    assert "repeats the whole" in in_a_schedule.walls.doubts[0]


@pytest.mark.parametrize(("first", "second"), [(12.0, 20.0), (20.0, 12.0)])
def test_5_conflicting_properties_are_reported_and_not_settled_by_order(published, first, second):
    other = {"Dimensions": {"Area": {"name": "Area", "value": second, "units": "m²"}}}
    result = priced(published(ifc_wall("a", [mesh(4, 3)], other, NetSideArea=first)), book())
    assert total(result) == 1200
    assert "different areas" in result.walls.doubts[0]


def test_6_rotating_a_wall_does_not_change_its_cost(published):
    turned = [ifc_wall(str(a), [mesh(1.6, 2.65, 0.434, turn_deg=a)]) for a in (0, 37, 90, 233)]
    assert list(priced(published(*turned), book()).walls.cost) == [424] * 4


def test_7_walls_without_quantities_appear_as_unmeasured(published):
    summary = priced(published(ifc_wall("a", NetSideArea=10.0), ifc_wall("b")), book()).summary()
    assert (summary["total"], summary["complete"]) == ("1000.00", False)
    assert summary["statuses"]["unmeasured"] == 1


def test_8_zero_missing_and_lump_sum_differ():
    rates = [rate(), Rate(description="Scaffold", unit="sum", rate=75)]
    result = priced([wall("zero", area_m2=0.0), wall("missing", area_m2=None)], rates)
    outcomes = [(found["Status"], found.get("Cost")) for found in result.results()]
    assert outcomes == [("priced", 0), ("unmeasured", None)]
    assert total(result) == 75


def test_9_each_component_is_extended_on_its_own_unit():
    rates = [rate(price=30, item="board"), rate(price=5000, unit="100 m2", item="a", factor="0.5")]
    result = priced([wall(area_m2=1.0)], rates)
    assert total(result) == 55
    assert total(priced([wall(area_m2=1.234)], [rate(price=10_000, unit="1,000 m2")])) == Decimal(
        "12.34"
    )


def test_10_metric_and_imperial_twins_cost_the_same():
    walls = [wall(area_m2=92.90304)]
    twins = (("2.5", "SF"), ("22.5", "SY"), ("250", "CSF"), ("26.909776", "m²"))
    assert {total(priced(walls, [rate(price=p, unit=unit)])) for p, unit in twins} == {2500}


def test_11_mixed_currencies_need_a_dated_exchange_rate(tmp_path):
    path = saved(tmp_path, "code,unit,rate,currency\n21,m2,100,USD\n22,m2,2000,MXN\n")
    with pytest.raises(BadInput, match="row 3: it is in MXN and the book in USD"):
        read_rate_book(path)
    with pytest.raises(BadInput, match="direction and date"):
        read_rate_book(path, ImportOptions(exchange=["1 USD = 20 MXN"]))
    for exchange in ("1 USD = 20 MXN on 2026-01-31", "1 MXN = 0.05 USD on 2026-01-31"):
        found = read_rate_book(path, ImportOptions(exchange=[exchange]))
        assert ([each.rate for each in found.rates], found.exchange) == ([100, 100], exchange)


def test_12a_a_line_checks_on_a_calculator():
    line = priced([wall(area_m2=1.23449)], [rate(price=1000)]).lines[0]
    assert (line.quantity, line.rate, line.amount) == (Decimal("1.234"), 1000, 1234)
    assert line.unrounded_quantity == Decimal("1.23449")


def test_12b_nothing_is_rounded_early_and_all_views_agree():
    walls = [wall(str(n), area_m2=0.0004, storey=f"L{n % 3}") for n in range(1000)]
    summary = priced(walls, [rate(price="6.55")]).summary()
    assert summary["total"] == "2.62"
    for view in ("by_code", "by_storey", "by_origin"):
        assert sum(Decimal(row["amount"]) for row in summary[view]) == Decimal("2.62")


def test_13_a_changed_price_reaches_the_bill(service, tmp_path):
    def cost_at(price):
        path = saved(tmp_path, f"code,item,unit,rate,currency\n,B1,m2,{price},EUR\n21,B1,,,\n")
        import_rate_book(service, operator(), path, "office")
        return total(priced([wall()], get_rate_book(service, operator(), "office")))

    assert [cost_at(10), cost_at(12), cost_at(10)] == [100, 120, 100]
    first = book()
    assert first.digest != first.model_copy(update={"rates": (rate(price=1),)}).digest


def test_14_a_book_survives_a_decimal_comma_machine(tmp_path):
    parts = {"labour_rate": "1000.25", "material_rate": "234.125", "plant_rate": "0.125"}
    original = book(rate("21", "1234.5", **parts), source="Office")
    write_rate_book(original, tmp_path / "point.csv")
    with (tmp_path / "point.csv").open(encoding="utf-8-sig", newline="") as file:
        text = "\n".join(";".join(row).replace(".", ",") for row in csv.reader(file))
    assert read_rate_book(tmp_path / "point.csv") == original
    assert read_rate_book(saved(tmp_path, text)) == original
    split = priced([wall()], original).lines[0].split
    assert split == {key[:-5]: Decimal(value) * 10 for key, value in parts.items()}


def test_15_columns_are_matched_by_name_and_shown(tmp_path):
    preview = preview_rate_book(saved(tmp_path, ",currency,rate,unit,code\n0,EUR,45,m2,21\n"))
    assert preview.summary()["columns"] == {n: n for n in ("code", "unit", "rate", "currency")}
    assert preview.summary()["rows"][0]["rate"] == "45"
