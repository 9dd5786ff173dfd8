from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import httpx
import pytest

from connector.sandbox.server import Sandbox
from connector.speckle import projects, webhooks
from connector.speckle.client import Speckle
from connector.speckle.people import Role, get_person, get_role
from models.errors import NotFound, NotSignedIn, Unavailable
from tests.sandbox.receiver import Receiver

ROOT = "a" * 32


class Office:
    def __init__(self, sandbox):
        self.user = sandbox.add_user("Architect")
        self.project = sandbox.add_project(self.user, "House")
        self.model = sandbox.add_model(self.project, "architecture")
        self.speckle = Speckle(sandbox.url, self.user.token)
        sandbox.add_objects(self.project, [{"id": ROOT, "data": list(range(500))}])

    def commit(self):
        return projects.create_version(self.speckle, self.project, self.model, ROOT, message="")


@pytest.fixture
def office(sandbox):
    office = Office(sandbox)
    yield office
    office.speckle.close()


@pytest.fixture
def receiver(office):
    with Receiver() as receiver:
        webhooks.register_hook(office.speckle, office.project, receiver.url, "secret")
        yield receiver


def announced(sandbox):
    return [webhooks.read_commit(each.body).version_id for each in sandbox.webhooks.wait()]


@pytest.mark.parametrize("after", [False, True])
def test_a_request_fails_before_or_after_its_effect(sandbox, office, after):
    sandbox.faults.fail("versionMutations", 502, after=after)
    with pytest.raises(Unavailable):
        office.commit()
    assert len(sandbox.versions(office.project, "architecture")) == after
    assert office.commit()


def test_a_fault_skips_strikes_and_ends(sandbox):
    sandbox.faults.fail("GET /$", 429, skip=1, times=2)
    with httpx.Client() as http:
        replies = [http.get(sandbox.url) for _ in range(4)]
    assert [reply.status_code for reply in replies] == [200, 429, 429, 200]
    assert 0 < float(replies[1].headers["Retry-After"]) < 1
    assert (sandbox.faults.count("GET /"), sandbox.faults.count("POST")) == (4, 0)


def test_a_stream_is_cut_after_its_status(sandbox, office):
    sandbox.faults.cut("GET /objects")
    path = f"/objects/{office.project}/{ROOT}"
    with pytest.raises(Unavailable), office.speckle.stream("GET", path) as reply:
        assert reply.status_code == 200
        reply.read()
    assert office.speckle.request("GET", path).json()[0]["id"] == ROOT


@pytest.mark.parametrize("after", [False, True])
def test_a_held_request_waits_while_others_pass(sandbox, office, after):
    held = sandbox.faults.hold("versionMutations", after=after)
    with ThreadPoolExecutor() as pool:
        commit = pool.submit(office.commit)
        held.wait()
        assert len(projects.get_model(office.speckle, office.project, office.model).newest) == after
        assert not commit.done()
        held.release()
        assert commit.result() == sandbox.versions(office.project, "architecture")[0].id


def test_deliveries_are_dropped_or_repeated(sandbox, office, receiver):
    sandbox.webhooks.copies = 0
    office.commit()
    sandbox.webhooks.copies = 2
    assert [office.commit()] * 2 == announced(sandbox)


def test_held_deliveries_can_arrive_out_of_order(sandbox, office, receiver):
    sandbox.webhooks.hold()
    made = [office.commit(), office.commit()]
    assert announced(sandbox) == []
    sandbox.webhooks.release(newest_first=True)
    assert announced(sandbox) == made[::-1]


def test_a_refused_delivery_is_tried_once(sandbox, office, receiver):
    receiver.status = 503
    office.commit()
    assert [each.status for each in sandbox.webhooks.wait()] == [503]
    assert receiver.received.qsize() == 1


def test_a_hook_that_is_no_address_holds_nothing_up(sandbox, office, receiver):
    webhooks.register_hook(office.speckle, office.project, "not a url", "secret")
    office.commit()
    assert [each.status for each in sandbox.webhooks.wait()] == [202, None]


def test_the_cursor_skips_ties(sandbox, office):
    moment = datetime(2027, 1, 4, tzinfo=UTC)
    for _ in range(30):
        sandbox.add_version(office.project, office.model, ROOT, created_at=moment)
    query = """query($p: String!, $c: String) {
        project(id: $p) { versions(cursor: $c) { cursor items { id } } } }"""
    first = office.speckle.graphql(query, {"p": office.project})["project"]["versions"]
    second = office.speckle.graphql(query, {"p": office.project, "c": first["cursor"]})
    assert (len(first["items"]), second["project"]["versions"]["items"]) == (25, [])


def test_concurrent_commits_are_all_kept_and_announced(sandbox, office, receiver):
    with ThreadPoolExecutor(8) as pool:
        made = set(pool.map(lambda _: office.commit(), range(24)))
    assert {version.id for version in sandbox.versions(office.project, "architecture")} == made
    assert sorted(announced(sandbox)) == sorted(made)


def test_access_through_a_workspace_shows_no_role(sandbox, office):
    colleague = sandbox.add_user("Colleague")
    speckle = office.speckle.as_user(colleague.token)
    sandbox.set_role(office.project, colleague, "contributor", through_workspace=True)
    reply = speckle.graphql(f'{{ project(id: "{office.project}") {{ role }} }}')
    assert reply == {"project": {"role": None}}
    assert get_role(speckle, office.project) == Role.CONTRIBUTOR
    sandbox.set_role(office.project, colleague, None, through_workspace=True)
    assert get_role(speckle, office.project) is None


def test_a_revoked_token_is_refused(sandbox, office):
    sandbox.revoke_token(office.user.token)
    with pytest.raises(NotSignedIn):
        get_person(office.speckle)


def test_without_bundles_it_is_like_the_open_source_server():
    with Sandbox(bundles=False) as sandbox:
        office = Office(sandbox)
        query = "mutation { projectMutations { modelIngestionMutations { __typename } } }"
        assert httpx.post(f"{sandbox.url}/graphql", json={"query": query}).status_code == 400
        with pytest.raises(NotFound):
            path = f"/api/v2/projects/{office.project}/modelingestion/0/uploads/sign"
            office.speckle.request("POST", path)
        office.speckle.close()
