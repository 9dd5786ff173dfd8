import shlex
import sys
import tomllib
from pathlib import Path

import pytest

from models.extras import install_command


@pytest.mark.parametrize("extra", ["ifc", "scan"])
def test_an_extra_is_added_to_the_running_python_without_the_source(extra, monkeypatch):
    monkeypatch.setattr(sys, "executable", "/my tools/python")
    project = (Path(__file__).parents[1] / "pyproject.toml").read_text(encoding="utf-8")
    packages = tomllib.loads(project)["project"]["optional-dependencies"][extra]

    command = shlex.split(install_command(extra))

    assert command == ["/my tools/python", "-m", "pip", "install", *packages]
