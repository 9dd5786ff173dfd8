"""Readiness, metrics, logs and retention."""

import io
import json
import logging
import os
from datetime import timedelta

from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import select, update

from connector.sandbox.building import generate
from service import files, jobs
from service.access import operator
from service.health import check_parts
from service.leases import claim_next
from service.logs import JsonLines
from service.retention import delete_old_files, tidy_disk
from service.settings import MB, Settings
from service.tables import FilePart, StoredFile, now
from tests.service.fixtures import running, until


def test_readiness_names_the_part_that_is_down(deployment, team, postgresql, redis):
    def only_down(*parts):
        def is_so():
            return {part for part, up in deployment.readiness().items() if not up} == {*parts}

        until(is_so, f"the news of {parts}", every_s=0.25)
        return deployment.api.http.get("/readyz").status_code

    deployment.settings["lease_s"] = 1
    deployment.serve("--no-scheduler")
    assert only_down("scheduler") == 503
    deployment.start("scheduler")
    only_down()
    redis.crash()
    only_down("broker")
    redis.start()
    team.publish(generate(walls=20))
    deployment.watch()
    only_down("enrichment queue")
    postgresql.crash()
    assert only_down("database", "scheduler", "enrichment queue", "training queue") == 503
    assert deployment.api.http.get("/healthz").status_code == 200


def test_a_queue_that_workers_are_at_is_not_stuck(service):
    for _ in range(2):
        jobs.queue_job(service, operator("p"), "train", {}, due_at=now() - timedelta(hours=1))
    assert "Start `wythe serve`" in check_parts(service)["training queue"]
    claim_next(service)
    assert check_parts(service)["training queue"] is None


def test_metrics_need_their_own_token_and_name_no_project(team):
    team.publish(generate(walls=20))
    with running(metrics_token="scraper") as wythe:
        wythe.ok(team.owner, "POST", "watches", json={"url": team.url()})
        wythe.ok(team.owner, "GET", f"projects/{team.project}/rate-books")
        wythe.settled(team.owner, 1)
        for stranger in (None, team.owner):
            assert wythe.call(stranger, "GET", "/metrics").status_code == 403
        text = wythe.http.get("/metrics", headers={"Authorization": "Bearer scraper"}).text
    figures = {
        (sample.name, *sorted(sample.labels.values())): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    assert figures["wythe_jobs", "enrichment", "succeeded"] == figures["wythe_watches",] == 1
    assert figures["wythe_up", "database"] == 1
    assert figures["wythe_enrichment_seconds", "99"] > 0
    route = "/api/v1/projects/{project}/rate-books"
    assert figures["wythe_http_request_seconds_count", route, "200"] == 1
    assert team.project not in text
    assert "Harbour" not in text


def test_without_their_token_metrics_are_closed(wythe):
    assert wythe.http.get("/metrics", headers={"Authorization": "Bearer"}).status_code == 403


def test_a_secret_in_a_librarys_error_stays_out_of_the_log():
    error = OSError("hush-1, Bearer hush-2 and redis://:hush-3@broker/0")
    record = logging.LogRecord("x", 40, "", 0, "Failed:\n%s", (error,), (OSError, error, None))
    line = JsonLines(Settings(speckle_token="hush-1")).format(record)
    assert json.loads(line)["message"] == "Failed:\n***, Bearer *** and redis://***@broker/0"
    assert "hush" not in line
    assert "\n" not in line


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def aged(path, days, mb=0):
    if mb:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(bytes(mb * MB))
    os.utime(path, ((now() - timedelta(days)).timestamp(),) * 2)


def test_the_cache_keeps_what_was_used_last_and_killed_jobs_leave_nothing():
    settings = Settings(cache_mb=2)
    for days in (1, 2, 3):
        aged(settings.cache / str(days), days, mb=1)
    for days in (0, 2):
        aged(settings.scratch / str(days) / "bundle", days, mb=1)
        aged(settings.scratch / str(days), days)
    tidy_disk(settings)
    assert names(settings.cache) == ["1", "2"]
    assert names(settings.scratch) == ["0"]
    aged(settings.cache / "2", 31)
    tidy_disk(settings)
    assert names(settings.cache) == ["1"]


def test_old_and_half_stored_files_are_deleted(service):
    cases = {"old": (31, 1), "recent": (29, 1), "abandoned": (2, None), "arriving": (0, None)}
    for name, (days, size) in cases.items():
        file = files.store_file(service, operator("p"), name, io.BytesIO(b"x"))
        with service.transaction() as session:
            earlier = {"created_at": now() - timedelta(days), "size": size}
            session.execute(update(StoredFile).filter_by(id=file.id).values(earlier))
    delete_old_files(service)
    with service.transaction() as session:
        assert set(session.scalars(select(StoredFile.name))) == {"recent", "arriving"}
        assert len(session.scalars(select(FilePart)).all()) == 2
