import io
import json
from contextlib import closing
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from connector.sandbox.building import generate
from connector.speckle.client import Speckle
from connector.speckle.graph.creating import collection, stored_objects
from connector.speckle.projects import get_version
from connector.speckle.source import pull
from models.scanning.scanner import Preset, VirtualScan
from service.access import operator
from service.jobs import get_job
from tests import needs
from tests.checking.site import PARTITION, RATES, SCREEN, SHED, publish_flat, write_site_scan
from tests.samples import add_graph
from tests.scanning.flat import flat_points


@pytest.fixture(scope="module")
def laz(tmp_path_factory):
    needs.extra("scan")
    return write_site_scan(tmp_path_factory.mktemp("scans") / "Week 12.laz")


def upload(wythe, team, path, project=None):
    file = {"file": (path.name, path.read_bytes())}
    return wythe.ok(team.owner, "POST", f"projects/{project or team.project}/files", files=file)[
        "id"
    ]


def done(wythe, team, what, project=None, **body):
    job = wythe.ok(
        team.owner, "POST", f"projects/{project or team.project}/scans/{what}", json=body
    )
    job = wythe.ended(team.owner, job["id"])
    assert job["state"] == "succeeded", job["message"]
    return job


def results_in(team, version, project=None):
    objects = team.sandbox.state.projects[project or team.project].objects
    root = json.loads(objects[version.referenced_object])
    children = [json.loads(objects[child]) for child in root["__closure"]]
    walls = [one for one in children if "Wythe" in one.get("properties", {})]
    return root["Wythe"], {one["applicationId"]: one["properties"]["Wythe"] for one in walls}


def test_verdicts_are_published_once_and_survive_a_rerun(wythe, team, laz):
    publish_flat(team)
    watch = {"url": team.url(), "rates": wythe.add_rates(team.project, RATES)}
    watch = wythe.ok(team.owner, "POST", "watches", json=watch)
    wythe.settled(team.owner, 1)
    team.sandbox.faults.fail("versionMutations", 502, after=True)
    job = done(wythe, team, "checks", file_id=upload(wythe, team, laz), url=team.url())
    published = wythe.ended(team.owner, job["result"]["enrichment_id"])
    assert [one.id for one in team.enriched()[1:]] == [published["version_id"]]

    root, walls = results_in(team, team.enriched()[-1])
    assert (walls[PARTITION]["Verdict"], walls[PARTITION]["Moved mm"]) == (
        "moved",
        approx(80, abs=3),
    )
    assert (walls[SCREEN]["Verdict"], walls[SHED]["Verdict"]) == ("missing", "unseen")
    standing = sum(one["Cost"] for one in walls.values() if one["Verdict"] in ("present", "moved"))
    assert float(job["result"]["scan"]["in_place"]) == approx(standing, abs=1)
    assert "Work in place" in root["Scan"]
    listed = wythe.ok(team.reviewer, "GET", f"projects/{team.project}/estimates")["items"]
    assert listed[0]["id"] == published["id"] and job["id"] not in [one["id"] for one in listed]
    amounts = [Decimal(row["amount"]) for row in listed[0]["summary"]["scan"]["by_verdict"]]
    assert sum(amounts) == Decimal(listed[0]["summary"]["walls_total"])

    wythe.ok(team.owner, "PATCH", f"watches/{watch['id']}", json={"terms": {"index_factor": "2"}})
    wythe.settled(team.owner, 4)
    assert results_in(team, team.enriched()[2])[1][SCREEN]["Verdict"] == "missing"


def test_a_check_of_an_older_version_does_not_bury_the_newer_result(wythe, team, laz):
    old = publish_flat(team)
    publish_flat(team)
    wythe.ok(team.owner, "POST", "watches", json={"url": team.url()})
    wythe.settled(team.owner, 1)
    job = done(
        wythe, team, "checks", file_id=upload(wythe, team, laz), url=f"{team.url()}@{old.id}"
    )
    assert wythe.ended(team.owner, job["result"]["enrichment_id"])["state"] == "skipped"
    assert len(team.enriched()) == 1
    walls = wythe.ok(team.reviewer, "GET", f"projects/{team.project}/estimates/{job['id']}/walls")
    assert {one["element_id"]: one["verdict"] for one in walls["items"]}[SCREEN] == "missing"


