import json

import pytest

from tests.contract.servers import lines, object_id


def closure(owner, project, root):
    return lines(owner.request("GET", f"/objects/{project}/{root}", {"Accept": "text/plain"}))


def test_unknown_ids_are_dropped_and_the_rest_come_sorted_once(owner, project):
    first, second = sorted([object_id(), object_id()])
    assert owner.upload(project, [{"id": first}, {"id": second}]).status_code == 201
    asked = [second, object_id(), first, second]
    for reply in owner.get_objects(project, asked), owner.object_stream(project, asked):
        assert reply.headers["content-encoding"] == "gzip"
        assert lines(reply) == [(first, {"id": first}), (second, {"id": second})]


def test_lines_come_only_to_those_who_accept_exactly_plain_text(owner, project):
    key = object_id()
    owner.upload(project, [{"id": key}])
    path, form = f"/api/getobjects/{project}", {"objects": json.dumps([key])}
    reply = owner.request("POST", path, {"Accept": "text/plain, */*"}, data=form)
    assert reply.json() == [{"id": key}]
    assert owner.get_objects(project, [object_id()]).text == ""


def test_a_missing_root_is_404(owner, project):
    for end in ("", "/single"):
        assert owner.request("GET", f"/objects/{project}/{object_id()}{end}").status_code == 404


def test_the_first_write_wins(owner, project):
    key = object_id()
    owner.upload(project, [{"id": key, "v": "first"}])
    assert owner.upload(project, [{"id": key, "v": "second"}]).status_code == 201
    assert lines(owner.get_objects(project, [key]))[0][1]["v"] == "first"


def test_a_hash_replaces_the_id(owner, project):
    key, other = object_id(), object_id()
    owner.upload(project, [{"id": key, "hash": other}])
    assert owner.diff(project, [key, other]).json() == {key: False, other: True}
    assert lines(owner.get_objects(project, [other])) == [(other, {"id": other, "hash": other})]


def test_objects_belong_to_one_project(server, owner, project):
    key = object_id()
    owner.upload(project, [{"id": key}])
    assert owner.diff(server.create_project(), [key]).json() == {key: False}


def test_stored_text_is_normalised(owner, project):
    key = "z" * 32
    sent = """[{"id": "KEY", "whole": 3.0, "zero": -0.0, "long": 9007199254740993,
        "b": {"Tegl (0)": 0.5, "Gips (1)": 2, "Uld (2)": [1.0]}, "s": "\\u00fc\\u2028 1.0,"}]"""
    owner.upload(project, sent.replace("KEY", key))
    assert owner.get_objects(project, [key]).text == (
        f'{key}\t{{"b": {{"Uld (2)": [1], "Gips (1)": 2, "Tegl (0)": 0.5}}, "s": "ü\u2028 1.0,", '
        f'"id": "{key}", "long": 9007199254740992, "zero": 0, "whole": 3}}\n'
    )


def test_keys_are_ordered_by_their_length_in_bytes(owner, project):
    key = object_id()
    owner.upload(project, [{"id": key, "ææ": 1, "abc": 2}])
    assert list(lines(owner.get_objects(project, [key]))[0][1]) == ["id", "abc", "ææ"]


def test_only_a_root_loses_its_children_count(owner, project):
    key = object_id()
    owner.upload(project, [{"id": key, "totalChildrenCount": 7}])
    single = owner.request("GET", f"/objects/{project}/{key}/single")
    assert single.json() == closure(owner, project, key)[0][1]
    assert single.json()["totalChildrenCount"] is None
    assert lines(owner.get_objects(project, [key]))[0][1]["totalChildrenCount"] == 7


@pytest.mark.parametrize(
    "odd",
    ['{"id": "short"}', '{"v": NaN}', '{"v": "a\\u0000b"}', '{"v": "\\ud800"}', "nope"],
    ids=["short id", "NaN", "NUL", "half a character", "no JSON"],
)
def test_one_bad_object_refuses_its_whole_part(owner, project, odd):
    key = object_id()
    assert owner.upload(project, f'[{{"id": "{key}"}}, {odd}]').status_code == 400
    assert owner.diff(project, [key]).json() == {key: False}


def test_the_closure_is_trusted(owner, project):
    root, child, unlisted, absent = (object_id() for _ in range(4))
    objects = [
        {"id": root, "__closure": {child: 1, absent: 1}},
        {"id": child, "__closure": {unlisted: 1}},
        {"id": unlisted},
    ]
    owner.upload(project, objects)
    assert [key for key, _ in closure(owner, project, root)] == [root, child]


def test_children_repeat_for_each_project_that_holds_the_root(server, owner, project):
    root, child = object_id(), object_id()
    for each in (project, server.create_project()):
        owner.upload(each, [{"id": root, "__closure": {child: 1}}, {"id": child}])
    assert [key for key, _ in closure(owner, project, root)] == [root, child, child]


def test_a_mask_trims_fields(owner, project):
    key = object_id()
    owner.upload(project, [{"id": key, "data": [1], "p": {"a": 1, "b": {"c": 2, "d": 3}}}])
    kept = owner.object_stream(project, [key], include=["p.b.c", "absent", "p.a.x"])
    assert lines(kept) == [(key, {"p": {"b": {"c": 2}}})]
    rest = owner.object_stream(project, [key], exclude=["data", "p.b.c", "absent.x"])
    assert lines(rest) == [(key, {"id": key, "p": {"a": 1, "b": {"d": 3}}})]


def test_malformed_requests_are_400(owner, project):
    ids = [object_id()]
    replies = [
        owner.object_stream(project, []),
        owner.object_stream(project, ids, include=["id"], exclude=["id"]),
        owner.request("POST", f"/api/diff/{project}", json={"objects": ids}),
        owner.request("POST", f"/api/getobjects/{project}", json={"objects": ids}),
        owner.request("POST", f"/objects/{project}", json=[{"id": ids[0]}]),
        owner.request("POST", f"/objects/{project}", files={"a": ("a", b"[]", "image/png")}),
    ]
    assert [reply.status_code for reply in replies] == [400] * 6


def test_many_ids_fit_in_one_request(owner, project):
    ids = [object_id() for _ in range(40_000)]
    owner.upload(project, [{"id": ids[-1]}])
    assert len(lines(owner.get_objects(project, ids))) == 1
    assert sum(owner.diff(project, ids).json().values()) == 1


def test_an_empty_list_of_ids_is_answered(owner, project):
    assert owner.diff(project, []).json() == {}
    assert owner.get_objects(project, []).text == ""
