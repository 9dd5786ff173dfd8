import httpx

CALLBACK = "http://127.0.0.1:8000/auth/callback"  # only ever read from a redirect, never called


def test_the_sign_in_page_offers_every_user_and_a_refusal(sandbox):
    user, app = sandbox.add_user("Søren <b>"), sandbox.add_app(CALLBACK)
    page = httpx.get(f"{sandbox.url}/authn/verify/{app.id}/challenge").text
    assert f'<a href="?user={user.id}">Søren &lt;b&gt;</a>' in page
    assert f"{CALLBACK}?denied=true" in page
    assert user.token not in page


def test_a_browser_that_is_signed_in_is_sent_straight_back(sandbox):
    sandbox.state.signed_in = sandbox.add_user("Architect")
    reply = httpx.get(f"{sandbox.url}/authn/verify/{sandbox.add_app(CALLBACK).id}/challenge")
    assert reply.headers["location"].startswith(f"{CALLBACK}?access_code=")


def test_a_link_to_the_viewer_explains_itself(sandbox):
    assert "no viewer" in httpx.get(sandbox.model_url("0123456789", "abcdef0123@0000000000")).text
