"""Who may do what in the sandbox, and how Speckle says no."""

from dataclasses import dataclass
from typing import Any

from connector.sandbox.state import Grant, Project, State, User
from connector.sandbox.webhooks import Courier

ROLES = ("reviewer", "contributor", "owner")  # each may do all that those before it may

_REASONS = {
    "ServerNoSession": "You are not logged in to this server",
    "ProjectNoAccess": "You do not have access to the project",
    "ProjectNotEnoughPermissions": (
        "You do not have enough permissions in the project to perform this action"
    ),
}


class Refusal(Exception):
    """An error as Speckle reports it. GraphQL sends `extensions` on, under status 200."""

    def __init__(self, message: str, code: str = "FORBIDDEN", status: int = 403, **more: str):
        super().__init__(message)
        self.status = status
        self.extensions: dict[str, Any] = {"code": code, "statusCode": status, **more}


@dataclass(frozen=True)
class Caller:
    """One request's view of the sandbox."""

    state: State
    courier: Courier
    grant: Grant

    @property
    def user(self) -> User:
        if self.grant.user is None:
            raise Refusal(_REASONS["ServerNoSession"])
        return self.grant.user

    def need_scope(self, scope: str) -> None:
        if scope not in self.grant.scopes:
            message = f"Your auth token does not have the required scope: {scope}."
            raise Refusal(message, scope=scope)

    def permission(self, project: Project, role: str) -> dict[str, Any]:
        """Whether the caller has this role's rights, in the project or through its workspace."""
        code = self._obstacle(project, role)
        return {"authorized": not code, "code": code or "OK", "message": _REASONS.get(code, "OK")}

    def need_role(self, project: Project, role: str) -> None:
        if code := self._obstacle(project, role):
            raise Refusal(_REASONS[code])

    def readable(self, project_id: str) -> Project:
        project = self._find(project_id)
        if project.visibility != "PUBLIC":
            self.need_role(project, "reviewer")
            self.need_scope("streams:read")
        return project

    def writable(self, project_id: str, role: str = "contributor") -> Project:
        self.need_scope("streams:write")
        project = self._find(project_id)
        self.need_role(project, role)
        return project

    def _find(self, project_id: str) -> Project:
        confined = self.grant.project_ids
        if confined is not None and project_id not in confined:
            raise Refusal("You are not authorized to access this resource.")
        if project_id not in self.state.projects:
            raise Refusal("Project not found", "STREAM_NOT_FOUND", 404)
        return self.state.projects[project_id]

    def _obstacle(self, project: Project, needed: str) -> str:
        if self.grant.user is None:
            return "ServerNoSession"
        held = {project.roles.get(self.user.id), project.workspace_roles.get(self.user.id)}
        if held == {None}:
            return "ProjectNoAccess"
        return "" if held & set(ROLES[ROLES.index(needed) :]) else "ProjectNotEnoughPermissions"
