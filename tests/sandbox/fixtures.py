"""Fixtures that tests of every area share."""

import pytest

from connector.sandbox.server import Sandbox


@pytest.fixture
def sandbox():
    """An empty Speckle server of this test's own."""
    with Sandbox() as server:
        yield server
