"""Visitors of a running Wythe: `visit` without a browser, and `browse` in Chromium."""

import re
import shutil
from contextlib import ExitStack

import httpx
import pytest

from connector.sandbox.building import generate
from tests.needs import need

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


class Visitor(httpx.Client):
    """A browser without scripts. It follows redirects and keeps its cookies."""

    def __init__(self, url):
        headers = {"Accept": "text/html"}
        super().__init__(base_url=url, headers=headers, follow_redirects=True, timeout=120)

    def proof(self):
        return re.search(r'name="proof" value="(\w+)"', self.get("/").text)[1]

    def submit(self, path, files=None, **fields):
        return self.post(path, data={"proof": self.proof()} | fields, files=files)

    def read(self, path, **query):
        response = self.get(path, params=query or None)
        assert response.status_code == 200, response.text
        return response.text


@pytest.fixture
def visit(wythe):
    """`visit(user)` is signed in; `visit(None)` is not."""
    with ExitStack() as opened:

        def signed_in(user):
            visitor = opened.enter_context(Visitor(wythe.url))
            if user:
                assert visitor.submit("/sign-in", token=user.token).url.path == "/"
            return visitor

        yield signed_in


@pytest.fixture(scope="module")
def chromium():
    from playwright.sync_api import expect, sync_playwright

    path = need(shutil.which("chromium") or shutil.which("chrome"), "Chromium on the PATH")
    expect.set_options(timeout=90_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def browse(chromium, wythe):
    """`browse(user)` is a Playwright page. A script error or a call to another host fails."""
    faults, contexts = [], []

    def note_request(request):
        if not request.url.startswith((wythe.url, "data:")):
            faults.append(request.url)

    def note_message(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def signed_in(user):
        contexts.append(chromium.new_context(base_url=wythe.url))
        page = contexts[-1].new_page()
        page.set_default_timeout(90_000)
        page.on("pageerror", faults.append)
        page.on("request", note_request)
        page.on("console", note_message)
        page.goto("/")
        page.get_by_label("Personal Speckle token").fill(user.token)
        page.get_by_role("button", name="Sign in").click()
        page.get_by_role("heading", name="Projects").wait_for()
        return page

    yield signed_in
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def watched(team, wythe):
    """The address of a watched model's page, once a generated building has been priced."""
    rates = wythe.add_rates(team.project)
    version = team.publish(generate(walls=100))
    wythe.ok(team.owner, "POST", "watches", json={"url": team.url(), "rates": rates})
    wythe.settled(team.owner, 1)
    return f"/projects/{team.project}/models/{version.model_id}"
