"""Everything that the sandbox knows, in memory.

Requests are served one at a time by one event loop, so they need no lock. Its owner's thread may
add things meanwhile, which is why loops run over copies.
"""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

PERSONAL_SCOPES = ("streams:read", "streams:write", "profile:read", "profile:email", "users:read")


def new_id() -> str:
    return secrets.token_hex(5)


def new_token() -> str:
    return secrets.token_hex(21)


def timestamp(moment: datetime | None = None) -> str:
    """Speckle's spelling, in whole milliseconds. Such texts sort as their times do."""
    moment = (moment or datetime.now(UTC)).astimezone(UTC)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


@dataclass(kw_only=True, eq=False)
class Record:
    id: str = field(default_factory=new_id)
    created_at: str = field(default_factory=timestamp)
    updated_at: str = field(default_factory=timestamp)


@dataclass(kw_only=True, eq=False)
class User(Record):
    name: str
    token: str = field(default="", repr=False)
    role: str = "server:user"
    verified: bool = False


@dataclass(frozen=True)
class Grant:
    """What a token allows. A caller without a token has the empty grant."""

    user: User | None = None
    scopes: frozenset[str] = frozenset()
    project_ids: frozenset[str] | None = None  # None stands for all of the user's projects


@dataclass(kw_only=True, eq=False)
class Model(Record):
    project: "Project" = field(repr=False)
    name: str
    author: User
    description: str | None = None


@dataclass(kw_only=True, eq=False)
class Version(Record):
    model: Model
    author_user: User
    referenced_object: str
    message: str | None = None
    source_application: str | None = None
    parents: list[str] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict, repr=False)  # a bundle's, by name


@dataclass(kw_only=True, eq=False)
class Ingestion(Record):
    """A bundle on its way to becoming the version whose id it has reserved."""

    project_id: str
    model_id: str
    user_id: str
    application: str
    version_id: str = field(default_factory=new_id)
    status: str = "processing"
    progress_message: str = ""
    error_reason: str | None = None
    uploaded: bool = False
    cancellation_requested: bool = False
    files: dict[str, bytes] = field(default_factory=dict, repr=False)


@dataclass(kw_only=True, eq=False)
class Webhook(Record):
    project_id: str
    url: str
    triggers: list[str]
    description: str | None = None
    secret: str | None = field(default=None, repr=False)
    enabled: bool = True


@dataclass(kw_only=True, eq=False)
class Project(Record):
    name: str
    description: str = ""
    visibility: str = "PRIVATE"
    workspace_id: str | None = None
    allow_public_comments: bool = False
    roles: dict[str, str] = field(default_factory=dict)  # by user id
    workspace_roles: dict[str, str] = field(default_factory=dict)  # rights that show as no role
    models: dict[str, Model] = field(default_factory=dict, repr=False)
    versions: dict[str, Version] = field(default_factory=dict, repr=False)
    objects: dict[str, bytes] = field(default_factory=dict, repr=False)  # JSON text by id
    ingestions: dict[str, Ingestion] = field(default_factory=dict, repr=False)
    webhooks: dict[str, Webhook] = field(default_factory=dict, repr=False)

    def model_named(self, name: str) -> Model | None:
        return next((model for model in list(self.models.values()) if model.name == name), None)

    def newest_versions(self, model: Model | None = None) -> list[Version]:
        found = [each for each in list(self.versions.values()) if model in (None, each.model)]
        return sorted(found, key=lambda version: version.created_at)[::-1]


@dataclass(kw_only=True, eq=False)
class App(Record):
    """A program that people may sign in to with their Speckle account."""

    name: str
    redirect_url: str
    scopes: list[str]
    author: User | None = None
    secret: str = field(default_factory=new_id, repr=False)


@dataclass
class State:
    url: str
    bundles: bool
    users: dict[str, User] = field(default_factory=dict)
    tokens: dict[str, Grant] = field(default_factory=dict, repr=False)
    projects: dict[str, Project] = field(default_factory=dict)
    apps: dict[str, App] = field(default_factory=dict)
    signed_in: User | None = None  # who the browser is; without one, the sign-in page asks
    ingestion_delay_s: float = 0.0  # from a bundle's upload until its version exists
    ingestion_error: str | None = None  # why uploaded bundles fail to become versions

    def issue_token(
        self, user: User, scopes: Iterable[str], project_ids: Iterable[str] | None = None
    ) -> str:
        token = new_token()
        confined = None if project_ids is None else frozenset(project_ids)
        self.tokens[token] = Grant(user, frozenset(scopes), confined)
        return token

    def server_info(self) -> dict[str, Any]:
        return {"name": "Wythe's sandbox", "canonicalUrl": self.url, "version": "dev"}
