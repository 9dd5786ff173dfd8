"""Asking for scan jobs, and finding their results. The point clouds are read by the workers."""

from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import func, select

from connector.speckle.addresses import parse_address
from connector.speckle.people import Role
from connector.speckle.projects import Version, get_model
from models.errors import BadInput
from models.scanning.checked import Check
from service import files
from service.access import Member
from service.choices import Choices
from service.enrichments import check_choices, find_version, note_project, require_publishing
from service.estimates import load_estimate
from service.jobs import queue_job
from service.runtime import Service
from service.tables import Job, StoredEstimate

WALLS, CHECK, SIMULATE = KINDS = ("scan_walls", "scan_check", "scan_simulate")
AS_BUILT_PREFIX = "as-built/"

Text = Annotated[str, Field(max_length=2000, pattern=r"^[^\x00]*$")]
Coordinate = Annotated[float, Field(ge=-1e9, le=1e9)]
Unit = Literal["m", "cm", "mm", "ft", "us-ft", "in"]
PresetName = Literal["ideal", "survey", "site", "rough"]


class OfCloud(Choices):
    file_id: Text | None = Field(
        default=None, description="An uploaded point cloud.", examples=["9d04b7c2e61a"]
    )
    cloud_url: Text | None = Field(
        default=None, description="Instead, the address of a model that holds a point cloud."
    )
    unit: Unit | None = Field(default=None, description="Left out, the file's own, else metres.")
    stations_file_id: Text | None = Field(
        default=None, description="The scanner's positions, for a LAS or LAZ file."
    )


class OfModel(BaseModel):
    model_config = ConfigDict(extra="forbid")

    url: Text | None = Field(
        default=None,
        description="A model's address, from the browser.",
        examples=["https://speckle.example/projects/1e54c0b8fd/models/4d8643094b"],
    )
    ifc_file_id: Text | None = Field(default=None, description="Instead, an uploaded IFC file.")


class FindWalls(OfCloud):
    publish_as: Text | None = Field(
        default=None,
        description=f"Publish the walls to the model {AS_BUILT_PREFIX}<this name>.",
        examples=["ground floor"],
    )
    format: Literal["json", "csv", "xlsx"] = Field(
        default="json", description="Of the walls' file."
    )


class CheckScan(OfCloud, OfModel):
    placement: tuple[Coordinate, Coordinate, Coordinate, Coordinate] | None = Field(
        default=None,
        description="Where the model's origin lies in the scan (x, y and z in metres), and the "
        "model's anticlockwise turn there in degrees. Left out, Wythe finds it.",
    )
    dry_run: bool = Field(default=False, description="Publish no enriched version.")


class Simulate(OfModel):
    preset: PresetName = "survey"
    seed: int = Field(default=0, ge=0, le=2**32)


def start_finding_walls(
    service: Service, member: Member, asked: FindWalls, pinned: Mapping[str, str] | None = None
) -> Job:
    """`pinned` gives ids of versions, by kind, to use in place of the ones chosen by name."""
    member.require(Role.CONTRIBUTOR, "start a job")
    request = _cloud(service, member, asked, pinned) | {"format": asked.format}
    target = None if asked.publish_as is None else _as_built_name(asked.publish_as)
    if target:
        require_publishing(service, member.project_id)
    return queue_job(service, member, WALLS, request | {"target": target, "dry_run": not target})


def start_check(
    service: Service, member: Member, asked: CheckScan, pinned: Mapping[str, str] | None = None
) -> Job:
    member.require(Role.CONTRIBUTOR, "start a job")
    model, columns = _model(service, member, asked)
    request = _cloud(service, member, asked, pinned) | model
    publish = bool(columns) and not asked.dry_run
    if publish:
        require_publishing(service, member.project_id)
    # The job's own estimate is never the published one: an enrichment follows, in its turn.
    request |= {"placement": asked.placement, "publish": publish, "dry_run": True}
    return queue_job(service, member, CHECK, request, **columns)


