import io
import os
import random

import pytest
from sqlalchemy import select

from connector.sandbox.building import generate, revise
from models.errors import BadInput, Conflict
from service import backups, files
from service.access import operator
from service.jobs import queue_job
from service.runtime import Service
from service.settings import MB, Settings
from tests.service.fixtures import running


def everything(service):
    with service.transaction() as session:
        return {
            name: session.execute(select(table).order_by(*table.primary_key)).all()
            for name, table in backups.TABLES.items()
        }


@pytest.fixture
def empty(tmp_path):
    with Service(Settings(home=tmp_path / "empty")) as service:
        yield service


@pytest.fixture
def saved(service, tmp_path):
    files.store_file(service, operator("p"), "walls.csv", io.BytesIO(random.randbytes(5000)))
    queue_job(service, operator("p"), "train", {})
    backups.back_up(service, tmp_path / "saved")
    return tmp_path / "saved"


def test_a_service_moves_to_postgresql_and_back_and_goes_on(
    team, postgresql, empty, command, tmp_path, monkeypatch
):
    building = generate(walls=20)
    team.publish(building)
    with running() as wythe:
        body = {"url": team.url(), "rates": wythe.add_rates(team.project)}
        wythe.ok(team.owner, "POST", "watches", json=body)
        wythe.settled(team.owner, 1)
        upload = io.BytesIO(random.randbytes(9 * MB))
        files.store_file(wythe.service, operator(team.project), "væg.ifc", upload)
    with Service() as service:
        before = everything(service)
    assert "jobs: 1" in command("backup", tmp_path / "first").stdout

    monkeypatch.setenv("WYTHE_DATABASE_URL", postgresql.new_database())
    command("restore", tmp_path / "first")
    with Service() as service:
        backups.back_up(service, tmp_path / "second")
    backups.restore(empty, tmp_path / "second")
    assert everything(empty) == before

    with running() as wythe:
        team.publish(revise(building))
        assert "DKK" in wythe.settled(team.owner, 2)[1]["result"]["change"]
    assert len(team.enriched()) == 2


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_a_backup_shows_one_moment_while_others_write(request, kind, empty, tmp_path):
    url = request.getfixturevalue(kind).new_database() if kind == "postgresql" else None
    with Service(Settings(database_url=url)) as service:
        queue_job(service, operator("p"), "train", {})
        before = everything(service)

        def write(_, share):
            if share:
                queue_job(service, operator("p"), "train", {})
                files.store_file(service, operator("p"), "late", io.BytesIO(b"late"))

        backups.back_up(service, tmp_path / "saved", write)
    backups.restore(empty, tmp_path / "saved")
    assert everything(empty) == before


def test_nothing_is_overwritten(service, saved):
    before, content = everything(service), saved.read_bytes()
    with pytest.raises(Conflict, match="exists already"):
        backups.back_up(service, saved)
    with pytest.raises(Conflict, match="holds data"):
        backups.restore(service, saved)
    assert (everything(service), saved.read_bytes()) == (before, content)
    assert os.name == "nt" or saved.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: content[:-4],
        lambda content: content[: len(content) // 2],
        lambda content: content[:3000] + bytes([content[3000] ^ 1]) + content[3001:],
        lambda content: b"code,rate\n",
        lambda content: b"",
    ],
)
def test_a_damaged_backup_restores_nothing(saved, empty, damage):
    saved.write_bytes(damage(saved.read_bytes()))
    with pytest.raises(BadInput, match="damaged"):
        backups.restore(empty, saved)
    assert not any(everything(empty).values())


def test_a_backup_with_other_tables_names_its_release(saved, empty, monkeypatch):
    monkeypatch.setattr(backups, "REVISION", "9999")
    with pytest.raises(BadInput, match="Restore it with that release"):
        backups.restore(empty, saved)
