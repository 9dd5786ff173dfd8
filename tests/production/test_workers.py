"""One mishap at a time, to real processes."""

import json
import signal

import psutil
import pytest

from connector.sandbox.building import generate, revise
from service.access import operator
from service.jobs import queue_job
from tests.production.deployment import PATIENCE_S, Deployment
from tests.service.fixtures import until

BUILDING = generate(walls=20)
CREATE = "versionMutations"
DOWNLOAD = "getobjects|object-stream"


@pytest.fixture
def commit(deployment, team):
    """Starts the service with one commit waiting for a worker."""

    def start(bundle=False, **settings):
        deployment.settings |= settings
        deployment.serve()
        team.publish(BUILDING, bundle=bundle)
        deployment.watch()

    return start


def published_once(deployment):
    [job] = deployment.settled(1)
    assert job.state == "succeeded", job.message
    assert [version.id for version in deployment.team.enriched()] == [job.version_id]
    return job


def reached(worker):
    until(lambda: "Reached" in worker.log, "the mishap", PATIENCE_S)


def test_a_worker_frozen_before_its_last_lease_check_publishes_nothing(deployment, team, commit):
    commit()
    frozen = deployment.doomed_worker("freeze", "uploaded")
    until(lambda: psutil.Process(frozen.pid).status() == "stopped", "the freeze", PATIENCE_S)
    deployment.worker()
    job = published_once(deployment)
    creations = team.sandbox.faults.count(CREATE)
    frozen.send_signal(signal.SIGCONT)
    until(lambda: "Dropped" in frozen.log, "the waking")
    assert team.sandbox.faults.count(CREATE) == creations
    assert published_once(deployment).finished_at == job.finished_at


def test_a_version_that_speckle_makes_after_its_worker_died_is_found(deployment, team, commit):
    commit(doubt_s=3)
    held, first = team.sandbox.faults.hold(CREATE), deployment.worker()
    held.wait(PATIENCE_S)
    first.crash()
    until(lambda: deployment.jobs(state="queued"), "the end of the lease")
    held.release()
    until(team.enriched, "the late version")
    deployment.worker()
    published_once(deployment)


@pytest.mark.parametrize("is_slow", [False, True])
def test_a_bundle_whose_worker_died_while_speckle_took_it_in(deployment, team, commit, is_slow):
    commit(bundle=True)
    state = team.sandbox.state
    state.ingestion_delay_s = 3600 if is_slow else 0
    held, first = team.sandbox.faults.hold("uploads/complete", after=True), deployment.worker()
    held.wait(PATIENCE_S)
    first.crash()
    state.ingestion_delay_s = 0
    deployment.worker()
    published_once(deployment)
    # None is left open, so no second version can come later.
    ingestions = state.projects[team.project].ingestions.values()
    statuses = [ingestion.status for ingestion in ingestions][1:]
    assert statuses == (["failed", "success"] if is_slow else ["success"])


def test_a_job_that_kills_its_workers_fails_and_blocks_nothing(deployment, team, commit):
    commit(max_crashes=2)
    for _ in range(2):
        assert deployment.doomed_worker("die", "pulling").ended() == -signal.SIGKILL
    following = team.publish(revise(BUILDING))
    deployment.worker()
    poison, job = deployment.settled(2)
    assert (poison.state, job.state) == ("failed", "succeeded")
    assert "died 2 times" in poison.message
    assert [version.parents for version in team.enriched()] == [[following.id]]


def test_sigterm_gives_a_job_back_but_lets_publishing_finish(deployment, team, commit):
    commit(lease_s=600)  # so that only a job that was given back can go on
    for request, state in [(DOWNLOAD, "queued"), (CREATE, "succeeded")]:
        held, worker = team.sandbox.faults.hold(request), deployment.worker().ready()
        held.wait(PATIENCE_S)
        worker.terminate()
        until(lambda worker=worker: not (worker.home / "alive").exists(), "the signal")
        held.release()
        assert worker.ended() == 0
        assert [(job.state, job.crashes) for job in deployment.jobs()] == [(state, 0)]
    job = published_once(deployment)
    lines = [json.loads(line) for line in worker.log.splitlines()]
    assert [line["job"] for line in lines if "succeeded" in line["message"]] == [job.id]


def test_a_worker_that_hangs_or_loses_its_thread_ends_its_process(deployment, commit):
    commit()
    broken = deployment.doomed_worker("lose-thread", "claimed-enrichment")
    assert (broken.ended(), "has stopped" in broken.log) == (1, True)
    deployment.settings["job_timeout_s"] = 2
    hung = deployment.doomed_worker("hang", "claimed-enrichment")
    assert (hung.ended(), "hangs" in hung.log) == (1, True)
    del deployment.settings["job_timeout_s"]
    deployment.worker()
    published_once(deployment)


def test_training_never_delays_a_commit(deployment, team, commit):
    training = [queue_job(deployment.service, operator(team.project), "train", {}) for _ in "ab"]
    reached(deployment.doomed_worker("hang", "claimed-training", "worker"))
    commit()
    until(team.enriched, "the enriched version", PATIENCE_S)
    states = {job.id: job.state for job in deployment.jobs()}
    assert "running" in [states[job.id] for job in training]


def test_a_busy_project_does_not_starve_the_others(deployment, team):
    deployment.serve()
    for model in "abcdef":
        team.publish(BUILDING, model)
        deployment.api.ok(team.owner, "POST", "watches", json={"url": team.url(model)})
    quiet = team.add_project("Quiet")
    team.publish(BUILDING, project=quiet)
    deployment.watch(quiet)
    deployment.worker()
    in_turn = sorted(deployment.settled(7), key=lambda job: job.started_at)
    assert in_turn[1].project_id == quiet


def test_an_embedded_service_killed_mid_job_finishes_it_and_catches_up(team, tmp_path):
    database = f"sqlite:///{tmp_path / 'wythe.sqlite'}"
    with Deployment(tmp_path, team, database_url=database) as deployment:
        first = deployment.serve()
        buildings = [BUILDING, revise(BUILDING), revise(revise(BUILDING))]
        versions = [team.publish(buildings[0])]
        held = team.sandbox.faults.hold(DOWNLOAD)
        deployment.watch()
        held.wait(PATIENCE_S)
        first.crash()
        versions += [team.publish(building) for building in buildings[1:]]
        second = deployment.serve()
        assert {job.state for job in deployment.settled(3)} == {"succeeded"}
        assert [one.parents for one in team.enriched()] == [[one.id] for one in versions]
        second.terminate()
        assert second.ended() == 0


def test_an_embedded_service_replaces_a_worker_that_it_has_lost(team, tmp_path):
    database = f"sqlite:///{tmp_path / 'wythe.sqlite'}"
    with Deployment(tmp_path, team, database_url=database) as deployment:
        command = "serve", "--port", deployment.port
        service = deployment.doomed_worker("lose-thread", "claimed-enrichment", *command).ready()
        team.publish(BUILDING)
        deployment.watch()
        published_once(deployment)
        assert "Another takes its place" in service.log