def test_a_public_project_gets_verdicts_and_found_walls_without_money(wythe, team, laz):
    project = team.add_project("Open House", public=True)
    publish_flat(team, project)
    given = {"file_id": upload(wythe, team, laz, project), "rates": wythe.add_rates(project, RATES)}
    job = done(wythe, team, "checks", project, url=team.url(project=project), **given)
    wythe.ended(team.owner, job["result"]["enrichment_id"])
    found = done(wythe, team, "walls", project, publish_as="flat", **given)
    assert job["result"]["scan"]["in_place"] and found["result"]["total"]
    for model in ("enriched/architecture", "as-built/flat"):
        (version,) = team.sandbox.versions(project, model)
        said = json.dumps([version.message, *results_in(team, version, project)])
        assert "Code" in said and "Cost" not in said and job["result"]["currency"] not in said


@pytest.mark.filterwarnings("ignore:Call to deprecated:DeprecationWarning")
def test_found_walls_are_priced_and_read_back_by_wythe_and_specklepy(wythe, team, laz, tmp_path):
    rates = wythe.add_rates(team.project, RATES)
    job = done(
        wythe, team, "walls", file_id=upload(wythe, team, laz), rates=rates, publish_as="Flat"
    )
    assert job["result"]["walls"] == 5 and Decimal(job["result"]["total"]) > 0
    path = f"projects/{team.project}/estimates/{job['id']}/walls"
    priced = {one["element_id"]: one for one in wythe.ok(team.owner, "GET", path)["items"]}
    with closing(Speckle(team.sandbox.url, team.owner.token)) as speckle:
        version = get_version(speckle, team.project, job["version_id"])
        with closing(pull(speckle, version, tmp_path)) as source:
            walls, shapes = source.walls.set_index("element_id"), list(source.meshes())
    assert version.model_name == "as-built/flat" and len(shapes) == 5
    for column in ("area_m2", "type_name", "storey"):
        assert walls[column].to_dict() == {key: one[column] for key, one in priced.items()}
    assert walls.is_external.sum() == 4 and walls.notes.isna().all()

    root = received_by_specklepy(team, version.reference)
    wall = root.elements[0].elements[0]
    assert wall.properties["Wythe"]["Cost"] == float(priced[wall.applicationId]["cost"])
    assert wall.displayValue[0].vertices_count >= 8


def received_by_specklepy(team, root_id):
    from specklepy.api import operations
    from specklepy.logging import metrics
    from specklepy.objects.data_objects import DataObject  # noqa: F401 (registers the type)
    from specklepy.objects.geometry import Mesh  # noqa: F401
    from specklepy.transports.memory import MemoryTransport
    from specklepy.transports.server import ServerTransport

    metrics.disable()
    server = ServerTransport(team.project, token=team.owner.token, url=team.sandbox.url)
    return operations.receive(root_id, server, MemoryTransport())


def commit_cloud(team, points, spelling):
    cloud = {"speckle_type": f"Objects.Geometry.{spelling}", "units": "m"}
    if spelling == "Pointcloud":
        cloud["points"] = points.ravel().tolist()
        objects = stored_objects(collection("Scan", [cloud]))
    else:
        point = {"speckle_type": "Objects.Geometry.Point", "units": "m"}
        cloud["points"] = [point | dict(zip("xyz", one, strict=True)) for one in points.tolist()]
        objects = [{"id": "c" * 32, **cloud}]
    return add_graph(team.sandbox, team.project, objects, model="survey")


@pytest.mark.parametrize("spelling", ["Pointcloud", "PointCloud"])
def test_a_watched_cloud_finds_its_walls_on_the_training_queue(wythe, team, laz, spelling):
    watch = {"url": team.url("survey"), "rates": wythe.add_rates(team.project, RATES)}
    wythe.ok(team.owner, "POST", "watches", json=watch)
    points = np.random.default_rng(0).permutation(flat_points())[:80_000].round(3)
    version = commit_cloud(team, points, spelling)
    (job,) = wythe.settled(team.owner, 1)
    assert (job["state"], job["result"].get("walls")) == ("succeeded", 5), job["message"]
    assert get_job(wythe.service, operator(team.project), job["id"]).queue == "training"
    (enriched,) = team.enriched("survey")
    assert list(enriched.parents) == [version.id]
    assert all(one["Cost"] for one in results_in(team, enriched)[1].values())
    team.sandbox.webhooks.wait()
    assert len(wythe.settled(team.owner, 1)) == 1


