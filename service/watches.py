"""Watches: which models are enriched on every commit, and with what."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import delete, func, select, update

from connector.speckle.people import Role, get_person
from connector.speckle.projects import get_model
from models.errors import NotFound
from service.access import Member
from service.choices import Choices
from service.commits import catch_up, find_watch
from service.database import insert_unless_there
from service.enrichments import check_choices, note_project, require_publishing
from service.hooks import drop_unused_hook, ensure_hook
from service.leases import later
from service.reruns import rerun
from service.runtime import Service
from service.tables import Job, State, Watch, now

NO_WATCH = "There is no such watch in your projects."


@dataclass(frozen=True)
class Started:
    watch: Watch
    polls_because: str | None  # None when a webhook announces commits


def start_watch(
    service: Service, member: Member, model_id: str, changes: Mapping[str, Any]
) -> Started:
    """Watch from the latest version on. A model that is watched already takes the changes."""
    _require_manager(service, member)
    model = get_model(service.speckle, member.project_id, model_id)
    require_publishing(service, member.project_id)
    check_choices(service, member, Choices(), changes)
    with service.transaction() as session:
        note_project(session, model)
        is_new = insert_unless_there(
            session,
            Watch,
            project_id=member.project_id,
            model_id=model.id,
            model_name=model.name,
            choices=Choices().changed(changes).model_dump(mode="json"),
            since=model.newest[0].created_at if model.newest else None,
            poll_at=later(service.settings.poll_s),
            created_by=member.person.name,
        )
        watch = find_watch(session, member.project_id, model.id)
    assert watch is not None
    if not is_new:
        watch = change_watch(service, member, watch.id, changes)
    catch_up(service, watch, model)
    return Started(watch, ensure_hook(service, member))


def change_watch(
    service: Service, member: Member, watch_id: str, changes: Mapping[str, Any]
) -> Watch:
    """Any change of the choices runs the latest version again."""
    watch = get_watch(service, member, watch_id)
    _require_manager(service, member)
    choices = check_choices(service, member, Choices(**watch.choices), changes)
    if choices != Choices(**watch.choices):
        watch.choices = choices.model_dump(mode="json")
        with service.transaction() as session:
            session.execute(update(Watch).filter_by(id=watch.id).values(choices=watch.choices))
            rerun(session, watch)
    return watch


def stop_watch(service: Service, member: Member, watch_id: str) -> None:
    """Its jobs and estimates stay. Those that have not started are cancelled."""
    watch = get_watch(service, member, watch_id)
    _require_manager(service, member)
    waiting = update(Job).filter_by(watch_id=watch.id, state=State.QUEUED, attempts=0)
    with service.transaction() as session:
        session.execute(delete(Watch).filter_by(id=watch.id))
        session.execute(
            waiting.values(
                state=State.CANCELLED, message="The watch was stopped.", finished_at=now()
            )
        )
    drop_unused_hook(service, member)


def project_of_watch(service: Service, watch_id: str) -> str:
    with service.transaction() as session:
        project_id = session.scalar(select(Watch.project_id).filter_by(id=watch_id))
    if project_id is None:
        raise NotFound(NO_WATCH)
    return project_id


def get_watch(service: Service, member: Member, watch_id: str) -> Watch:
    with service.transaction() as session:
        watch = session.get(Watch, watch_id)
    if watch is None or watch.project_id != member.project_id:
        raise NotFound(NO_WATCH)
    return watch


def list_watches(
    service: Service,
    project_ids: Collection[str] | None,
    *,
    model_id: str | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> tuple[Sequence[Watch], int]:
    """One page, and how many there are. Only the operator passes no projects."""
    query = select(Watch).filter_by(model_id=model_id) if model_id else select(Watch)
    if project_ids is not None:
        query = query.where(Watch.project_id.in_(project_ids))
    page = query.order_by(Watch.project_id, Watch.model_name).limit(limit).offset(offset)
    with service.transaction() as session:
        total = session.scalars(select(func.count()).select_from(query.subquery())).one()
        return session.scalars(page).all(), total


def _require_manager(service: Service, member: Member) -> None:
    # Whoever holds the service's own token could do the same with `wythe watch`.
    if member.role is not Role.CONTRIBUTOR or member.person.id != get_person(service.speckle).id:
        member.require(Role.OWNER, "start, change or stop a watch")
