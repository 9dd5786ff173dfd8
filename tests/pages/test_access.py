"""Every page and form, tried by everyone who should get nothing from it."""

import importlib
import pkgutil
import re

import pytest
from fastapi import FastAPI
from sqlalchemy import select

from api.pages import routes
from service.tables import BrowserSession, Row, Sign, Watch

SECRETS = ("Harbour House", "architecture", "Gipsvæg", "DKK")
OPEN_TO_ALL = {"/sign-in", "/sign-in/speckle", "/auth/callback", "/sign-out", "/api"}


def all_routes():
    listing = FastAPI()
    for module in pkgutil.iter_modules(routes.__path__):
        listing.include_router(importlib.import_module(f"{routes.__name__}.{module.name}").router)
    paths = listing.openapi()["paths"]
    return [(method.upper(), path) for path, methods in paths.items() for method in methods]


@pytest.fixture
def calls(team, wythe, watched):
    """Method and address of all that belongs to a project, with real ids where there are any."""
    job = wythe.settled(team.owner, 1)[0]
    upload = {"file": ("architecture.csv", b"Gipsv\xc3\xa6g")}
    file = wythe.ok(team.owner, "POST", f"projects/{team.project}/files", files=upload)
    known = {
        "project": team.project,
        "model_id": job["model_id"],
        "job_id": job["id"],
        "file_id": file["id"],
        "name": "office",
        "action": "accept",
    }
    return [
        (method, re.sub(r"\{(\w+)\}", lambda part: known.get(part[1], "1"), path))
        for method, path in all_routes()
        if "{project}" in path
    ]


def stored(wythe):
    """All rows, but for those that change by themselves."""
    restless = {BrowserSession.__table__, Sign.__table__}
    with wythe.service.transaction() as session:
        return [
            session.execute(
                select(*(one for one in table.c if one is not Watch.__table__.c.poll_at))
            ).all()
            for table in Row.metadata.sorted_tables
            if table not in restless
        ]


def send(visitor, method, path, proof):
    return visitor.request(method, path, data={"proof": proof} if method == "POST" else None)


def test_only_known_pages_lie_outside_a_project():
    assert {path for _, path in all_routes() if "{project}" not in path} <= OPEN_TO_ALL | {"/"}


def test_strangers_see_and_change_nothing(team, wythe, visit, calls):
    neighbour = team.sandbox.add_user("Neighbour")
    theirs = team.sandbox.add_project(neighbour, "Next door")
    team.sandbox.set_role(theirs, team.wythe, "contributor")
    before = stored(wythe)

    def try_all(visitor, project=team.project):
        proof = visitor.proof()
        for method, path in calls:
            answer = send(visitor, method, path.replace(team.project, project), proof)
            assert not any(secret in answer.text for secret in SECRETS), path
            assert answer.status_code < 500, path
            if project == team.project:
                assert answer.status_code == 404 or answer.url.path == "/sign-in", path

    for user in (None, team.outsider, neighbour):
        try_all(visit(user))
    team.sandbox.state.projects[team.project].visibility = "PUBLIC"
    try_all(visit(team.outsider))
    assert stored(wythe) == before
    try_all(visit(neighbour), theirs)  # our ids under their own project


def test_a_reviewer_is_offered_no_form_and_can_send_none(team, wythe, visit, calls):
    reviewer, before = visit(team.reviewer), stored(wythe)
    proof = reviewer.proof()
    for method, path in calls:
        answer = send(reviewer, method, path, proof)
        if method == "POST":
            assert answer.status_code == 403, path
        else:
            assert answer.status_code < 500, path
            offered = re.findall(r'<form method="post" action="(.*?)"', answer.text)
            assert set(offered) <= {"/sign-out"} or "<fieldset disabled" in answer.text, path
    assert stored(wythe) == before


def test_a_contributor_cannot_manage_the_watch(team, visit, watched):
    contributor = visit(team.contributor)
    for form in ("watch", "settings", "baseline", "webhook", "stop"):
        assert contributor.submit(f"{watched}/{form}").status_code == 403
    pages = "".join(
        contributor.read(f"{watched}/{one}") for one in ("settings", "versions", "setup")
    )
    assert not re.search("Save settings|Stop watching|Pin as baseline|for the watch", pages)


def test_no_form_is_taken_from_another_site(team, wythe, visit, calls):
    owner, before = visit(team.owner), stored(wythe)
    own, other = owner.proof(), visit(team.contributor).proof()
    forms = [path for method, path in calls if method == "POST"] + ["/sign-in", "/sign-out"]
    for path in forms:
        for proof, site in (("", "same-origin"), (other, "same-origin"), (own, "same-site")):
            answer = owner.post(path, data={"proof": proof}, headers={"Sec-Fetch-Site": site})
            assert answer.status_code == 403, path
    assert stored(wythe) == before


def test_only_someone_who_is_signed_in_may_send_a_large_form(team, visit, watched):
    form, large = f"{watched}/coded-ifc", {"file": ("a.txt", b"x" * 3_000_000)}
    assert "Upload the IFC file" in visit(team.owner).submit(form, files=large).text
    assert visit(None).submit(form, files={"file": ("a.ifc", b"x")}).url.path == "/sign-in"
