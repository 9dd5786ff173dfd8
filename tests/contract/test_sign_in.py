import httpx
import pytest

CALLBACK = "http://127.0.0.1:8000/auth/callback"  # only ever read from a redirect, never called


@pytest.fixture
def app(server, login):
    author = server.account(login.web_token)
    details = {"name": "Wythe contract", "description": "Tests", "redirectUrl": CALLBACK}
    create = "mutation($a: AppCreateInput!) { appCreate(app: $a) }"
    made = author.data(create, a=details | {"scopes": ["profile:read"]})["appCreate"]
    secret = author.data("query($a: String!) { app(id: $a) { secret } }", a=made)["app"]["secret"]
    yield {"appId": made, "appSecret": secret}
    author.data("mutation($a: String!) { appDelete(appId: $a) }", a=made)


@pytest.fixture
def exchange(server, login, app):
    """What the app sends for a token, once the second user has agreed."""
    address = httpx.URL(login.consent(server.http, app["appId"], "challenge").headers["location"])
    assert (address.copy_with(query=None), list(address.params)) == (CALLBACK, ["access_code"])
    return app | {"accessCode": address.params["access_code"], "challenge": "challenge"}


def test_a_code_gives_the_users_token_once(server, exchange):
    token = server.http.post("/auth/token", json=exchange).json()["token"]
    assert server.account(token).id == server.other.id
    again = server.http.post("/auth/token", json=exchange)
    assert (again.status_code, list(again.json())) == (401, ["err"])


@pytest.mark.parametrize("wrong", ["challenge", "appSecret"])
def test_the_challenge_and_the_secret_must_match(server, exchange, wrong):
    assert server.http.post("/auth/token", json=exchange | {wrong: "other"}).status_code == 401


def test_logging_out_revokes_the_pair(server, app, exchange):
    pair = server.http.post("/auth/token", json=exchange).json()
    refresh = app | {"refreshToken": pair["refreshToken"]}
    assert server.http.post("/auth/token", json=refresh).json()["token"] != pair["token"]
    assert server.http.post("/auth/logout", json=pair).status_code == 200
    assert server.account(pair["token"]).ask("{ activeUser { id } }").status_code == 403
    assert server.http.post("/auth/token", json=refresh).status_code == 401
