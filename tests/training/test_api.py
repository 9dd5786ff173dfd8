import pytest

from connector.sandbox import wall_types
from connector.sandbox.building import generate
from tests.training.offices import read, schedule


@pytest.fixture
def api(wythe, team):
    class Api:
        def call(self, method, path, user=team.contributor, **body):
            return wythe.call(user, method, f"projects/{team.project}/{path}", json=body or None)

        def post(self, path, **body):
            response = self.call("POST", path, **body)
            assert response.is_success, response.text
            return response.json()

        def job(self, path, **body):
            job = wythe.ended(team.contributor, self.post(path, **body)["id"])
            assert job["state"] == "succeeded", job["message"]
            return job["result"]

        def upload(self, path):
            files = {"file": (path.name, path.read_bytes())}
            return wythe.ok(team.contributor, "POST", f"projects/{team.project}/files", files=files)

    return Api()


def test_the_papers_workflow_from_upload_to_enriched_file(api, tmp_path):
    file_id = api.upload(schedule(tmp_path / "a.csv", walls=6))["id"]
    found = api.post("inspect", file_ids=[file_id])
    assert "Type Id" in found["leaking"]
    assert api.call("POST", "inspect/heat-map", file_ids=[file_id]).content[1:4] == b"PNG"
    assert api.post("data-sets", name="old", file_ids=[file_id])["facts"]["walls"] == 54

    features = ["Width (mm)", "Finish"]
    result = api.job("classifiers", name="c", data_sets=["old"], recipe="paper", features=features)
    assert (result["in_use"], result["features"]) == (True, features)
    assert len(api.call("GET", "classifiers/c/rows").text.splitlines()) == 55

    new = api.upload(schedule(tmp_path / "new.csv", first_type=4, coded=False))["id"]
    coded = api.job("predictions", file_id=new, classifier="c", format="csv")["file_id"]
    (tmp_path / "out.csv").write_bytes(api.call("GET", f"files/{coded}").content)
    first = read(tmp_path / "out.csv")[0]
    assert (first["Wythe Code"], first["Wythe Origin"]) == ("211", "predicted")


def test_a_project_learns_from_its_reviewed_codes_and_not_from_predictions(api, wythe, team):
    team.publish(generate(walls=100))
    wythe.ok(team.owner, "POST", "watches", json={"url": team.url()})
    estimate = wythe.settled(team.owner, 1)[0]["id"]
    before = api.post("inspect", urls=[team.url()])
    assert before["labelled"] < before["walls"]
    decision = {"type_name": wall_types.PARTITION.name, "action": "correct", "code": "225"}
    api.call("POST", f"estimates/{estimate}/review", decisions=[decision | {"step": 0}])

    own = api.job("classifiers", name="own", own_models=True)
    assert own["classes"]["225"] > 0
    assert sum(own["classes"].values()) < own["walls"]
    assert api.job("classifiers", name="url", urls=[team.url()])["classes"] == own["classes"]
    assert api.post("classifiers/own/versions/1/preview")["changed"] == 0


def test_nobody_trains_beyond_their_role_or_their_project(api, team, tmp_path):
    file_id = api.upload(schedule(tmp_path / "a.csv"))["id"]
    refused = api.call("POST", "classifiers", team.reviewer, name="c", file_ids=[file_id])
    assert refused.status_code == 403
    elsewhere = team.url().replace(team.project, team.add_project("Another"))
    for path in ("classifiers", "data-sets"):
        assert "another project" in api.call("POST", path, name="c", urls=[elsewhere]).text
    assert api.call("POST", "classifiers", name="c", file_ids=["unknown"]).status_code == 404


def test_code_lists_and_abbreviations(api, tmp_path):
    (tmp_path / "ours.csv").write_text("code,title\nU,Exterior walls\nU.1,Brick\n", "utf-8")
    api.post("code-lists", file_id=api.upload(tmp_path / "ours.csv")["id"])
    assert api.call("GET", "code-lists/ours/codes").json()[1]["parent"] == "U"
    assert api.call("GET", "code-lists/ours/export").content.decode("utf-16").startswith("U\t")
    assert api.call("PUT", "abbreviations", VBE="precast concrete").is_success
    assert "no building term" in api.call("PUT", "abbreviations", VBE="qqq").text
    assert api.call("GET", "abbreviations").json() == {"VBE": "precast concrete"}
