"""What a route asks for in order to know its caller. No route reads a project without one."""

from collections.abc import Callable
from typing import Annotated

from fastapi import Depends, Path, Query, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from connector.speckle.people import Role
from models.errors import NotFound
from service.access import Door, Member
from service.runtime import Service

_bearer = HTTPBearer(auto_error=False, description="Your own Speckle token.")


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def _door(request: Request) -> Door:
    door: Door = request.app.state.door
    return door


TheService = Annotated[Service, Depends(_service)]
TheDoor = Annotated[Door, Depends(_door)]


def _token(
    door: TheDoor, credentials: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
) -> str:
    token = credentials.credentials if credentials else ""
    door.person(token)
    return token


# A token that Speckle accepts. It says nothing yet about any project.
Token = Annotated[str, Depends(_token)]
ProjectId = Annotated[str, Path(description="The Speckle project's id.", examples=["1e54c0b8fd"])]


def _member(role: Role) -> Callable[..., Member]:
    def member(project: ProjectId, door: TheDoor, token: Token) -> Member:
        caller = door.member(token, project)
        caller.require(role, "do this")
        return caller

    return member


# For routes with {project} in their path.
Reviewer = Annotated[Member, Depends(_member(Role.REVIEWER))]
Contributor = Annotated[Member, Depends(_member(Role.CONTRIBUTOR))]
Owner = Annotated[Member, Depends(_member(Role.OWNER))]


def _projects(
    door: TheDoor,
    token: Token,
    project: Annotated[str | None, Query(description="Left out, all of yours.")] = None,
) -> list[str]:
    return [door.member(token, project).project_id] if project else list(door.projects(token))


# For lists that may span projects.
Projects = Annotated[list[str], Depends(_projects)]


def member_of_owner(door: Door, token: str, project_id: str, not_found: str) -> Member:
    """The caller in the project that owns something. An outsider cannot tell that it exists."""
    try:
        return door.member(token, project_id)
    except NotFound:
        raise NotFound(not_found) from None
