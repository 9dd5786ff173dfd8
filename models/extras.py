"""The libraries of the `ifc` and `scan` extras, which a base install lacks."""

import importlib
import sys
from typing import Any

from models.errors import BadInput


def library(name: str) -> Any:
    """One of the scan extra's."""
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise BadInput(
            f"This needs {name.partition('.')[0]}, which is part of Wythe's scan extra. "
            f"Add it with: {install_command('scan')}"
        ) from error


def install_command(extra: str) -> str:
    """Names the extra's own packages: Wythe is on no index, and its source may be gone."""
    from importlib.metadata import requires

    declared = (line.partition(";") for line in requires("wythe") or [])
    packages = [f'"{package}"' for package, _, marker in declared if f"'{extra}'" in marker]
    # The `pip` on the path may be another environment's. Quoted only where it must be, since
    # PowerShell then wants an `&` in front.
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    return f"{python} -m pip install {' '.join(packages)}"