def test_a_cloud_in_speckle_is_checked_against_a_bundle(wythe, team, laz, tmp_path):
    version = team.publish(generate(walls=20), bundle=True)
    with closing(Speckle(team.sandbox.url, team.owner.token)) as speckle:
        with closing(pull(speckle, version, tmp_path)) as source:
            scan = VirtualScan(source.meshes(), Preset(step_deg=2))
        commit_cloud(team, np.concatenate([one.points for one in scan.sweeps()]), "Pointcloud")
    job = done(wythe, team, "checks", cloud_url=team.url("survey"), url=team.url())
    verdicts = {row["verdict"]: row["walls"] for row in job["result"]["scan"]["by_verdict"]}
    assert verdicts["present"] > 10 and not {"moved", "missing"} & set(verdicts)
    wythe.ended(team.owner, job["result"]["enrichment_id"])
    (enriched,) = team.enriched()
    paths = next(content for name, content in enriched.files.items() if "paths" in name)
    assert "properties.Wythe.Verdict" in pd.read_parquet(io.BytesIO(paths)).path.tolist()


def test_a_simulated_scan_confirms_its_model(wythe, team, laz):
    publish_flat(team)
    scan = done(wythe, team, "simulations", url=team.url(), preset="rough")["result"]
    job = done(wythe, team, "checks", file_id=scan["file_id"], url=team.url(), dry_run=True)
    assert [row["verdict"] for row in job["result"]["scan"]["by_verdict"]] == ["present", "unseen"]
    assert job["result"]["scan"]["in_place"] is None and job["result"]["enrichment_id"] is None
    assert wythe.ok(team.reviewer, "GET", f"projects/{team.project}/scans")["total"] == 2


def test_requests_that_cannot_work_are_refused_at_once(wythe, team, laz):
    other = team.add_project("Other")
    publish_flat(team), publish_flat(team, other)
    ours, theirs = upload(wythe, team, laz), upload(wythe, team, laz, other)
    for user, what, body, status, words in [
        (team.reviewer, "walls", {"file_id": ours}, 403, "contributor"),
        (team.owner, "walls", {}, 422, "one point cloud"),
        (team.owner, "walls", {"file_id": theirs}, 404, "no such file"),
        (team.owner, "walls", {"file_id": ours, "publish_as": "a//b"}, 422, "a name"),
        (team.owner, "walls", {"file_id": ours, "rates": "none"}, 422, "no rate book"),
        (team.contributor, "walls", {"file_id": ours, "publish_costs": True}, 403, "owner"),
        (team.owner, "checks", {"file_id": ours}, 422, "one model"),
        (team.owner, "checks", {"file_id": ours, "ifc_file_id": ours}, 422, "not an IFC"),
        (team.owner, "checks", {"file_id": ours, "url": team.url(project=other)}, 422, "another"),
    ]:
        reply = wythe.call(user, "POST", f"projects/{team.project}/scans/{what}", json=body)
        assert (reply.status_code, words in reply.text) == (status, True), reply.text


def test_the_commands_publish_verdicts_and_walls(team, command, laz, tmp_path):
    source = publish_flat(team)
    out = tmp_path / "check.ttl"
    said = command("scan", "check", laz, team.url(), "--rates", RATES, "--out", out, "--json")
    result = json.loads(said.stdout)
    assert [result["version_id"]] == [one.id for one in team.enriched()]
    assert {one["element_id"]: one["verdict"] for one in result["elements"]}[SCREEN] == "missing"
    assert f"<{team.url()}@{source.id}>" in out.read_text(encoding="utf-8")

    out = tmp_path / "walls.json"
    said = command("scan", "walls", laz, "--publish", team.url(), "--rates", RATES, "--out", out)
    (version,) = team.sandbox.versions(team.project, "as-built/week 12")
    assert version.id in said.stdout and len(json.loads(out.read_bytes())["walls"]) == 5


def test_the_command_checks_the_changed_duplex_against_its_ifc_file(command, laz, tmp_path):
    needs.extra("ifc")
    cloud = needs.shared("scans/virtual/duplex_changed_scan.laz")
    changes = json.loads(cloud.with_suffix(".json").read_bytes())
    stations, out = cloud.with_name("duplex_scan.json"), tmp_path / "check.csv"
    model = needs.shared("ifc/duplex.ifc")
    said = command("scan", "check", cloud, model, "--stations", stations, "--out", out).stdout
    assert "3 moved, 3 missing" in said and said.count("moved 80 mm") == 3
    assert all(one in said for one in [*changes["removed"], *changes["moved"]])
    assert out.read_text(encoding="utf-8-sig").count(",missing,") == 3
