from decimal import Decimal

from models.costing.change import compare
from tests.costing.making import book, priced, rate, wall

RATES = [rate("21", 100), rate("22", 50)]


def causes(change):
    assert sum(change.causes.values()) == change.difference
    return {cause: amount for cause, amount in change.causes.items() if amount}


def test_each_cause_gets_its_own_money():
    before = [wall(name) for name in ("same", "removed", "resized", "recoded", "lost")]
    before.append(wall("measured", area_m2=None))
    after = [
        wall("same"),
        wall("added", area_m2=1.0),
        wall("resized", area_m2=12.0),
        wall("recoded", code="22.10"),
        wall("lost", code="42.10"),
        wall("measured", area_m2=3.0),
    ]
    change = compare(priced(before, RATES), priced(after, RATES, vat_percent=10))
    assert causes(change) == {
        "added": 100,
        "removed": -1000,
        "resized": 200,
        "reclassified": -500,
        "newly priced": 300,
        "no longer priced": -1000,
        "mark-ups": 310,
    }
    assert change.one_line().startswith("EUR -1,590.00: added +100.00, removed -1,000.00, ")
    assert "EUR" not in change.one_line(costs=False)
    assert set(change.walls.element_id[change.walls.cause == "resized"]) == {"resized"}


def test_one_wall_may_change_in_size_code_and_rate_at_once():
    after = priced([wall(code="22.10", area_m2=12.0)], [rate("21", 100), rate("22", 55)])
    change = compare(priced([wall()], RATES), after)
    assert causes(change) == {"resized": 200, "reclassified": -600, "repriced": 60}


def test_a_thicker_type_is_reclassified_and_not_resized():
    rates = [rate(max_thickness_mm=200), rate(price=130, min_thickness_mm=200)]
    before = priced([wall(type_name="200", width_m=0.2)], rates)
    after = priced([wall(type_name="300", width_m=0.3)], rates)
    assert causes(compare(before, after)) == {"reclassified": 300}


def test_a_new_index_factor_reprices():
    after = priced([wall()], RATES, index_factor="1.05")
    assert causes(compare(priced([wall()], RATES), after)) == {"repriced": 50}


def test_the_first_rate_book_prices_everything_newly():
    assert causes(compare(priced([wall()]), priced([wall()], RATES))) == {"newly priced": 1000}


def test_losing_the_rate_book_is_no_saving():
    change = compare(priced([wall()], RATES), priced([wall()]))
    assert (change.difference, change.one_line()) == (None, "Walls: 1 no longer priced")


def test_without_rates_the_change_is_in_walls_and_area():
    change = compare(priced([wall()]), priced([wall(area_m2=11.0), wall("b")]))
    assert change.one_line() == "Walls: 1 added, 1 resized (+11.0 m²)"


def test_nothing_changed():
    change = compare(priced([wall(object_id="1")], RATES), priced([wall(object_id="2")], RATES))
    assert (change.difference, change.one_line()) == (Decimal(0), "No wall changed")


def test_totals_in_two_currencies_are_not_subtracted():
    change = compare(priced([wall()], book()), priced([wall()], book(currency="DKK")))
    assert change.difference is None
    assert "currency changed" in change.one_line()


def test_rows_without_ids_are_not_matched_by_their_number():
    rows = [wall(None, area_m2=float(size)) for size in range(1, 9)]
    assert causes(compare(priced(rows, RATES), priced(rows[1:], RATES))) == {"removed": -100}


def storeys(count, each=10, **given):
    return [wall(f"{s}-{n}", storey=f"L{s}", **given) for s in range(count) for n in range(each)]


def test_a_missing_storey_looks_like_a_partial_publish():
    change = compare(priced(storeys(8), RATES), priced(storeys(7), RATES))
    assert "10 walls fewer than the 80 before, and none is left in L7" in change.partial_publish
    assert change.partial_publish in change.one_line(costs=False)


def test_half_the_walls_gone_looks_like_a_partial_publish():
    assert compare(priced(storeys(2)), priced(storeys(2, each=5))).partial_publish


def test_a_few_walls_fewer_or_walls_left_out_by_decision_do_not():
    before = priced(storeys(2), RATES)
    assert compare(before, priced(storeys(2, each=9), RATES)).partial_publish is None
    assert compare(before, priced(storeys(2, excluded="By others"), RATES)).partial_publish is None
