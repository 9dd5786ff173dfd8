import os
import subprocess
import sys

from tests.pages.fixtures import Visitor
from tests.service.fixtures import ROOT


def test_the_demos_link_opens_signed_in_with_something_on_each_page(tmp_path):
    environment = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONIOENCODING": "utf-8"}
    environment |= dict.fromkeys(("TMPDIR", "TEMP"), str(tmp_path))
    command = [sys.executable, "-m", "cli", "demo", "--no-browser"]
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, encoding="utf-8"
    ) as demo:
        try:
            link = next(line.split()[1] for line in demo.stdout if line.startswith("Open "))
            with Visitor(link.partition("/sign-in")[0]) as visitor:
                overview = visitor.get(link)
                assert "Since the baseline" in overview.text
                assert "Decided (2)" in visitor.read(f"{overview.url.path}/review")
                assert "Resized" in visitor.read(f"{overview.url.path}/change")
                project = overview.url.path.partition("/models")[0]
                for page in ("rate-books", "classifiers", "training", "code-lists", "forecasts"):
                    assert "invented" in visitor.read(f"{project}/{page}")
        finally:
            demo.terminate()
