from datetime import timedelta

import httpx
import pytest
from sqlalchemy import select, update

from api.server import listen, serving
from service.runtime import Service
from service.settings import Settings
from service.tables import BrowserSession, now
from tests.pages.fixtures import Visitor
from tests.service.fixtures import running, until


@pytest.fixture
def with_app(team):
    """The address of a Wythe that is registered as an app in Speckle."""
    with listen("127.0.0.1", 0) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        app = team.sandbox.add_app(f"{url}/auth/callback")
        team.sandbox.state.signed_in = team.contributor
        settings = Settings(speckle_app_id=app.id, speckle_app_secret=app.secret)
        with Service(settings) as service, serving(service, listener):
            yield url


def test_sign_in_with_speckle_leads_to_the_page_that_was_wanted(team, with_app):
    wanted = f"/projects/{team.project}/jobs?state=failed"
    with Visitor(with_app) as visitor:
        page = visitor.get(wanted)
        assert "Sign in with Speckle" in page.text
        page = visitor.get("/sign-in/speckle", params=page.url.params)
        assert page.url.raw_path.decode() == wanted
        assert "Contributor" in page.text


def test_signing_out_revokes_the_token_that_speckle_gave(team, with_app):
    before = set(team.sandbox.state.tokens)
    with Visitor(with_app) as visitor:
        visitor.get("/sign-in/speckle")
        assert set(team.sandbox.state.tokens) > before
        visitor.submit("/sign-out")
    assert set(team.sandbox.state.tokens) == before


def test_a_sign_in_cannot_be_finished_in_another_browser(with_app):
    with Visitor(with_app) as first, Visitor(with_app) as second:
        consent = first.get("/sign-in/speckle", follow_redirects=False).headers["location"]
        callback = httpx.get(consent).headers["location"]
        assert "another browser" in second.get(callback).text
        second.get("/sign-in/speckle", follow_redirects=False)  # now with a challenge of its own
        assert "did not confirm" in second.get(callback).text
        assert second.get("/").url.path == "/sign-in"


def test_with_an_app_a_refusal_is_explained_and_tokens_are_not_taken(team, with_app):
    with Visitor(with_app) as visitor:
        assert "did not give Wythe access" in visitor.get("/auth/callback?denied=true").text
        visitor.get("/sign-in/speckle")
        assert visitor.submit("/sign-in", token=team.owner.token).status_code == 422


def test_the_token_is_in_no_page_cookie_or_row(team, wythe, visit):
    visitor = visit(None)
    refused = visitor.submit("/sign-in", token="mistyped-token")
    assert "does not accept that token" in refused.text
    assert "mistyped-token" not in refused.text
    before = visitor.cookies["wythe_session"]

    page = visitor.submit("/sign-in", token=f" {team.owner.token}\n")
    cookie, key = page.history[0].headers["set-cookie"], visitor.cookies["wythe_session"]
    with wythe.service.transaction() as session:
        row = str(session.execute(select(BrowserSession.__table__)).one())
    assert team.owner.token not in page.text + cookie + row
    assert key != before
    assert key not in row + page.text
    assert "HttpOnly" in cookie
    assert "SameSite=lax" in cookie


def test_behind_an_https_proxy_the_cookie_is_secure(visit):
    page = visit(None).get("/sign-in", headers={"X-Forwarded-Proto": "https"})
    assert page.headers["set-cookie"].startswith("__Host-wythe_session=")
    assert "Secure" in page.headers["set-cookie"]
    assert "default-src 'none'" in page.headers["content-security-policy"]


def test_sign_in_leads_to_no_other_site(team, visit):
    visitor = visit(None)
    for wanted in (
        "//x.example",
        "https://x.example",
        "/\\x.example",
        "/\t/x.example",
        "x.example",
    ):
        proof = visitor.proof()
        fields = {"proof": proof, "token": team.owner.token, "next": wanted}
        answer = visitor.post("/sign-in", data=fields, follow_redirects=False)
        assert answer.headers["location"] == "/"


def test_a_session_ends_with_sign_out_and_with_time(team, wythe, visit):
    leaver, stayer = visit(team.owner), visit(team.owner)
    key = leaver.cookies["wythe_session"]
    leaver.submit("/sign-out")
    assert httpx.get(wythe.url, headers={"Cookie": f"wythe_session={key}"}).status_code == 401
    assert "Harbour House" in stayer.read("/")  # a personal token is not revoked
    with wythe.service.transaction() as session:
        session.execute(update(BrowserSession).values(expires_at=now() - timedelta(seconds=1)))
    assert stayer.get("/").url.path == "/sign-in"


def test_losing_a_role_or_a_token_in_speckle_takes_effect(team):
    with running(role_s=0.2) as wythe, Visitor(wythe.url) as visitor:
        visitor.submit("/sign-in", token=team.contributor.token)
        page = f"/projects/{team.project}"
        visitor.read(page)
        team.sandbox.set_role(team.project, team.contributor, None)
        until(lambda: visitor.get(page).status_code == 404)
        team.sandbox.revoke_token(team.contributor.token)
        until(lambda: visitor.get("/").url.path == "/sign-in")
