"""Every route, pages included, tried by everyone who should get nothing from it."""

import pytest
from sqlalchemy import select

from service.tables import BrowserSession, Row, Sign, Watch
from tests.api.projects import furnish
from tests.api.routes import REFERENCES, all_routes

SECRET = "Zygote"
OPEN_TO_ALL = {
    *("/healthz", "/readyz", "/api"),
    *("/sign-in", "/sign-in/speckle", "/auth/callback", "/sign-out"),
}
# They answer anyone who is signed in, with what is that person's own.
LISTS = {"GET /", "GET /api/v1/jobs", "GET /api/v1/watches"}
# They store nothing, and take POST only because they have a body.
READ_BY_POST = ("/forecasters/{name}/forecasts", "/forecasters/{name}/forecasts/workbook")


class Caller:
    """One person, with a token for the API and a session for the pages."""

    def __init__(self, visit, user):
        self.client = visit(user)
        self.proof = self.client.proof()
        self.token = {"Authorization": f"Bearer {user.token}"} if user else {}

    def send(self, route, ids, **extra):
        return self.client.request(
            route.method,
            route.address(ids),
            headers=self.token | {"Accept": "application/json"},
            follow_redirects=False,
            **route.request(ids, self.proof, **extra),
        )


@pytest.fixture
def ours(team, wythe):
    return furnish(team, wythe, team.project, team.owner, SECRET)


@pytest.fixture
def routes(wythe):
    return [route for route in all_routes(wythe.service) if route.path not in OPEN_TO_ALL]


def stored(wythe):
    """All rows, each as its project and its text, but for what changes by itself."""
    restless = {BrowserSession.__table__, Sign.__table__}
    with wythe.service.transaction() as session:
        return {
            (getattr(row, "project_id", None), f"{table.name} {row}")
            for table in Row.metadata.sorted_tables
            if table not in restless
            for row in session.execute(
                select(*(one for one in table.c if one is not Watch.__table__.c.poll_at))
            )
        }


def tells_nothing(answer):
    return answer.status_code < 500 and SECRET not in answer.text and "Harbour" not in answer.text


def test_strangers_and_reviewers_get_only_what_is_theirs(team, wythe, visit, ours, routes):
    before = stored(wythe)
    for user, visibility in (
        (None, "PRIVATE"),
        *((team.outsider, v) for v in ("PRIVATE", "PUBLIC")),
    ):
        team.sandbox.state.projects[team.project].visibility = visibility
        caller = Caller(visit, user)
        for route in routes:
            answer = caller.send(route, ours)
            assert tells_nothing(answer), route
            if not (user and str(route) in LISTS):
                assert answer.status_code in (401, 403, 404), f"{route}: {answer.text}"
    team.sandbox.state.projects[team.project].visibility = "PRIVATE"

    reviewer, seen = Caller(visit, team.reviewer), 0
    for route in routes:
        answer = reviewer.send(route, ours)
        seen += SECRET in answer.text
        if route.method == "GET" or route.path.endswith(READ_BY_POST):
            assert answer.status_code < 500, route
        else:
            assert answer.status_code in (401, 403), f"{route}: {answer.text}"
    assert seen > 20  # so the ids were good, and the strangers were refused for who they are
    assert stored(wythe) == before


def test_a_member_of_another_project_cannot_use_our_ids(team, wythe, visit, ours, routes):
    neighbour = team.sandbox.add_user("Neighbour")
    project = team.sandbox.add_project(neighbour, "Next door")
    team.sandbox.set_role(project, team.wythe, "contributor")
    theirs = furnish(team, wythe, project, neighbour, "Plain")
    before, caller = stored(wythe), Caller(visit, neighbour)
    enriched = team.enriched(f"{SECRET} model")

    for route in routes:
        assert tells_nothing(caller.send(route, ours)), route
        assert tells_nothing(caller.send(route, ours | {"project": project})), route
        for key, names in REFERENCES.items():  # their own address, and one thing of ours in it
            for name in route.takes.intersection(names):
                answer = caller.send(route, theirs, **{name: ours[key]})
                assert tells_nothing(answer), f"{route} with our {name}"

    wythe.settled(neighbour, 0)
    after = stored(wythe)
    assert not [row for of, row in before - after if of is None and team.project in row]
    assert not [row[:500] for of, row in before ^ after if of == team.project or SECRET in row]
    assert team.enriched(f"{SECRET} model") == enriched


def test_no_route_takes_a_request_from_another_site(team, wythe, visit, ours):
    owner, before = Caller(visit, team.owner), stored(wythe)
    owner.token = {}  # another site can make the browser send its cookies, and nothing more
    own, other = owner.proof, visit(team.contributor).proof()
    routes = all_routes(wythe.service)
    for route in routes:
        if route.is_api or route.method != "GET":
            for owner.proof, site in (("", ""), (other, "same-origin"), (own, "cross-site")):
                owner.client.headers["Sec-Fetch-Site"] = site or "same-origin"
                assert owner.send(route, ours).status_code in (401, 403, 404), route
    owner.client.headers["Sec-Fetch-Site"] = "cross-site"
    for route in routes:
        if route.method == "GET" and route.path not in OPEN_TO_ALL:  # a link must change nothing
            assert owner.send(route, ours).status_code < 500, route
    assert stored(wythe) == before


def test_the_owner_can_send_the_schemas_own_examples(team, wythe, visit, ours, routes):
    owner = Caller(visit, team.owner)
    for route in routes:
        answer = owner.send(route, ours)
        assert answer.status_code < 500, route
        if route.is_api and answer.is_error:
            message = answer.json()["error"]["message"]
            assert not message.startswith(("body", "query", "path")), f"{route}: {message}"
