import pytest

from tests import needs


@pytest.fixture(autouse=True, scope="package")
def scan_extra():
    needs.extra("scan")
