"""The sandbox's storage refuses a token, as S3 does, so every test also shows that none is sent."""

import tempfile

import pytest

from connector.speckle import client
from connector.speckle.bundle import ingestion, storage
from connector.speckle.projects import APPLICATION, get_version
from models.errors import BadInput, TooLarge, Unavailable
from tests.speckle.bundle.making import built, publish, two_walls


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(client, "PAUSES_S", (0, 0))
    monkeypatch.setattr(ingestion, "DOUBT_S", 0.1)


@pytest.fixture
def version(project):
    return publish(project, built(two_walls))


def stage(project, source):
    return source.stage([{"Code": "211"}] * 2, {}, model_id=project.target, message="Two walls")


def published(project):
    return [each.id for each in project.sandbox.versions(project.id, "enriched/architecture")]


def statuses(project):
    return [each.status for each in project.sandbox.state.projects[project.id].ingestions.values()]


def test_only_publishing_makes_the_reserved_version_appear(project, version):
    project.sandbox.state.ingestion_delay_s = 0.2
    source = project.pull(version)
    staged = stage(project, source)
    assert published(project) == []
    made = get_version(project.speckle, project.id, staged.publish())
    assert staged.reference == made.reference == f"bundle.{project.id}.{project.target}.{made.id}"
    assert (made.message, made.application) == ("Two walls", APPLICATION)
    source.close()
    assert statuses(project) == ["success"]


def test_closing_ends_what_was_not_published_and_frees_the_disk(
    project, version, tmp_path, monkeypatch
):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    source = project.pull(version)
    stage(project, source)
    assert list(tmp_path.glob("wythe-*"))
    source.close()
    assert (statuses(project), list(tmp_path.glob("wythe-*"))) == (["failed"], [])


def test_passing_faults_are_ridden_out(project, version):
    faults = project.sandbox.faults
    met = [
        faults.cut("GET /storage.*geometries"),
        faults.fail("PUT /storage.*geometries", 503),
        faults.fail("uploads/sign", 429),
        faults.fail("statusData", times=4),
    ]
    enriched = project.enrich(version)
    assert all(fault.hits for fault in met)
    assert project.pull(enriched).walls.equals(project.pull(version).walls)


def test_a_lost_answer_does_not_lose_or_double_the_version(project, version):
    project.sandbox.faults.fail("uploads/complete", after=True)
    assert [project.enrich(version).id] == published(project)


def test_a_call_that_never_arrived_ends_the_ingestion(project, version):
    project.sandbox.faults.fail("uploads/complete")
    with pytest.raises(Unavailable):
        project.enrich(version)
    assert (published(project), statuses(project)) == ([], ["failed"])


def test_the_servers_reason_for_refusing_is_passed_on(project, version):
    project.sandbox.state.ingestion_error = "Out of storage"
    with pytest.raises(BadInput, match="Out of storage"):
        project.enrich(version)


@pytest.mark.parametrize(("match", "status"), [("/artifacts", 404), ("GET /storage", 403)])
def test_files_that_are_not_ready_or_expired_are_worth_another_try(project, version, match, status):
    project.sandbox.faults.fail(match, status)
    with pytest.raises(Unavailable) as raised:
        project.pull(version)
    assert "signature" not in str(raised.value)


def test_an_oversized_bundle_is_refused(project, version, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(storage, "MAX_BYTES", 1000)
    with pytest.raises(TooLarge):
        project.pull(version)
    assert not list(tmp_path.glob("wythe-*"))
