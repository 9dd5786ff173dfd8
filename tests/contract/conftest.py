import os

import pytest

from connector.sandbox.server import Sandbox
from connector.speckle.client import Speckle
from tests.contract.servers import RealLogin, SandboxLogin, Server


def _settings(*names):
    return [os.environ.get(f"WYTHE_TEST_SPECKLE_{name}") for name in names]


REAL = _settings("URL", "TOKEN", "TOKEN_2")
WEB_TOKENS = _settings("WEB_TOKEN", "WEB_TOKEN_2")


def pytest_generate_tests(metafunc):
    """Without a real server its variant is not collected, so nothing is skipped."""
    needed = REAL + WEB_TOKENS if "login" in metafunc.fixturenames else REAL
    kinds = ["sandbox", "real"] if all(needed) else ["sandbox"]
    metafunc.parametrize("server", kinds, indirect=True)


@pytest.fixture(scope="package")
def sandbox_server():
    with Sandbox() as sandbox:
        first, second = sandbox.add_user("First"), sandbox.add_user("Second")
        server = Server(sandbox.url, first.token, second.token)
        server.login = SandboxLogin(sandbox, first, second)
        with server.http:
            yield server


@pytest.fixture(scope="package")
def real_server():
    server = Server(*REAL)
    if all(WEB_TOKENS):
        server.login = RealLogin(*map(server.account, WEB_TOKENS))
    with server.http:
        yield server


@pytest.fixture
def server(request):
    server = request.getfixturevalue(f"{request.param}_server")
    yield server
    server.clean_up()


@pytest.fixture
def login(server):
    return server.login


@pytest.fixture
def owner(server):
    return server.owner


@pytest.fixture
def project(server):
    return server.create_project()


@pytest.fixture
def model(owner, project):
    return owner.create_model(project, "architecture")


@pytest.fixture
def speckle(server):
    """Wythe's own client, as the owner."""
    return Speckle(server.url, server.owner.token, server.http)
