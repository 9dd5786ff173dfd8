"""Asking for one version to be enriched, and finding what was published for a model before."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from connector.speckle.addresses import Address
from connector.speckle.people import Role, get_role
from connector.speckle.projects import Model, Version, get_model, get_version
from models.errors import BadInput, Forbidden, NotFound
from service.access import Member
from service.choices import Choices, Configuration, configure
from service.commits import find_watch
from service.database import insert_unless_there
from service.jobs import ENRICH, add_job
from service.reruns import lane_of
from service.runtime import Service
from service.tables import UNFINISHED, Job, Project, State, StoredEstimate

TARGET_PREFIX = "enriched/"


def request_enrichment(
    service: Service,
    member: Member,
    address: Address,
    changes: Mapping[str, Any],
    *,
    pinned: Mapping[str, str] | None = None,
    dry_run: bool = False,
) -> Job:
    """`changes` overrule the watch's choices, for this job only. Asking twice gives one job."""
    member.require(Role.CONTRIBUTOR, "start a job")
    model = get_model(service.speckle, member.project_id, address.model_id)
    version = find_version(service, model, address.version_id)
    check_choices(service, member, Choices(), changes)
    request = {"changes": dict(changes), "pinned": dict(pinned or {}), "dry_run": dry_run}
    if not dry_run and (job := _same_job(service, model, version, request)):
        return job
    with service.transaction() as session:
        note_project(session, model)
        return add_job(
            session,
            ENRICH,
            member.project_id,
            request=request,
            requested_by=member.person.name,
            model_id=model.id,
            source_version_id=version.id,
            source_created_at=version.created_at,
            lane=None if dry_run else lane_of(model.project_id, model.id),
        )


def find_version(service: Service, model: Model, version_id: str | None) -> Version:
    """Without an id, the latest."""
    if version_id is None:
        if not model.newest:
            raise BadInput(f"The model '{model.name}' has no version yet.")
        return model.newest[0]
    listed = (version for version in model.newest if version.id == version_id)
    version = next(listed, None) or get_version(service.speckle, model.project_id, version_id)
    if version.model_id != model.id:
        raise NotFound(f"That version is not in the model '{model.name}'. It may have been moved.")
    return version


def check_choices(
    service: Service, member: Member, choices: Choices, changes: Mapping[str, Any]
) -> Choices:
    """Refuse now what would otherwise fail in the job."""
    changed = choices.changed(changes)
    if changed.publish_costs and not choices.publish_costs:
        owner = get_role(service.speckle, member.project_id) if member.is_operator else member.role
        if owner is not Role.OWNER:
            raise Forbidden("Only an owner of the project may have its costs published.")
    configure(service, member.project_id, changed, is_public=True)
    if changed.baseline:
        with service.transaction() as session:
            found = select(Job.id).join(StoredEstimate).where(Job.id == changed.baseline)
            found = found.where(Job.project_id == member.project_id, Job.state == State.SUCCEEDED)
            if not session.scalar(found):
                raise BadInput("The baseline must be the id of one of this project's estimates.")
    return changed


def configuration_of(service: Service, model: Model, request: Mapping[str, Any]) -> Configuration:
    with service.transaction() as session:
        watch = find_watch(session, model.project_id, model.id)
    return configuration_of_request(
        service,
        model.project_id,
        request,
        watch.choices if watch else None,
        is_public=model.is_public,
    )


def configuration_of_request(
    service: Service,
    project_id: str,
    request: Mapping[str, Any],
    standing: Mapping[str, Any] | None = None,
    *,
    is_public: bool,
) -> Configuration:
    """`standing` are the choices that hold where the request changes nothing."""
    choices = Choices(**standing or {}).changed(request.get("changes", {}))
    pinned = request.get("pinned")
    return configure(service, project_id, choices, is_public=is_public, pinned=pinned)


def last_published(service: Service, model: Model) -> tuple[Job, Configuration] | None:
    published = (
        select(Job, StoredEstimate.configuration)
        .join(StoredEstimate)
        .where(Job.lane == lane_of(model.project_id, model.id), Job.state == State.SUCCEEDED)
        .order_by(Job.finished_at.desc())
    )
    with service.transaction() as session:
        found = session.execute(published.limit(1)).first()
    return (found[0], Configuration(**found[1])) if found else None


def require_publishing(service: Service, project_id: str) -> None:
    if (get_role(service.speckle, project_id) or 0) < Role.CONTRIBUTOR:
        raise Forbidden(
            "Wythe's own Speckle account may not publish in this project. Make it a contributor."
        )


def note_project(session: Session, model: Model) -> None:
    if not insert_unless_there(session, Project, id=model.project_id, name=model.project_name):
        session.execute(
            update(Project).filter_by(id=model.project_id).values(name=model.project_name)
        )


def _same_job(
    service: Service, model: Model, version: Version, request: Mapping[str, Any]
) -> Job | None:
    """A job that is doing this already, or whose result still stands in Speckle."""
    wanted = configuration_of(service, model, request)
    lane = lane_of(model.project_id, model.id)
    with service.transaction() as session:
        under_way = select(Job).filter_by(lane=lane, source_version_id=version.id)
        jobs = session.scalars(under_way.where(Job.state.in_(UNFINISHED))).all()
    for job in jobs:
        if configuration_of(service, model, job.request) == wanted:
            return job
    last = last_published(service, model)
    if not last or (last[0].source_version_id, last[1]) != (version.id, wanted):
        return None
    try:
        get_version(service.speckle, model.project_id, last[0].version_id or "")
    except NotFound:
        return None
    return last[0]
