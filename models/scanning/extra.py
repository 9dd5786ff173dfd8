"""The libraries of the `scan` extra, which a base install lacks."""

import importlib
from typing import Any

from models.errors import BadInput


def library(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise BadInput(
            f"This needs {name.partition('.')[0]}, which is part of Wythe's scan extra. "
            'In Wythe\'s folder, add it with: pip install ".[scan]"'
        ) from error
