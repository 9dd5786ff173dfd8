"""Reading the estimates that jobs have stored. One never changes, so it is safe to cache."""

from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from sqlalchemy import Select, and_, func, or_, select

from connector.files.estimate_exports import write_estimate
from connector.files.estimate_sheets import Sheet
from connector.files.linked_data import InSpeckle
from connector.files.rate_books import write_template
from connector.speckle.addresses import Address
from models.costing.change import Change, compare
from models.costing.estimate import Estimate
from models.errors import NotFound
from service.access import Member
from service.rate_books import TableFormat
from service.runtime import Service
from service.tables import Job, State, StoredEstimate

ExportFormat = Literal["xlsx", "csv", "json", "ttl", "jsonld"]

# The time of the source version orders estimates. Re-runs of one version follow each other.
_version_time = func.coalesce(Job.source_created_at, Job.created_at)
_is_trial = func.coalesce(Job.request["dry_run"].as_boolean(), False)


@dataclass(frozen=True)
class Issued:
    """A stored estimate without its walls. Its id is that of the job that made it."""

    id: str
    project_id: str
    model_id: str
    model_name: str
    source_version_id: str | None
    version_id: str | None
    version_created_at: datetime
    issued_at: datetime
    dry_run: bool
    configuration: dict[str, Any]
    summary: dict[str, Any]


def list_estimates(
    service: Service,
    member: Member,
    model_id: str | None = None,
    *,
    limit: int = 50,
    offset: int = 0,
) -> tuple[list[Issued], int]:
    """A page of the published estimates, newest first, and how many there are."""
    query = _issued(member).where(~_is_trial)
    if model_id is not None:
        query = query.where(StoredEstimate.model_id == model_id)
    with service.transaction() as session:
        counting = query.with_only_columns(func.count(), maintain_column_froms=True)
        total = session.scalars(counting.order_by(None)).one()
        return [Issued(*row) for row in session.execute(query.limit(limit).offset(offset))], total


def get_estimate(service: Service, member: Member, estimate_id: str) -> Issued:
    found = _first(service, _issued(member).where(Job.id == estimate_id))
    if found is None:
        raise NotFound(f"There is no estimate '{estimate_id}' here.")
    return found


def latest_estimate(service: Service, member: Member, model_id: str) -> Issued | None:
    return _first(service, _issued(member).where(~_is_trial, StoredEstimate.model_id == model_id))


def previous_estimate(service: Service, member: Member, issued: Issued) -> Issued | None:
    """The published estimate of the same model that came just before."""
    is_earlier = or_(
        _version_time < issued.version_created_at,
        and_(_version_time == issued.version_created_at, Job.finished_at < issued.issued_at),
    )
    same_model = StoredEstimate.model_id == issued.model_id
    return _first(service, _issued(member).where(~_is_trial, same_model, is_earlier))


def project_of_estimate(service: Service, estimate_id: str) -> str:
    """For the operator, who names an estimate without its project."""
    with service.transaction() as session:
        stored = session.get(StoredEstimate, estimate_id)
    if stored is None:
        raise NotFound(f"There is no file or stored estimate '{estimate_id}'.")
    return stored.project_id


@lru_cache(maxsize=4)
def load_estimate(service: Service, job_id: str) -> Estimate:
    """Checks nobody's access. The result is shared between callers, who must not change it."""
    with service.transaction() as session:
        content = session.scalar(select(StoredEstimate.content).filter_by(job_id=job_id))
    if content is None:
        raise NotFound(f"There is no estimate '{job_id}' here.")
    return Estimate.from_bytes(content)


def open_estimate(service: Service, member: Member, estimate_id: str) -> Estimate:
    return load_estimate(service, get_estimate(service, member, estimate_id).id)


def compare_estimates(
    service: Service, member: Member, estimate_id: str, since: str | None = None
) -> Change | None:
    """The change since any estimate of the project; by default the one before, if there is one."""
    after = get_estimate(service, member, estimate_id)
    if since is not None:
        return _compare(service, get_estimate(service, member, since).id, after.id)
    before = previous_estimate(service, member, after)
    return _compare(service, before.id, after.id) if before else None


def export_estimate(
    service: Service,
    member: Member,
    estimate_id: str,
    format: ExportFormat,
    *,
    since: str | None = None,
    sheet: Sheet = "bill",
) -> bytes:
    change = compare_estimates(service, member, estimate_id, since)
    estimate = open_estimate(service, member, estimate_id)
    source = in_speckle(service, get_estimate(service, member, estimate_id))
    with TemporaryDirectory(prefix="wythe-") as folder:
        path = Path(folder, f"estimate.{format}")
        write_estimate(estimate, path, change, sheet=sheet, source=source)
        return path.read_bytes()


def in_speckle(service: Service, issued: Issued) -> InSpeckle | None:
    """Where Linked Data leads back to. An estimate of an uploaded file has no such place."""
    server = service.settings.speckle_url
    if not server or not issued.model_id:
        return None
    model_url = Address(issued.project_id, issued.model_id).url(server)
    return InSpeckle(model_url, issued.source_version_id or issued.version_id)


def export_template(
    service: Service, member: Member, estimate_id: str, format: TableFormat, *, by_type: bool
) -> bytes:
    with TemporaryDirectory(prefix="wythe-") as folder:
        path = Path(folder, f"template.{format}")
        write_template(open_estimate(service, member, estimate_id), path, by_type=by_type)
        return path.read_bytes()


@lru_cache(maxsize=8)
def _compare(service: Service, before_id: str, after_id: str) -> Change:
    return compare(load_estimate(service, before_id), load_estimate(service, after_id))


def _issued(member: Member) -> Select[*tuple[Any, ...]]:
    columns = (
        *(StoredEstimate.job_id, StoredEstimate.project_id),
        *(StoredEstimate.model_id, StoredEstimate.model_name),
        *(Job.source_version_id, Job.version_id, _version_time, Job.finished_at, _is_trial),
        *(StoredEstimate.configuration, StoredEstimate.summary),
    )
    return (
        select(*columns)
        .join_from(StoredEstimate, Job)
        .where(StoredEstimate.project_id == member.project_id, Job.state == State.SUCCEEDED)
        .order_by(_version_time.desc(), Job.finished_at.desc())
    )


def _first(service: Service, query: Select[*tuple[Any, ...]]) -> Issued | None:
    with service.transaction() as session:
        row = session.execute(query.limit(1)).first()
    return Issued(*row) if row else None
