"""Regressions, the choice of a method, its tests and its forecasts."""

import numpy as np
import pytest
from sklearn.model_selection import train_test_split

from connector.files.forecasts import read_inputs
from connector.files.histories import typed_table
from models import estimators
from models.errors import BadInput
from models.forecasting import backtests, storage
from models.forecasting.methods import FORMULAS, TREES, Method
from models.forecasting.scores import conformal_margins, hold_out
from models.forecasting.screening import choose_inputs
from models.forecasting.selection import simplest_good_one
from models.forecasting.training import Recipe, RegressionRecipe, run_regression, task_of, train
from models.progress import unreported
from tests.forecasting.offices import history, projects


def forecast(forecaster, **values):
    return forecaster.forecast(read_inputs(typed_table(values), forecaster))[0]


def test_a_regression_finds_the_coefficients_and_needs_no_estimate(tmp_path):
    table = projects().drop(columns=["Estimate", "Actual"]).assign(Risers=np.arange(30) % 7)
    table["HVAC"] = 900 + 45 * table["Floor area"] + 300 * table.Risers
    table["HVAC"] += 5000 * (table.Frame == "Steel")
    found = run_regression(history(table, tmp_path, actual="hvac"), RegressionRecipe())
    values = {one.term: one.value for one in found.coefficients}
    assert values == pytest.approx({"Floor area": 45, "Frame = Steel": 5000, "Risers": 300})
    assert (found.intercept, found.test.r2, found.warnings) == (pytest.approx(900), 1, [])


def test_collinear_columns_are_named(tmp_path):
    table = projects().assign(Volume=lambda rows: rows["Floor area"] * 3, Risers=np.arange(30) % 7)
    recipe = RegressionRecipe(inputs=["floor area", "Volume", "Risers"])
    [warning] = run_regression(history(table, tmp_path), recipe).warnings
    assert warning.startswith('Collinear columns: "Floor area", "Volume".')


def test_columns_of_hindsight_are_left_out_unless_named(tmp_path):
    table = projects(noise=0.1, dates=True)
    table["Extra"] = table.Actual - table.Estimate
    table["With VAT"] = table.Actual * 1.25
    table["Beds"] = np.arange(30) + 5
    table["Per bed"] = table.Actual / table.Beds
    table["Change orders"] = np.arange(30) % 4
    table["Planned completion score"] = np.arange(30) % 5
    past = history(table, tmp_path)
    inputs, left_out, _ = choose_inputs(past, [])
    assert inputs == ["Floor area", "Frame", "Planned completion score"]
    assert set(left_out) == {"Extra", "With VAT", "Beds", "Per bed", "Change orders"}
    assert "gives the actual cost away" in choose_inputs(past, ["Extra"])[2][0]
    with pytest.raises(BadInput, match="known only when a project ends"):
        choose_inputs(past, ["Finish"])


def test_a_short_history_keeps_the_formula_unless_the_error_halves():
    def chosen(count, forest):
        errors = {Method.UPLIFT: np.full(count, 0.1), Method.FOREST: np.full(count, forest)}
        return simplest_good_one(errors)

    assert [chosen(30, 0.07), chosen(30, 0.04), chosen(80, 0.07), chosen(80, 0.1)] == [
        *(Method.UPLIFT, Method.FOREST, Method.FOREST, Method.UPLIFT)
    ]


def test_margins_are_order_statistics_and_need_enough_projects():
    assert conformal_margins(np.arange(1.0, 20)) == {80: 16, 90: 18}
    assert [list(conformal_margins(np.ones(n))) for n in (3, 4, 8, 9)] == [[], [80], [80], [80, 90]]


