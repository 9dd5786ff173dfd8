"""Rate books and stored estimates through the API."""

from decimal import Decimal

from connector.sandbox.building import generate, revise
from service import estimates
from service.access import operator

BUILDING = generate(walls=100)
RATES = b"Kode;Enhed;2026;Valuta\n21;m2;1.250,50;DKK\n22;m2;800;DKK\n"


def upload(wythe, team, content, name="office.csv"):
    path = f"projects/{team.project}/files"
    return wythe.ok(team.contributor, "POST", path, files={"file": (name, content)})["id"]


def enrich(wythe, team, **choices):
    job = wythe.ok(team.contributor, "POST", "jobs", json={"url": team.url(), **choices})
    job = wythe.ended(team.reviewer, job["id"])
    assert job["state"] == "succeeded", job["message"]
    return job


def test_a_rate_book_is_previewed_imported_and_exported(wythe, team):
    books = f"projects/{team.project}/rate-books"
    body = {"file_id": upload(wythe, team, RATES)}
    preview = wythe.ok(team.contributor, "POST", f"{books}/preview", json=body)
    assert (preview["book"], preview["headers"][2]) == (None, "2026")
    assert "no column is named 'rate'" in preview["problems"][0]["message"]
    assert wythe.call(team.contributor, "POST", books, json=body).is_client_error
    assert wythe.ok(team.reviewer, "GET", books) == []

    body["options"] = {"columns": {"rate": "2026"}}
    assert wythe.call(team.reviewer, "POST", books, json=body).status_code == 403
    first = wythe.ok(team.contributor, "POST", books, json=body)
    assert (first["name"], first["number"], first["facts"]["currency"]) == ("office", 1, "DKK")
    rates = wythe.ok(team.reviewer, "GET", f"{books}/office/rates", params={"search": "21"})
    assert [(row["code"], row["rate"]) for row in rates["items"]] == [("21", "1250.5")]

    exported = wythe.call(team.reviewer, "GET", f"{books}/office/export").content
    again = {"file_id": upload(wythe, team, exported, "copy.xlsx"), "name": "office"}
    assert wythe.ok(team.contributor, "POST", books, json=again)["number"] == 1
    assert wythe.call(team.outsider, "GET", f"{books}/office/export").status_code == 404


def test_stored_estimates_are_read_drilled_into_and_compared(wythe, team, command, tmp_path):
    rates = wythe.add_rates(team.project)
    team.publish(BUILDING)
    first = enrich(wythe, team, rates=rates)
    team.publish(revise(BUILDING))
    trial = enrich(wythe, team, dry_run=True)
    second = enrich(wythe, team, rates=rates)
    base = f"projects/{team.project}/estimates"

    def get(path, **params):
        return wythe.ok(team.reviewer, "GET", f"{base}{path}", params=params)

    listed = get("", model_id=second["model_id"])
    assert ([one["id"] for one in listed["items"]], listed["total"]) == (
        [second["id"], first["id"]],
        2,
    )
    assert get(f"/{trial['id']}")["dry_run"]
    latest = estimates.latest_estimate(wythe.service, operator(team.project), second["model_id"])
    assert latest.id == second["id"]

    here, total = f"/{second['id']}", Decimal(second["result"]["total"])
    lines = get(f"{here}/lines")
    assert lines["sample_rates"]
    for rows in (lines["items"], get(f"{here}/breakdown", by="storey")["items"]):
        assert sum(Decimal(row["amount"] or 0) for row in rows) == total
    line = max(lines["items"], key=lambda line: line["walls"])
    pages = [get(f"{here}/walls", line=line["number"], limit=7, offset=n) for n in range(0, 140, 7)]
    walls = [wall for page in pages for wall in page["items"]]
    assert len({wall["element_id"] for wall in walls}) == pages[0]["total"] == line["walls"]
    assert abs(sum(wall["line_quantity"] for wall in walls) - float(line["quantity"])) < 0.001
    assert get(f"{here}/walls", code="no such code")["total"] == 0

    change = get(f"{here}/change")
    difference = total - Decimal(first["result"]["total"])
    assert sum(Decimal(cause["amount"]) for cause in change["causes"]) == difference != 0
    assert Decimal(get(f"/{first['id']}/change", since=second["id"])["difference"]) == -difference
    assert get(f"{here}/change/walls")["total"] == sum(c["walls"] or 0 for c in change["causes"])
    assert wythe.call(team.reviewer, "GET", f"{base}/{first['id']}/change").status_code == 404

    exported = get(f"{here}/export", format="json")
    assert (Decimal(exported["total"]), exported["change"]["causes"]) == (total, change["causes"])
    template = wythe.call(team.reviewer, "GET", f"{base}{here}/template", params={"format": "csv"})
    assert template.text.lstrip("\ufeff").startswith("code,type,description,unit,rate,currency")

    assert change["one_line"] in command("compare", first["id"], second["id"]).stdout
    assert second["id"] in command("estimates", "list", team.project).stdout
    command("estimates", "export", second["id"], "--out", tmp_path / "bill.csv")
    assert f"{total},DKK" in (tmp_path / "bill.csv").read_text("utf-8")


def test_an_estimate_is_not_found_through_another_project(wythe, team):
    team.publish(BUILDING)
    job = enrich(wythe, team)
    other = team.add_project("Other")
    for path in ("", "/lines", "/walls", "/breakdown", "/change", "/export", "/template"):
        for user, project in ((team.owner, other), (team.outsider, team.project)):
            answer = wythe.call(user, "GET", f"projects/{project}/estimates/{job['id']}{path}")
            assert answer.status_code == 404
