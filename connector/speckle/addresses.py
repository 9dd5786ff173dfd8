"""A model's address, as it is copied from the browser."""

import re
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from models.errors import BadInput

ID = r"[0-9A-Za-z_-]{1,64}"
_PATH = re.compile(rf"/projects/({ID})/models/({ID})(?:@({ID}))?/?")
_DEFAULT_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True)
class Address:
    project_id: str
    model_id: str
    version_id: str | None = None

    def url(self, server: str) -> str:
        version = f"@{self.version_id}" if self.version_id else ""
        return f"{server}/projects/{self.project_id}/models/{self.model_id}{version}"


def is_id(text: str) -> bool:
    return re.fullmatch(ID, text) is not None


def parse_address(url: str, server: str) -> Address:
    """Refuses any other server, so that the token is never sent to one."""
    try:
        path = unquote(urlsplit(url.strip()).path)
        origin, ours = _origin(url.strip()), _origin(server)
    except ValueError:
        path, origin, ours = "", None, None
    match = _PATH.fullmatch(path)
    if origin != ours and origin and origin[1]:
        raise BadInput(f"That address is on another server. Wythe works with {server} only.")
    if "," in path:
        raise BadInput("That address shows several models. Open one and copy its address.")
    if not match or origin != ours:
        raise BadInput(
            f"That is not a model's address, which reads {server}/projects/PROJECT/models/MODEL."
        )
    return Address(*match.groups())


def _origin(url: str) -> tuple[str, str | None, int | None]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname, parts.port or _DEFAULT_PORTS.get(parts.scheme)
