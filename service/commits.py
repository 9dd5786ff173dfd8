"""From a commit to its job, by webhook or by polling. Either may come first, or twice."""

from datetime import datetime
from typing import Any

from sqlalchemy import Row, bindparam, select, update
from sqlalchemy.orm import Session

from connector.speckle.projects import APPLICATION, Model, Version, get_model, version_pages
from connector.speckle.webhooks import is_signed, read_commit
from models.errors import NotSignedIn, RateLimited, WytheError
from service.database import insert_unless_there
from service.encryption import decrypt
from service.hooks import has_hook
from service.jobs import ENRICH, ENRICHMENT
from service.leases import later
from service.reruns import lane_of
from service.runtime import Service, prompt_after_commit
from service.tables import Job, Project, Watch, now

# With a webhook, polling only catches what was lost, and can be that much slower.
SLOWER_WITH_HOOK = 4

# One query, built once: the listener's speed rests on it.
_WATCHES_AND_SECRET = (
    select(Project.hook_secret, Watch.id, Watch.project_id, Watch.model_id)
    .outerjoin_from(Project, Watch)
    .where(Project.id == bindparam("project"))
)
_WatchIds = Watch | Row[*tuple[Any, ...]]


def receive_delivery(service: Service, project_id: str, body: bytes, signature: str) -> str:
    """Commit the job that a delivery calls for, and say what became of it."""
    with service.transaction() as session:
        watches = session.connection().execute(_WATCHES_AND_SECRET, {"project": project_id}).all()
        secret = decrypt(service.settings, watches[0].hook_secret) if watches else None
        if not secret or not is_signed(body, signature, secret):
            raise NotSignedIn("The signature does not match this project's secret.")
        commit = read_commit(body)
        if commit is None:
            return "other event"
        if commit.application == APPLICATION:
            return "own version"
        watch = next((one for one in watches if one.model_id == commit.model_id), None)
        if watch is None or commit.project_id != project_id:
            return "not watched"
        return "queued" if _add_commit(session, watch, commit.version_id, None) else "repeated"


def find_watch(session: Session, project_id: str, model_id: str) -> Watch | None:
    return session.scalar(select(Watch).filter_by(project_id=project_id, model_id=model_id))


def catch_up(service: Service, watch: Watch, model: Model) -> None:
    """Give every version since the watch began a job, and every job its place in the order."""
    unlisted: list[Version] = []
    for page in version_pages(service.speckle, model):
        wanted = [version for version in page if _is_wanted(watch, version)]
        listed = _listed(service, watch, wanted)
        unlisted += [version for version in wanted if version.id not in listed]
        # A listing is stored whole, so nothing is missing behind a version that has been listed.
        if page[-1].id in listed or (watch.since and page[-1].created_at < watch.since):
            break
    with service.transaction() as session:
        for version in reversed(unlisted):
            if not _add_commit(session, watch, version.id, version.created_at):
                delivered = update(Job).filter_by(key=_key(watch, version.id))
                session.execute(delivered.values(source_created_at=version.created_at))
        if watch.problem or watch.model_name != model.name:
            mended = update(Watch).filter_by(id=watch.id)
            session.execute(mended.values(problem=None, model_name=model.name))


def poll_all_now(service: Service) -> None:
    """At a start, since Speckle does not repeat the deliveries that found nobody there."""
    with service.transaction() as session:
        session.execute(update(Watch).where(Watch.poll_at > now()).values(poll_at=now()))


def poll_next(service: Service) -> bool:
    """Ask about the model that has waited longest. False if none is due."""
    due = select(Watch, Project).join(Project).where(Watch.poll_at <= now())
    with service.transaction() as session:
        found = session.execute(due.order_by(Watch.poll_at).limit(1)).first()
        if found is None:
            return False
        watch, project = found
        wait_s = service.settings.poll_s * (SLOWER_WITH_HOOK if has_hook(service, project) else 1)
        turn = update(Watch).filter_by(id=watch.id, poll_at=watch.poll_at)
        if not session.scalar(turn.values(poll_at=later(wait_s)).returning(Watch.id)):
            return True  # another scheduler has it
    try:
        catch_up(service, watch, get_model(service.speckle, watch.project_id, watch.model_id))
    except RateLimited:
        raise
    except WytheError as error:
        with service.transaction() as session:
            session.execute(update(Watch).filter_by(id=watch.id).values(problem=str(error)))
    return True


def _is_wanted(watch: Watch, version: Version) -> bool:
    is_history = watch.since is not None and version.created_at < watch.since
    return version.application != APPLICATION and not is_history


def _listed(service: Service, watch: Watch, versions: list[Version]) -> set[str | None]:
    keys = [_key(watch, version.id) for version in versions]
    listed = Job.key.in_(keys), Job.source_created_at.is_not(None)
    with service.transaction() as session:
        return set(session.scalars(select(Job.source_version_id).where(*listed)))


def _key(watch: _WatchIds, version_id: str) -> str:
    return f"{watch.id}/{version_id}"


def _add_commit(
    session: Session, watch: _WatchIds, version_id: str, created_at: datetime | None
) -> bool:
    is_new = insert_unless_there(
        session,
        Job,
        kind=ENRICH,
        queue=ENRICHMENT,
        project_id=watch.project_id,
        model_id=watch.model_id,
        watch_id=watch.id,
        source_version_id=version_id,
        source_created_at=created_at,
        key=_key(watch, version_id),
        lane=lane_of(watch.project_id, watch.model_id),
    )
    if is_new:
        prompt_after_commit(session, ENRICHMENT)
    return is_new
