import pytest

from connector.speckle.addresses import Address, parse_address
from models.errors import BadInput

SERVER = "https://speckle.example"


@pytest.mark.parametrize(
    ("url", "version"),
    [
        (f"{SERVER}/projects/p1/models/m1", None),
        (f" {SERVER}/projects/p1/models/m1/ ", None),
        (f"{SERVER}/projects/p1/models/m1@v1#threadId=3", "v1"),
        ("https://Speckle.Example:443/projects/p1/models/m1%40v1?embed=1", "v1"),
    ],
)
def test_an_address_reads_as_browsers_give_it(url, version):
    assert parse_address(url, SERVER) == Address("p1", "m1", version)


@pytest.mark.parametrize(
    ("url", "why"),
    [
        ("https://other.example/projects/p1/models/m1", "another server"),
        ("https://speckle.example@other.example/projects/p1/models/m1", "another server"),
        ("https://speckle.example:8443/projects/p1/models/m1", "another server"),
        (f"{SERVER}/projects/p1/models/m1,m2", "several models"),
        (f"{SERVER}/projects/p1", "not a model's address"),
        (f"{SERVER}/projects/../models/m1", "not a model's address"),
        ("https://[", "not a model's address"),
        ("/projects/p1/models/m1", "not a model's address"),
    ],
)
def test_any_other_address_is_refused_with_the_reason(url, why):
    with pytest.raises(BadInput, match=why):
        parse_address(url, SERVER)
