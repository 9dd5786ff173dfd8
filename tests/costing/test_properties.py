import math
from decimal import ROUND_HALF_UP, Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from connector.files.walls import read_walls
from models.costing.change import compare
from tests.costing.making import box, priced, rate, saved, total, wall

CODES = ("21.20", "21.10", "22.10", "42.10", None)
sizes = st.floats(0.01, 500)
prices = st.decimals(0, 5000, places=3)
one_wall = st.fixed_dictionaries(
    {
        "code": st.sampled_from(CODES),
        "area_m2": sizes | st.none(),
        "volume_m3": sizes,
        "storey": st.sampled_from(["L1", "L2", None]),
        "type_name": st.sampled_from(["A", "B"]),
        "origin": st.sampled_from(["authored", "predicted"]),
        "out_of_scope": st.sampled_from([None, None, None, "existing"]),
    }
)


@st.composite
def estimates(draw):
    walls = draw(st.dictionaries(st.sampled_from("abcdefgh"), one_wall))
    rates = [
        rate("21", draw(prices), draw(st.sampled_from(["m2", "SF", "100 m2"]))),
        rate("21", draw(prices), "m3", factor=draw(st.sampled_from(["1", "0.37"]))),
        rate("22.10", draw(prices) + 2, labour_rate="0.7", material_rate="1.1"),
    ]
    return priced(
        [wall("always", volume_m3=1.0), *(wall(name, **given) for name, given in walls.items())],
        rates,
        markups=[{"name": "Overhead", "percent": draw(st.decimals(0, 30, places=2))}],
        vat_percent=draw(st.sampled_from([None, 21])),
        index_factor=draw(st.sampled_from(["1", "1.037"])),
    )


def added(rows):
    return sum(Decimal(row["amount"]) for row in rows if row["amount"])


@given(estimates())
def test_lines_and_every_breakdown_sum_to_the_totals(result):
    summary = result.summary()
    lines = [line for line in result.lines if line.amount is not None]
    for line in lines:
        assert line.amount == (line.quantity * line.rate).quantize(Decimal(".01"), ROUND_HALF_UP)
        assert sum(line.split.values()) == line.amount
    walls_total = sum(line.amount for line in lines)
    assert walls_total + added(summary["additions"]) == total(result)
    for name in ("by_code", "by_storey", "by_origin"):
        assert added(summary[name]) == walls_total
    assert added(result.breakdown("type_name")) == walls_total
    costs = sum(Decimal(str(found.get("Cost", 0))) for found in result.results())
    assert costs + Decimal(summary["rounding"]) == walls_total
    assert sum(summary["statuses"].values()) == summary["walls"]


@given(estimates(), estimates())
def test_causes_sum_to_the_change(before, after):
    change = compare(before, after)
    assert sum(change.causes.values()) == total(after) - total(before) == change.difference
    # What the causes take from rounding is no more than rounding can give.
    lines = [*before.lines, *after.lines]
    slack = 0.1 + sum(float(line.rate or 0) * 0.0005 + 0.005 for line in lines)
    for cause, amount in change.walls.amount.groupby(change.walls.cause).sum().items():
        assert float(change.causes[cause]) == pytest.approx(amount, abs=slack)


@given(st.floats(0, 360), st.floats(-1e5, 1e5))
def test_turning_and_moving_a_building_does_not_change_its_cost(angle, shift):
    def cost(angle, shift):
        x, y = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        walls = [
            box("a", shift, shift, angle=angle % 180),
            box("b", shift + 3 * x, shift + 3 * y, length=4.0, angle=angle % 180),
        ]
        return total(priced(walls, [rate(price="28.94")], overlaps="once"))

    assert cost(angle, shift) == cost(0, 0) == Decimal("694.56")


@settings(max_examples=12)
@given(st.lists(st.decimals("0.1", 900, places=2), min_size=1, max_size=4), prices)
def test_changing_a_walls_units_does_not_change_its_cost(tmp_path_factory, areas, price):
    def cost(unit, per_square_foot):
        rows = "".join(f"Block,{area * Decimal(per_square_foot):.10f}\n" for area in areas)
        path = saved(tmp_path_factory.getbasetemp(), f"Type,Area ({unit})\n{rows}", "walls.csv")
        return total(priced(read_walls(path).assign(code="21.20"), [rate(price=price, unit="SF")]))

    by_hand = (sum(areas) * price).quantize(Decimal(".01"), ROUND_HALF_UP)
    assert cost("SF", 1) == cost("m²", "0.09290304") == cost("mm²", "92903.04") == by_hand
