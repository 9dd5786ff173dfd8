from decimal import Decimal

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from starlette.datastructures import FormData

from api.pages.charts import waterfall
from api.pages.formats import money, number, percent, signed
from api.pages.plan import draw
from api.pages.settings_form import read_terms
from models.errors import BadInput
from models.walls import wall_table


@pytest.mark.parametrize("typed", ["250000", "250.000", "250,000", "250 000", "€ 250.000,00"])
def test_a_budget_may_be_typed_as_people_write_it(typed):
    assert read_terms(FormData({"budget": typed})).budget == 250_000


@pytest.mark.parametrize("typed", ["1.025", "1,025"])
def test_a_factor_has_no_thousands(typed):
    assert read_terms(FormData({"index_factor": typed})).index_factor == Decimal("1.025")


def test_empty_rows_are_dropped_and_half_filled_ones_refused():
    rows = [("markup_name", ""), ("markup_percent", ""), ("markup_name", "Risk")]
    terms = read_terms(FormData([*rows, ("markup_percent", "7,5 %")]))
    assert [(one.name, one.percent) for one in terms.markups] == [("Risk", Decimal("7.5"))]
    with pytest.raises(BadInput, match="Mark-up 1: it is only partly filled in"):
        read_terms(FormData(rows))


def test_unknown_is_not_zero_and_nearly_all_is_not_all():
    assert money(None) == number(float("nan")) == percent(None) == "–"
    assert (percent(0.9996), percent(1), percent(0.0001)) == (">99%", "100%", "<1%")
    assert (money("1234.565"), signed(-0.001), signed(-2)) == ("1,234.57", "0.00", "−2.00")


@given(st.lists(st.decimals(-(10**9), 10**9, places=2).filter(bool), min_size=1, max_size=8))
def test_a_waterfall_stays_in_its_frame_and_ends_at_the_difference(amounts):
    *steps, difference = waterfall({str(n): amount for n, amount in enumerate(amounts)})
    assert difference.amount == sum(amounts)
    assert difference.end == steps[-1].end
    assert all(0 <= step.x <= step.x + step.width <= 100 for step in steps)


def test_a_plan_far_out_and_askew_is_drawn_square_and_says_what_is_missing():
    askew = {"x_m": 720_000, "y_m": 6_170_000, "angle_deg": 70, "length_m": 10, "width_m": 0.2}
    walls = wall_table([askew, {"length_m": 3}])
    drawing = draw(walls, pd.Series(["a", "a"]), {"a": "#000", "unused": "#fff"})
    assert drawing.size_m == pytest.approx((10, 0.2))
    assert [(layer.key, len(layer.walls)) for layer in drawing.layers] == [("a", 1)]
    assert drawing.unplaced == 1
    assert draw(walls[1:], pd.Series(["a", "a"]), {}).layers == []
