"""What some tests need beyond Python. They skip without it, except in CI, which must have it."""

import importlib.util
import os
import shutil
from pathlib import Path

import pytest

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def need(found, what):
    if found:
        return found
    if os.environ.get("CI"):
        pytest.fail(f"CI must provide {what}")
    pytest.skip(f"needs {what}")


def shared(path):
    """A real sample, which is kept beside the project and not in it."""
    need((SHARED_DATA / path).exists(), f"the sample ../shared/data/{path}")
    return SHARED_DATA / path


def program(name):
    return need(shutil.which(name), f"{name} on the PATH")


def extra(name):
    module = {"ifc": "ifcopenshell", "scan": "laspy"}[name]
    need(importlib.util.find_spec(module), f"the {name} extra")
