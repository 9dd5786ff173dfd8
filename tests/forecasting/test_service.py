"""Forecasts by API, by command, and beside a job's estimate."""

import json
import subprocess
import sys

import pytest

from connector.files.tables import read_table
from connector.sandbox.building import generate
from service import histories
from service.access import operator
from tests.costing.test_service import enrich, upload
from tests.forecasting.offices import projects, saved

PAST = projects(15, monthly=0.01, noise=0.005, dates=True).assign(Currency="DKK")
RATES = "code,unit,rate,currency\n*,m2,1000,DKK\n"


def train(wythe, team, name="housing", table=PAST, **options):
    body = {"name": name, "file_id": upload(wythe, team, table.to_csv(index=False).encode())}
    job = wythe.ok(
        team.contributor, "POST", f"projects/{team.project}/forecasters", json=body | options
    )
    job = wythe.ended(team.reviewer, job["id"])
    assert job["state"] == "succeeded", job["message"]
    return job["result"]


@pytest.fixture
def rates(wythe, team, tmp_path):
    team.publish(generate(walls=40))
    return wythe.add_rates(team.project, saved(RATES, tmp_path, "rates.csv"))


def test_training_forecasting_and_regressing_by_api(wythe, team):
    base = f"projects/{team.project}"
    assert [train(wythe, team, **more)["number"] for more in ({}, {"seed": 1}, {})] == [1, 2, 1]
    report = wythe.ok(team.reviewer, "GET", f"{base}/forecasters/housing")
    assert [(one["name"], one["optional"]) for one in report["inputs"]] == [
        *(("Estimate", False), ("Duration (months)", True))
    ]
    plot = wythe.call(team.reviewer, "GET", f"{base}/forecasters/housing/plot")
    assert plot.content.startswith(b"\x89PNG")

    path = f"{base}/forecasters/housing/forecasts"
    [found] = wythe.ok(team.reviewer, "POST", path, json={"values": {"budget": 1e6, "Months": 10}})
    assert found["expected"] == pytest.approx(1.1e6 * 1.01**10, rel=0.01)
    for wrong in ({}, {"Estimate": 1, "Duraton": 3}, {"Estimate": "€5"}, {"Estimate": "1.200"}):
        assert wythe.call(team.reviewer, "POST", path, json={"values": wrong}).status_code == 422
    assert wythe.call(team.outsider, "POST", path, json={"values": {}}).status_code == 404

    body = {"name": "past", "file_id": upload(wythe, team, PAST.to_csv(index=False).encode())}
    assert wythe.call(team.reviewer, "POST", f"{base}/histories", json=body).status_code == 403
    assert (
        wythe.ok(team.contributor, "POST", f"{base}/histories", json=body)["facts"]["projects"]
        == 15
    )
    body = {"history": "past", "inputs": ["Estimate"]}
    line = wythe.ok(team.contributor, "POST", f"{base}/histories/regression", json=body)
    assert line["coefficients"][0]["value"] == pytest.approx(1.25, abs=0.1)


def test_a_job_shows_the_outturn_or_says_why_not(wythe, team, rates):
    train(wythe, team)
    train(wythe, team, "abroad", PAST.assign(Currency="EUR"))

    def result(**changes):
        choices = {"rates": rates, "forecaster": "housing", "dry_run": True} | changes
        return enrich(wythe, team, **choices)["result"]

    found = result(forecast_inputs={"Duration": 10})
    outturn = found["forecast"]
    assert outturn["expected"] == pytest.approx(float(found["total"]) * 1.1 * 1.01**10, rel=0.01)
    assert outturn["intervals"][1]["low"] < outturn["expected"] < outturn["intervals"][1]["high"]
    assert outturn["headline"].startswith("Expected outturn DKK")

    indexed = {"terms": {"index_factor": "1.08"}}
    for changes, why in (
        ({"forecaster": "abroad"}, "in DKK, and the past projects in EUR"),
        ({"rates": None}, "Nothing is priced"),
        ({"forecast_inputs": {"Duration": "long"}}, "is not a number"),
        ({"forecast_inputs": {"Estimate": 5}}, "comes from the model"),
        (indexed, "index factor of 1.08"),
    ):
        refused = result(**changes)["forecast"]
        assert (refused["expected"], why in refused["problem"]) == (None, True), refused
    assert "index factor" in result(**indexed, forecast_on_index=True)["forecast"]["flags"][-1]
    assert result(forecaster=None)["forecast"] is None