def start_simulation(service: Service, member: Member, asked: Simulate) -> Job:
    member.require(Role.CONTRIBUTOR, "start a job")
    model, columns = _model(service, member, asked)
    request = model | {"preset": asked.preset, "seed": asked.seed}
    return queue_job(service, member, SIMULATE, request, **columns)


def list_scans(
    service: Service, member: Member, *, limit: int = 50, offset: int = 0
) -> tuple[Sequence[Job], int]:
    """One page of the project's scan jobs, newest first, and how many there are."""
    wanted = Job.project_id == member.project_id, Job.kind.in_(KINDS)
    page = select(Job).where(*wanted).order_by(Job.created_at.desc(), Job.id)
    with service.transaction() as session:
        total = session.scalars(select(func.count()).where(*wanted)).one()
        return session.scalars(page.limit(limit).offset(offset)).all(), total


def latest_check(service: Service, version: Version) -> Check | None:
    """The verdicts that every enrichment of this version carries."""
    checks = (
        select(Job.id)
        .join(StoredEstimate)
        .where(StoredEstimate.project_id == version.project_id)
        .where(StoredEstimate.model_id == version.model_id, Job.source_version_id == version.id)
        .where(Job.kind == CHECK, Job.request["publish"].as_boolean())
    )
    with service.transaction() as session:
        job_id = session.scalar(checks.order_by(Job.created_at.desc()).limit(1))
    return Check.of(load_estimate(service, job_id)) if job_id else None


def _cloud(
    service: Service, member: Member, asked: OfCloud, pinned: Mapping[str, str] | None
) -> dict[str, Any]:
    if (asked.file_id is None) == (asked.cloud_url is None):
        raise BadInput("Give one point cloud: an uploaded file, or the address of a model.")
    changes = asked.model_dump(mode="json", exclude_unset=True, include=set(Choices.model_fields))
    check_choices(service, member, Choices(), changes)
    request = {"changes": changes, "pinned": dict(pinned or {})}
    if asked.cloud_url is not None:
        if asked.unit or asked.stations_file_id:
            raise BadInput("A unit and scanner positions go with an uploaded file only.")
        version = _version(service, member, asked.cloud_url)
        return request | {"cloud": version.model_name, "cloud_version_id": version.id}
    if asked.stations_file_id is not None:
        files.get_file(service, member, asked.stations_file_id)
    name = files.get_file(service, member, asked.file_id or "").name
    given = asked.model_dump(include={"file_id", "unit", "stations_file_id"})
    return request | given | {"cloud": name}


def _model(
    service: Service, member: Member, asked: OfModel
) -> tuple[dict[str, Any], dict[str, Any]]:
    """For the job's request, and for its columns."""
    if (asked.url is None) == (asked.ifc_file_id is None):
        raise BadInput("Give one model: its address, or an uploaded IFC file.")
    if asked.url is None:
        file = files.get_file(service, member, asked.ifc_file_id or "")
        if not PurePath(file.name).suffix.lower().startswith(".ifc"):
            raise BadInput(f"{file.name} is not an IFC file.")
        return {"model": file.name, "ifc_file_id": file.id}, {}
    version = _version(service, member, asked.url)
    columns = {
        "model_id": version.model_id,
        "source_version_id": version.id,
        "source_created_at": version.created_at,
    }
    return {"model": version.model_name}, columns


def _version(service: Service, member: Member, url: str) -> Version:
    address = parse_address(url, service.speckle.url)
    if address.project_id != member.project_id:
        raise BadInput("That model is in another project.")
    model = get_model(service.speckle, member.project_id, address.model_id)
    with service.transaction() as session:
        note_project(session, model)
    return find_version(service, model, address.version_id)


def _as_built_name(name: str) -> str:
    """Always under its own prefix, so that nobody's source model is written to."""
    parts = [part.strip() for part in name.lower().removeprefix(AS_BUILT_PREFIX).split("/")]
    if not all(parts) or len(name) > 200 or any(sign in name for sign in "#$,\\"):
        raise BadInput("Give the model a name of up to 200 characters, without # $ , or \\.")
    return AS_BUILT_PREFIX + "/".join(parts)
