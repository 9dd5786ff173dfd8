"""The pages for rate books, code lists and forecasts, and the versions that they all have."""

import html
import re
from urllib.parse import quote

import pytest

from connector.sandbox.building import generate
from tests.api.projects import finished_projects, schedule
from tests.needs import shared

SCRIPT = "<script>alert(1)<script>"


@pytest.fixture
def base(team):
    return f"/projects/{team.project}"


@pytest.fixture
def owner(team, visit):
    return visit(team.owner)


def words(page):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", page.text)).split())


def upload(text, name="table.csv", field="file"):
    return {field: (name, text.encode())}


def import_rates(owner, base, rate, name="office"):
    table = upload(f"code,unit,rate,currency,description\n21.20,m2,{rate},EUR,{SCRIPT}")
    return owner.submit(f"{owner.submit(f'{base}/rate-books', table).url.path}/import", name=name)


def test_a_rate_book_is_mapped_and_its_faults_are_named_by_row(owner, base):
    table = "Nr;Unit;Ours;Currency\n211;m2;1.250,50;EUR\n224;m2;%s;EUR"
    preview = owner.submit(f"{base}/rate-books", upload(table % "ask"))
    assert "1 problem to put right" in words(preview)
    mapping = {"column_code": "=Nr", "column_rate": "=Ours"}
    assert "Row 3 'ask'" in words(owner.submit(f"{preview.url.path}/check", **mapping))
    assert owner.submit(f"{preview.url.path}/import", **mapping).status_code == 422
    assert "No rate book yet" in owner.read(f"{base}/rate-books")

    preview = owner.submit(f"{base}/rate-books", upload(table % "80"))
    book = owner.submit(f"{preview.url.path}/import", name="office", **mapping)
    assert "211 net area 1,250.50 m²" in words(book)
    assert "1,250.50" not in owner.read(book.url.path, search="224")
    assert "1250" in owner.read(f"{book.url.path}/export", format="csv").replace(",", "")


def test_versions_are_rolled_back_promoted_lent_and_deleted(team, owner, visit, base):
    name = "prices #1? 100% <b>"
    path = f"{base}/rate-books/{quote(name)}"
    for rate in (71, 72, 73):
        book = import_rates(owner, base, rate, name)
    assert "73.00" in book.text and SCRIPT not in book.text and "<b>" not in book.text

    assert "72.00" in owner.submit(f"{path}/rollback", number=3).text
    assert owner.submit(f"{path}/rollback", number=3).status_code == 409  # a second click
    assert "71.00" in owner.submit(f"{path}/promote", number=1).text
    assert "Version 1 is in use" in words(owner.get(path, params={"number": 3}))

    other = team.add_project("Annex")
    owner.submit(f"{path}/lend", to_project=other)
    assert "71.00" in owner.read(path.replace(team.project, other))
    assert visit(team.contributor).submit(f"{path}/delete").status_code == 403
    assert "Version 3 is deleted" in owner.submit(f"{path}/delete", number=3).text
    assert "No rate book yet" in owner.submit(f"{path}/delete").text


def test_a_watched_model_gives_a_template(owner, base, watched):
    link = re.search(r'href="([^"]+)">by code', owner.read(f"{base}/rate-books"))[1]
    assert owner.get(link).content.startswith(b"PK")


def test_code_lists_and_abbreviations(owner, base):
    codes = upload(f"Code,Title\nY,Outer\nY1,{SCRIPT}\nI,Inner", "ours.csv")
    page = owner.submit(f"{base}/code-lists", codes)
    assert f"Y1 {SCRIPT} Y" in words(page) and SCRIPT not in page.text
    assert "Outer" not in owner.read(page.url.path, search="inner")
    assert "21.20" in owner.read(f"{base}/code-lists/nl-sfb")

    path = f"{base}/code-lists/abbreviations"
    owner.submit(path, short="VBE", meaning="precast concrete")
    assert "LW gypsum Remove VBE" in words(owner.submit(path, short="LW", meaning="gypsum"))
    assert owner.submit(path, short="X", meaning="qwertzuiop").status_code == 422
    assert "VBE precast concrete Remove" not in words(owner.submit(path, short="VBE"))
    assert "VBE precast concrete" in words(owner.submit(f"{path}/office/rollback", number=3))


