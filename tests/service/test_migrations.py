import subprocess
import sys

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from models.errors import Conflict
from service.migrations.upgrade import REVISION, migrate
from service.tables import Row
from tests.service.fixtures import ROOT


def test_the_migrations_give_the_tables_that_the_code_declares(service):
    with service.engine.connect() as connection:
        context = MigrationContext.configure(connection)
        assert context.get_current_revision() == REVISION
        assert compare_metadata(context, Row.metadata) == []


def test_processes_that_start_together_migrate_once():
    command = [sys.executable, "-m", "cli", "migrate"]
    started = [subprocess.Popen(command, cwd=ROOT) for _ in range(3)]
    assert [process.wait() for process in started] == [0, 0, 0]


def test_a_newer_releases_database_is_left_alone(service):
    with service.engine.begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(Conflict, match="newer Wythe"):
        migrate(service.engine)
