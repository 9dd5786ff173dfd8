"""Tests of other folders once more on PostgreSQL, chosen so that every operation's SQL is run."""

import importlib
import re

import pytest

from service import jobs
from service.access import operator

AGAIN = {  # words from the names of the tests
    "service.test_queue": "",
    "service.test_registry": "",
    "service.test_decisions": "",
    "service.test_enrichment": "asking_twice|new_rate_book|cancelled_job|listed_by_filter",
    "service.test_webhooks": "one_hook|earlier_versions",
    "service.test_review": "burst",
    "costing.test_service": "drilled",
    "training.test_api": "reviewed_codes|code_lists",
    "pages.test_sign_in": "session_ends",
    "production.test_monitoring": "metrics_need|half_stored",
}

for module, words in AGAIN.items():
    found = vars(importlib.import_module(f"tests.{module}"))
    assert all(word in " ".join(found) for word in words.split("|")), f"{module} has changed"
    for name, value in found.items():
        is_fixture = "Fixture" in type(value).__name__
        if is_fixture or (name.startswith("test_") and re.search(words, name)):
            globals()[name] = value


@pytest.fixture(autouse=True)
def on_postgresql(own_home, postgresql, monkeypatch):
    monkeypatch.setenv("WYTHE_DATABASE_URL", postgresql.new_database())


def test_text_that_postgresql_cannot_hold_is_stored_and_found(service):
    assert service.engine.dialect.name == "postgresql"
    job = jobs.queue_job(service, operator("p"), "train", {"name": "a\0b"}, message="wall\0type")
    stored = jobs.get_job(service, operator("p"), job.id)
    assert (stored.request, stored.message) == ({"name": "a\0b"}, "wall\ufffdtype")
    assert jobs.list_jobs(service, ["p"], model_id="\0") == ([], 0)