def test_walls_are_not_borrowed_from_where_one_only_reviews(team, visit, base, watched):
    theirs = team.sandbox.add_project(team.reviewer, "Their own")
    team.sandbox.set_role(theirs, team.wythe, "contributor")
    answer = visit(team.reviewer).submit(
        f"/projects/{theirs}/training/walls", projects=team.project
    )
    assert answer.status_code == 403 and "Harbour House: Only a contributor" in words(answer)


def test_other_walls_under_the_same_file_name_are_kept_apart(owner, base):
    pages = [
        owner.submit(f"{base}/training/walls", upload(schedule(word), "walls.csv", "files"))
        for word in ("Old", "New", "Old")
    ]
    assert [page.url.path.rpartition("/")[2] for page in pages] == ["walls", "walls (2)", "walls"]


def test_from_a_history_to_a_forecast_and_an_outturn(team, wythe, owner, visit, base):
    table = finished_projects(SCRIPT, 20).replace("Actual", "Paid")
    preview = owner.submit(f"{base}/forecasts/uploads", upload(table))
    assert "No column is named like an actual cost" in words(preview)
    assert "20 finished projects" in words(owner.submit(f"{preview.url.path}/check", actual="Paid"))
    history = owner.submit(f"{preview.url.path}/import", name="housing", actual="Paid")
    assert SCRIPT in words(history) and SCRIPT not in history.text
    assert re.search(r"Estimate 1\.10", words(owner.get(f"{history.url.path}/regression")))

    owner.submit(f"{history.url.path}/train", forecaster="housing", method="linear")
    job = wythe.settled(team.owner, 1)[0]
    page = owner.get(f"{base}/forecasts/jobs/{job['id']}")
    assert "Predicted against actual" in page.text and "Coefficients" in page.text
    reviewer = visit(team.reviewer)
    forecast = words(reviewer.get(page.url.path, params={"of Estimate": "10000"}))
    assert re.search(r"Expected outturn 11,0\d\d DKK .* 90% interval", forecast)
    assert "not a number" in words(reviewer.get(page.url.path, params={"of Estimate": "ask"}))
    several = owner.submit(f"{page.url.path}/tables", upload("Project,Estimate\nQuay,10000"))
    assert re.search(r"Quay 10,000 11,0\d\d DKK", words(several))
    assert owner.get(f"{several.url.path}/export").content.startswith(b"PK")
    alike = owner.submit(f"{page.url.path}/tables", upload("Project,Estimate\nA,9e9\nB,9e9"))
    remark = re.search(r"For every forecast here: (.{20})", words(alike))[1]
    assert words(alike).count(remark) == 1

    rates = owner.submit(f"{base}/rate-books", upload("code,unit,rate,currency\n*,m2,5,DKK"))
    owner.submit(f"{rates.url.path}/import", name="office")
    team.publish(generate(walls=30))
    wythe.ok(team.owner, "POST", "watches", json={"url": team.url(), "rates": "office"})
    estimate = wythe.settled(team.owner, 2)[1]["id"]
    assert estimate in owner.read(history.url.path)
    fields = {"estimate_id": estimate, "actual": "4.200,00", "project": "Harbour"}
    recorded = words(owner.submit(f"{base}/forecasts/outturns", history="housing", **fields))
    assert "21 finished projects" in recorded and "Harbour 4,200" in recorded


def test_a_forecaster_uses_no_input_that_was_unticked(team, wythe, owner, base):
    rows = [f"{1000 * at},{1100 * at + at % 3 * 70},{at % 3}" for at in range(1, 21)]
    preview = owner.submit(
        f"{base}/forecasts/uploads", upload("\n".join(["Estimate,Actual,Floors", *rows]))
    )
    history = owner.submit(f"{preview.url.path}/import", name="housing")
    for ticked in (["Floors"], []):
        owner.submit(f"{history.url.path}/train", forecaster="a", method="linear", inputs=ticked)
    results = [job["result"] for job in wythe.settled(team.owner, 2)]
    assert [result["regressions"][-1]["inputs"] for result in results] == [
        ["Estimate", "Floors"],
        ["Estimate"],
    ]


def test_a_published_price_list_imports_as_it_is(owner, base):
    path = shared("costs/SINAPI_Custo_Ref_Composicoes_Sintetico_SC_202402_Desonerado.xlsx")
    preview = owner.submit(f"{base}/rate-books", {"file": (path.name, path.read_bytes())})
    assert "7,533 rows in BRL, ready to import" in words(preview)
