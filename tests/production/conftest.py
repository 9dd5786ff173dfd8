import pytest

from tests.production.deployment import Deployment
from tests.production.servers import PostgreSQL, Redis, started


@pytest.fixture(scope="session")
def postgresql():
    with started(PostgreSQL) as server:
        yield server


@pytest.fixture
def redis():
    with started(Redis) as server:
        yield server


@pytest.fixture
def deployment(tmp_path, team, postgresql, redis):
    """PostgreSQL, Redis and the sandbox. The test starts the processes that it wants."""
    places = {"database_url": postgresql.new_database(), "broker_url": redis.url}
    with Deployment(tmp_path, team, **places) as deployment:
        yield deployment
        for process in deployment.processes:
            print(process.args[3:], process.log[-4000:])  # pytest shows it if the test failed
            for secret in (team.wythe.token, team.owner.token, postgresql.password, redis.password):
                assert secret not in process.log
