"""Gathering walls from files, Speckle versions and a project's own models, and storing them."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import select

from connector.files.data_sets import read_data_set, write_data_set
from connector.speckle.addresses import parse_address
from connector.speckle.people import Role
from connector.speckle.projects import get_model, get_version
from models.classification.data_sets import DataSet, combine
from models.classification.decisions import decided_codes, standing
from models.classification.exploration import Exploration, explore
from models.classification.systems import CodeSystem
from models.errors import BadInput
from models.progress import Progress, unreported
from service import registry
from service.access import Member, operator
from service.choices import Name
from service.decisions import current_decisions
from service.estimates import latest_estimate, load_estimate
from service.files import get_file, on_disk
from service.registry import Kind
from service.runtime import Service
from service.tables import Asset, StoredDecision, StoredEstimate

MAX_SOURCES = 200

Text = Annotated[str, Field(max_length=500, pattern=r"^[^\x00]*$")]


class Sources(BaseModel):
    """Where walls come from. Each file or model counts as one project."""

    model_config = ConfigDict(extra="forbid")

    file_ids: list[Name] = Field(
        default=[],
        max_length=MAX_SOURCES,
        description="Uploaded schedules or IFC files.",
        examples=[["9d04b7c2e61a"]],
    )
    urls: list[Text] = Field(
        default=[], max_length=MAX_SOURCES, description="Models or versions of this project."
    )
    data_sets: list[Name] = Field(default=[], max_length=MAX_SOURCES, description="Stored ones.")
    own_models: bool = Field(
        default=False,
        description="The project's enriched models, with their authored and reviewed codes.",
    )

    @property
    def is_empty(self) -> bool:
        return not (self.file_ids or self.urls or self.data_sets or self.own_models)


def check_sources(service: Service, member: Member, sources: Sources) -> None:
    """Before a job is queued, since the job reads Speckle with the service's own account."""
    for file_id in sources.file_ids:
        get_file(service, member, file_id)
    for name in sources.data_sets:
        registry.get_version(service, member, Kind.DATA_SET, name)
    for url in sources.urls:
        project_id = parse_address(url, service.speckle.url).project_id
        if project_id != member.project_id and not member.is_operator:
            raise BadInput(
                "That model is in another project. Store it as a data set there, and lend that."
            )


def gather(
    service: Service,
    member: Member,
    sources: Sources,
    *,
    system: CodeSystem | None = None,
    expect: tuple[str, ...] = (),
    reviewed: bool = True,
    progress: Progress = unreported,
) -> DataSet:
    """For sources that `check_sources` has passed. Reviewers' codes replace authored ones."""
    parts = []
    for file_id in sources.file_ids:
        progress("reading files", 0)
        with on_disk(service, get_file(service, member, file_id)) as path:
            parts.append(read_data_set(path, expect=expect))
    parts += [load_data_set(service, member, name) for name in sources.data_sets]
    models = [_pull(service, url, progress) for url in sources.urls]
    if sources.own_models:
        models += [(member, data) for data in _own_models(service, member)]
    parts += [_reviewed(service, of, data, system) if reviewed else data for of, data in models]
    if not parts:
        raise BadInput(
            "No model of this project has been enriched yet."
            if sources.own_models
            else "Name a file, a model or a data set to take the walls from."
        )
    return combine(parts)


def inspect(service: Service, member: Member, sources: Sources, target: str | None) -> Exploration:
    member.require(Role.CONTRIBUTOR, "inspect walls")
    check_sources(service, member, sources)
    data = gather(service, member, sources, expect=(target,) if target else ())
    return explore(data, target)


def store_data_set(service: Service, member: Member, name: str, sources: Sources) -> Asset:
    member.require(Role.CONTRIBUTOR, "store a data set")
    check_sources(service, member, sources)
    data = gather(service, member, sources)
    return registry.add_version(service, member, Kind.DATA_SET, name, data.to_bytes(), about(data))


def load_data_set(service: Service, member: Member, name: str) -> DataSet:
    asset = registry.get_version(service, member, Kind.DATA_SET, name)
    return DataSet.from_bytes(registry.read_content(service, asset.id))


def as_csv(data: DataSet) -> bytes:
    with TemporaryDirectory(prefix="wythe-") as folder:
        path = Path(folder, "rows.csv")
        write_data_set(data, path)
        return path.read_bytes()


def about(data: DataSet) -> dict[str, object]:
    return {
        "walls": len(data),
        "types": data.walls.type_name.nunique(),
        "projects": data.projects.value_counts(sort=False).to_dict(),
    }


def _pull(service: Service, url: str, progress: Progress) -> tuple[Member, DataSet]:
    from connector.speckle.source import pull

    speckle = service.speckle
    address = parse_address(url, speckle.url)
    model = get_model(speckle, address.project_id, address.model_id)
    if not address.version_id and not model.newest:
        raise BadInput(f"The model '{model.name}' has no versions yet.")
    version = (
        get_version(speckle, address.project_id, address.version_id)
        if address.version_id
        else model.newest[0]
    )
    source = pull(speckle, version, service.settings.cache, lambda stage, _: progress(stage, 0))
    with closing(source):
        data = DataSet.of_walls(source.walls, _label(model.name, model.id))
    return operator(address.project_id), data


def _own_models(service: Service, member: Member) -> Iterator[DataSet]:
    """Only the wall table is taken from an estimate, and so none of its predictions."""
    models = select(StoredEstimate.model_id).filter_by(project_id=member.project_id).distinct()
    with service.transaction() as session:
        model_ids = sorted(session.scalars(models))
    for model_id in model_ids:
        if issued := latest_estimate(service, member, model_id):
            walls = load_estimate(service, issued.id).walls
            yield DataSet.of_walls(walls, _label(issued.model_name, model_id))


def _label(model_name: str, model_id: str) -> str:
    """Many projects have a model called `main`."""
    return f"{model_name} ({model_id})"


def _reviewed(
    service: Service, member: Member, data: DataSet, system: CodeSystem | None
) -> DataSet:
    system_name = system.name if system else _last_decided_in(service, member)
    decisions = current_decisions(service, member, system_name) if system_name else []
    holding, _ = standing(data.walls, decisions)
    excluded = [name for name, decision in holding.items() if decision.action == "exclude"]
    codes = decided_codes(data.walls, holding).fillna(data.walls.authored_code)
    codes = codes.mask(data.walls.type_name.isin(excluded))
    return replace(data, walls=data.walls.assign(authored_code=codes))


def _last_decided_in(service: Service, member: Member) -> str | None:
    steps = select(StoredDecision.system).filter_by(project_id=member.project_id)
    with service.transaction() as session:
        return session.scalar(steps.order_by(StoredDecision.decided_at.desc()).limit(1))
