from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Depends
from pydantic import Field

from api.callers import Projects, TheDoor, TheService, Token, member_of_owner
from api.requests import Changes, ModelRequest
from api.shapes import FromRow, Limit, Offset, Page
from connector.speckle.addresses import parse_address
from service import watches
from service.access import Member
from service.choices import Choices

router = APIRouter(prefix="/api/v1/watches", tags=["Watches"])


class WatchOut(FromRow):
    id: str = Field(examples=["a81c44f0d27e"])
    project_id: str
    model_id: str
    model_name: str = Field(examples=["architecture"])
    choices: Choices
    problem: str | None = Field(description="Why Speckle could not be asked for new versions.")
    created_by: str
    created_at: datetime


class StartedWatch(WatchOut):
    polls_because: str | None = Field(
        default=None, description="Why there is no webhook. Null when there is one."
    )


def _member(watch_id: str, service: TheService, door: TheDoor, token: Token) -> Member:
    project_id = watches.project_of_watch(service, watch_id)
    return member_of_owner(door, token, project_id, watches.NO_WATCH)


OfWatch = Annotated[Member, Depends(_member)]


@router.post("", status_code=201)
def start_watch(
    service: TheService, door: TheDoor, token: Token, body: ModelRequest
) -> StartedWatch:
    """Enrich the model's latest version, and every one after it. For owners."""
    address = parse_address(body.url, service.speckle.url)
    member = door.member(token, address.project_id)
    started = watches.start_watch(service, member, address.model_id, body.changes())
    answer = StartedWatch.model_validate(started.watch)
    answer.polls_because = started.polls_because
    return answer


@router.get("")
def list_watches(
    service: TheService,
    projects: Projects,
    model: str | None = None,
    limit: Limit = 50,
    offset: Offset = 0,
) -> Page[WatchOut]:
    """The watches of your projects."""
    found, total = watches.list_watches(
        service, projects, model_id=model, limit=limit, offset=offset
    )
    return Page(items=[WatchOut.model_validate(watch) for watch in found], total=total)


@router.get("/{watch_id}")
def get_watch(service: TheService, member: OfWatch, watch_id: str) -> WatchOut:
    """One watch, with its choices."""
    return WatchOut.model_validate(watches.get_watch(service, member, watch_id))


@router.patch("/{watch_id}")
def change_watch(service: TheService, member: OfWatch, watch_id: str, body: Changes) -> WatchOut:
    """Change the choices that are given, and run the latest version again. For owners."""
    return WatchOut.model_validate(watches.change_watch(service, member, watch_id, body.changes()))


@router.delete("/{watch_id}", status_code=204)
def stop_watch(service: TheService, member: OfWatch, watch_id: str) -> None:
    """Stop watching. Jobs, estimates and decisions stay. For owners."""
    watches.stop_watch(service, member, watch_id)
