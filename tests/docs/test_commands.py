"""Every `wythe` command that a page shows in a `sh` block works, in the page's order."""

import json
import os
import re
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import pytest
from typer.testing import CliRunner

from cli.main import build_app
from connector.sandbox.building import generate
from tests.docs import files
from tests.docs.manual import PAGES, commands
from tests.service.fixtures import ROOT, until

OUTPUTS = ("--out", "--plot", "--heat-map")
# What keeps these to the test, and what they say once they are up.
FOR_EVER = {
    "serve": (["--port", "0"], "Wythe is at"),
    "demo": (["--port", "0", "--no-browser"], "Stop with Ctrl-C"),
}


class Reader:
    """Types a page's commands, and does by hand what the page asks for between them."""

    def __init__(self, team, running):
        self.team, self.running = team, running

    def follow(self, words):
        for before, word in pairwise(words):
            if before not in OUTPUTS:
                files.provide(Path(word))
        arguments = [self.own(word) for word in words]
        if words[0] in FOR_EVER and "--once" not in words:
            self.running.enter_context(started(*arguments))
        elif words[0] == "restore":
            run(*arguments, env={"WYTHE_HOME": str(Path("empty home").resolve())})
        else:
            run(*arguments)
        if words[:2] == ["rates", "template"]:
            files.fill_in_template(Path(words[words.index("--out") + 1]))

    def own(self, word):
        """What the reader would put in a placeholder's place."""
        if word == "URL" or re.match(r"https://.*/models/", word):
            return self.url
        if word in ("P", "PROJECT", "PROJECT_ID") or re.match(r"https://.*/projects/", word):
            return f"{self.team.sandbox.url}/projects/" * ("/" in word) + self.team.project
        return self.estimate_id if word == "ESTIMATE_ID" else word

    @cached_property
    def url(self):
        if any(Path().glob("*.laz")):  # a model to check the scan against
            from tests.checking.site import publish_flat

            publish_flat(self.team)
        else:
            self.team.publish(generate(walls=12))
        return self.team.url()

    @cached_property
    def estimate_id(self):
        files.provide(Path("rates.csv"))
        printed = run("enrich", self.url, "--rates", "rates.csv", "--json")
        return json.loads(printed)["job_id"]


def run(*arguments, env=None):
    result = CliRunner().invoke(build_app(), arguments, env=env)
    assert result.exit_code == 0, (
        f"wythe {' '.join(arguments)}: {result.exception!r}{result.output}"
    )
    return result.stdout


@contextmanager
def started(command, *arguments):
    """As in a second terminal: it runs until the page ends, and must then stop cleanly."""
    options, is_up = FOR_EVER[command]
    log = Path(f"{command}.log")
    with log.open("wb") as output:
        process = subprocess.Popen(
            [sys.executable, "-m", "cli", command, *arguments, *options],
            env=os.environ | {"PYTHONPATH": str(ROOT), "PYTHONIOENCODING": "utf-8"},
            stdout=output,
            stderr=output,
        )
    try:
        until(lambda: is_up in log.read_text("utf-8") or process.poll() is not None, command)
        assert process.poll() is None, log.read_text("utf-8")
        yield
    finally:
        process.terminate()
        process.wait()
    assert "Traceback" not in log.read_text("utf-8")


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=str)
def test_the_commands_of_a_page_work(page, team, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with ExitStack() as running:
        reader = Reader(team, running)
        for words in commands(page):
            reader.follow(words)


def test_no_command_hides_in_a_block_without_a_language():
    assert [(page, words) for page in PAGES for words in commands(page, language="")] == []