def test_a_new_version_of_its_forecaster_runs_a_watch_again(wythe, team, rates):
    train(wythe, team)
    body = {"url": team.url(), "rates": rates, "forecaster": "housing"}
    wythe.ok(team.owner, "POST", "watches", json=body)
    wythe.settled(team.owner, 2)
    train(wythe, team, table=PAST.assign(Actual=PAST.Actual * 2))
    jobs = [job for job in wythe.settled(team.owner, 4) if job["kind"] == "enrich"]
    first, second = (job["result"]["forecast"] for job in jobs)
    assert second["expected"] == pytest.approx(2 * first["expected"])


def test_recording_a_cost_adds_the_estimate_and_its_quantities(wythe, team, rates, tmp_path):
    job, path = enrich(wythe, team, rates=rates), f"projects/{team.project}/histories/own/projects"
    body = {"estimate_id": job["id"], "start": "2025-03-01", "finish": "2026-03-01"}
    for actual in ("1 000 000", 1_250_000):  # the second corrects the first
        more = {"actual": actual, "values": {"Frame": "Steel"}}
        wythe.ok(team.contributor, "POST", path, json=body | more)
    [row] = histories.load_history(wythe.service, operator(team.project), "own").table.to_dict(
        "records"
    )
    assert row["Project"] == "Harbour House: architecture"
    assert (row["Estimate"], row["Actual"]) == (float(job["result"]["total"]), 1_250_000)
    assert row["Wall area (m²)"] == pytest.approx(job["result"]["area_m2"])
    assert (row["Duration (months)"], row["Frame"]) == (12, "Steel")

    wythe.ok(
        team.contributor,
        "POST",
        path,
        json={"estimate_id": job["id"], "actual": 9, "project": "=B"},
    )
    (tmp_path / "own.xlsx").write_bytes(wythe.call(team.reviewer, "GET", path).content)
    assert list(read_table(tmp_path / "own.xlsx").Start) == ["2025-03-01", ""]

    partly = wythe.add_rates(team.project, saved(RATES.replace("*", "21"), tmp_path, "part.csv"))
    incomplete = enrich(wythe, team, rates=partly)["id"]
    for wrong, why in (
        ({"actual": 0}, "not above zero"),
        ({"actual": "€5"}, "in EUR"),
        ({"actual": 5, "finish": "2020-01-01"}, "before the project's start"),
        ({"actual": 5, "estimate_id": incomplete}, "incomplete"),
    ):
        assert why in wythe.call(team.contributor, "POST", path, json=body | wrong).text
    assert wythe.call(team.reviewer, "POST", path, json=body | {"actual": 5}).status_code == 403


def test_the_commands(command, team, tmp_path):
    past, plot, out = saved(PAST, tmp_path), tmp_path / "plot.svg", tmp_path / "out.xlsx"
    said = command("forecast", "train", past, "--name", "housing", "--plot", plot).stdout
    assert ("With a duration: escalation" in said, "<svg" in plot.read_text("utf-8")) == (
        True,
        True,
    )

    new = saved("Name,Estimate,Client\nHall,1000000,=1+1\nShed,,\n", tmp_path, "new.csv")
    command("forecast", "predict", "housing", new, "--out", out)
    hall, shed = read_table(out).to_dict("records")
    assert (hall["Client"], float(hall["Wythe Outturn"]) > 1.1e6) == ("=1+1", True)
    assert (shed["Wythe Outturn"], "needs a value" in shed["Wythe Notes"]) == ("", True)

    team.publish(generate(walls=40))
    options = "--forecaster", "housing", "--forecast-input", "Duration=10", "--json"
    done = command("enrich", team.url(), "--rates", saved(RATES, tmp_path, "rates.csv"), *options)
    result = json.loads(done.stdout)
    assert result["forecast"]["method"] == "escalation"
    said = command("forecast", "record", "own", result["job_id"], "--actual", "1500000").stdout
    assert said == "own v1: 1 project in DKK.\n"


def test_a_job_imports_no_scikit_learn_for_the_sake_of_forecasts():
    code = "import sys, service.outturns; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
