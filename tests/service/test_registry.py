import io

import pytest
from sqlalchemy import update

from connector.speckle.people import Person, Role
from models.errors import BadInput, Conflict, Forbidden, NotFound
from service import files, registry
from service.access import Member, operator
from service.registry import Kind
from service.tables import Asset

US, KIND = operator("p"), Kind.CLASSIFIER


def add(service, content, member=US, name="office", **options):
    return registry.add_version(service, member, KIND, name, content, {}, **options)


def in_use(service, member=US):
    return registry.read_content(service, registry.get_version(service, member, KIND, "office").id)


def test_rolling_back_retraces_the_promotions(service):
    for content in (b"one", b"two"):
        add(service, content)
    add(service, b"never promoted", promote=False)
    add(service, b"four")
    assert [registry.roll_back(service, US, KIND, "office").number for _ in range(2)] == [2, 1]
    with pytest.raises(Conflict):
        registry.roll_back(service, US, KIND, "office")
    assert in_use(service) == b"one"


def test_the_same_content_makes_no_new_version(service):
    assert [add(service, content).number for content in (b"a", b"b", b"a")] == [1, 2, 1]
    assert in_use(service) == b"a"


def test_a_deleted_version_is_erased_and_its_number_is_not_used_again(service):
    add(service, b"one")
    second = add(service, b"two")
    registry.delete(service, US, KIND, "office", 2)
    with pytest.raises(Conflict, match="deleted"):
        registry.read_content(service, second.id)
    assert add(service, b"three").number == 3


def test_content_that_was_tampered_with_is_not_handed_out(service):
    add(service, b"one")
    with service.transaction() as session:
        session.execute(update(Asset).values(content=b"doctored"))
    with pytest.raises(Conflict, match="damaged"):
        in_use(service)


def test_a_version_stays_in_its_project_until_someone_who_publishes_in_both_lends_it(service):
    add(service, b"one")
    with pytest.raises(NotFound):
        in_use(service, operator("q"))
    with pytest.raises(Forbidden):
        registry.lend(service, US, Member("q", Person("r", "R"), Role.REVIEWER), KIND, "office")
    registry.lend(service, US, operator("q"), KIND, "office")
    assert in_use(service, operator("q")) == b"one"


@pytest.mark.parametrize("name", ["", " ", "a/b", "a\0b", "x" * 101])
def test_a_name_that_cannot_stand_in_an_address_is_refused(service, name):
    with pytest.raises(BadInput):
        add(service, b"one", name=name)


def test_a_file_of_several_parts_comes_back_whole_under_a_harmless_name(service):
    content = bytes(range(256)) * (files.PART_BYTES // 100)
    stored = files.store_file(service, US, r"..\..\Vægge: 1.csv", io.BytesIO(content))
    with files.on_disk(service, files.get_file(service, US, stored.id)) as path:
        assert (path.name, path.read_bytes() == content) == ("Vægge_ 1.csv", True)
    with pytest.raises(NotFound):
        files.get_file(service, operator("q"), stored.id)