def test_escalation_is_found_and_a_project_without_a_duration_gets_the_uplift(tmp_path):
    past = history(projects(19, monthly=0.01, noise=0.005, dates=True), tmp_path)
    forecaster, report = train(past, Recipe())
    assert [one.method for one in report.evaluations] == list(FORMULAS[::-1])
    planned = forecast(forecaster, estimate=1e6, start="2021-01-01", finish="2022-01-01")
    assert planned.expected == pytest.approx(1.1e6 * 1.01**12, rel=0.01)
    assert planned.expected == forecast(forecaster, estimate=1e6, duration=12).expected
    assert "as long as planned" in planned.flags[0]
    open_ended = forecast(forecaster, estimate=1e6)
    assert open_ended.method == Method.UPLIFT
    assert open_ended.intervals[1].high > planned.intervals[1].high * 1.03
    with pytest.raises(BadInput, match="may not be in the unit"):
        forecast(forecaster, estimate=1e6, weeks=52)


def test_inputs_outside_the_past_are_flagged(tmp_path):
    forecaster, _ = train(history(projects(8), tmp_path), Recipe())
    found = forecast(forecaster, Estimate="90 000 000", Frame="Timber")
    assert found.expected == pytest.approx(99e6, rel=0.03)
    assert [interval.level for interval in found.intervals] == [80]
    assert ["outside" in found.flags[0], "Timber" in found.flags[1]] == [True, True]
    assert "not back-tested" in found.one_line()
    assert forecast(forecaster, Estimate=-5).problem == "The estimate must be above zero."


def test_the_rolling_test_trains_on_finished_projects_only(tmp_path):
    past = history(projects(60, dates=True), tmp_path)
    splits = backtests.rolling_splits(past, None)
    assert [split.year for split in splits] == [2018, 2019, 2020, 2021]
    for split in splits:
        assert split.training.Finish.max() < split.year <= split.test.Start.min()


def test_the_test_rows_have_no_say_in_the_choice_or_the_forecasts(tmp_path):
    past = history(projects(20), tmp_path)
    task, [split] = task_of(past, past.others, 42), backtests.random_split(past, 42)
    spoilt = backtests.Split(split.training, split.test.assign(Actual=split.test.Actual * 3))
    first, points = backtests.back_test(task, [split], None, unreported)
    second, same = backtests.back_test(task, [spoilt], None, unreported)
    assert (points.predicted, first.rounds[0].method) == (same.predicted, second.rounds[0].method)
    assert second.scores.coverage == {80: 0, 90: 0}


def test_trees_learn_what_a_formula_cannot_and_survive_storage(tmp_path, monkeypatch):
    past = history(projects(70, steel=1.5), tmp_path)
    forecaster, _ = train(past, Recipe())
    values = {"Estimate": 2e6, "Floor area": 1100, "Frame": "steel"}
    steel = forecast(forecaster, **values)
    assert steel.method in TREES
    assert steel.intervals[1].low < 2e6 * 1.1 * 1.5 < steel.intervals[1].high
    assert '"Frame"' in forecast(forecaster, Estimate=2e6).problem
    content = storage.pack(forecaster, past)
    assert forecast(storage.unpack(content), **values) == steel
    monkeypatch.setattr(estimators, "libraries", dict)
    monkeypatch.delattr(estimators, "load")
    assert forecast(storage.unpack(content), **values) == steel


def test_identical_projects_give_a_forecast_and_no_nan(tmp_path):
    past = history("Estimate,Actual\n" + "100,110\n" * 12, tmp_path)
    forecaster, report = train(past, Recipe())
    assert forecast(forecaster, Estimate=200).expected == 220
    assert report.evaluations[0].split.scores.r2 is None


@pytest.mark.parametrize(
    ("count", "recipe", "message"),
    [
        (4, {}, "needs 5 finished projects"),
        (8, {"method": "forest"}, "needs 20 projects"),
        (8, {"method": "escalation"}, "needs a duration"),
        (8, {"inputs": ["Height"]}, 'no column "Height"'),
    ],
)
def test_what_cannot_be_trained_says_why(tmp_path, count, recipe, message):
    with pytest.raises(BadInput, match=message):
        train(history(projects(count), tmp_path), Recipe(**recipe))


@pytest.mark.parametrize("count", [10, 11, 14, 15, 35, 372])
def test_the_held_out_projects_are_those_of_scikit_learn(count):
    theirs = train_test_split(np.arange(count), test_size=0.2, random_state=42)
    assert [list(part) for part in hold_out(count, 42)] == [list(part) for part in theirs]
