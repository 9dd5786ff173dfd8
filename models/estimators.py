"""scikit-learn's estimators as bytes, without pickle."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

from models.errors import Conflict

# scikit-learn supports no loading across versions.
_LIBRARIES = ("wythe", "scikit-learn", "skops", "numpy", "scipy")


def libraries() -> dict[str, str]:
    return {name: version(name) for name in _LIBRARIES}


def dump(estimator: Any) -> bytes:
    import skops.io

    return bytes(skops.io.dumps(estimator))


def load(content: bytes, trusted: Sequence[str]) -> Any:
    """skops builds the trusted types and its own safe ones, whatever else a file asks for."""
    import skops.io
    from skops.io.exceptions import UntrustedTypesFoundException

    try:
        return skops.io.loads(content, trusted=list(trusted))
    except UntrustedTypesFoundException:
        raise Conflict("The stored file holds code that Wythe does not write.") from None
